// Small blocks are recycled through lists by size. Inference makes and frees them by the thousand, and malloc would
// take a fifth of its time. The command has one thread.
#ifdef SYMSHAPE_RECYCLES_BLOCKS

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>

namespace {

/// Stands before each block.
struct alignas(std::max_align_t) Header {
  Header** list;  // Of the free blocks of this size; null for a block that goes back to malloc.
  Header* next;
};

constexpr std::size_t largest_recycled = 4096;
constexpr std::size_t units_per_chunk = 4096;

std::array<Header*, largest_recycled / sizeof(Header) + 1> free_blocks;
Header* unused = nullptr;
std::size_t unused_units = 0;

constexpr std::size_t units_of(std::size_t size) { return (size + sizeof(Header) - 1) / sizeof(Header); }

Header* allocated(std::size_t size) {
  void* const memory = size <= SIZE_MAX - sizeof(Header) ? std::malloc(sizeof(Header) + size) : nullptr;
  if (memory == nullptr) throw std::bad_alloc();
  return static_cast<Header*>(memory);
}

[[gnu::noinline]] void* new_block(std::size_t size) {
  if (size > largest_recycled) return new (allocated(size)) Header{} + 1;
  const std::size_t units = units_of(size);
  if (unused_units <= units) {
    unused = allocated(units_per_chunk * sizeof(Header));
    unused_units = units_per_chunk;
  }
  unused_units -= units + 1;
  return new (std::exchange(unused, unused + units + 1)) Header{&free_blocks[units], nullptr} + 1;
}

}  // namespace

[[gnu::noinline, gnu::used]] void* operator new(std::size_t size) {
  if (size > largest_recycled || free_blocks[units_of(size)] == nullptr) return new_block(size);
  Header*& list = free_blocks[units_of(size)];
  __builtin_prefetch(list->next, 1);
  return std::exchange(list, list->next) + 1;
}

[[gnu::noinline, gnu::used]] void operator delete(void* memory) noexcept {
  if (memory == nullptr) return;
  Header* const block = static_cast<Header*>(memory) - 1;
  if (block->list == nullptr) return std::free(block);
  block->next = std::exchange(*block->list, block);
}

[[gnu::used]] void* operator new[](std::size_t size) { return operator new(size); }
[[gnu::used]] void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }
[[gnu::used]] void operator delete[](void* memory) noexcept { operator delete(memory); }
[[gnu::used]] void operator delete[](void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }

#endif
