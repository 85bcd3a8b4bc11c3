// Saving and loading an analysis. Needs nlohmann-json.
#pragma once

#include <symshape/report/saved_json.hpp>
