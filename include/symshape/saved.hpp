// Saving and loading an analysis. Needs nlohmann-json.
#pragma once

#include <symshape/graph/analysis/saved_json.hpp>
