// Memory that a graph's views point into.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace symshape::detail {

/// What is put here never moves. A copy shares all that is already there, and adds to chunks of its own.
class Storage {
 public:
  Storage() = default;
  Storage(const Storage& other) : owners_(other.owners_) {}
  Storage(Storage&& other) noexcept : owners_(std::move(other.owners_)) { other.free_ = {}; }
  Storage& operator=(Storage other) noexcept {
    owners_ = std::move(other.owners_);
    free_ = {};
    return *this;
  }
  ~Storage() = default;

  void hold(std::shared_ptr<const void> owner) { owners_.push_back(std::move(owner)); }

  /// Room for so many items, which the caller must fill.
  template <class T>
  requires std::is_trivially_copyable_v<T> T* allocate(std::size_t count) {
    const std::size_t words = (count * sizeof(T) + sizeof(Word) - 1) / sizeof(Word);
    if (words > free_.size()) add_chunk(words);
    return reinterpret_cast<T*>(std::exchange(free_, free_.subspan(words)).data());
  }

  template <class T>
  std::span<T> copy(std::span<const T> items) {
    T* const first = allocate<T>(items.size());
    std::uninitialized_copy(items.begin(), items.end(), first);
    return {first, items.size()};
  }

  std::string_view copy(std::string_view text) { return {copy(std::span<const char>(text)).data(), text.size()}; }

 private:
  using Word = std::uint64_t;

  [[gnu::noinline]] void add_chunk(std::size_t least_words) {
    const std::size_t size = std::max(least_words, std::size_t{256} << std::min<std::size_t>(owners_.size(), 8));
    const std::shared_ptr<Word[]> chunk(new Word[size]);
    free_ = {chunk.get(), size};
    hold(chunk);
  }

  std::vector<std::shared_ptr<const void>> owners_;
  std::span<Word> free_;
};

}  // namespace symshape::detail
