// Sharding a graph over a mesh, and each rank's graph.
#pragma once

#include <symshape/passes/shard/partition.hpp>
