// How the parts of a graph are referred to.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace symshape {

/// Dense indices into one graph. They stay valid through edits, and mean the same in its clones.
enum class NodeIndex : std::uint32_t { none = UINT32_MAX };
enum class ValueIndex : std::uint32_t { none = UINT32_MAX };
enum class BlockIndex : std::uint32_t { main = 0, none = UINT32_MAX };

/// Names a node or a value among all graphs and threads of the process.
enum class UniqueId : std::uint64_t {};

/// The index of a node, a value or a block.
template <class T>
concept GraphIndex = std::same_as<T, NodeIndex> || std::same_as<T, ValueIndex> || std::same_as<T, BlockIndex>;

/// The index as a number, for an array with one entry for each node, value or block.
template <GraphIndex Index>
constexpr std::size_t position_of(Index index) {
  return static_cast<std::size_t>(index);
}

}  // namespace symshape
