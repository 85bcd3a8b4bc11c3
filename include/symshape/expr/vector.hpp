// The library's growable array.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace symshape {

/// A small subset of `std::vector`, which costs twice as much in constant evaluation.
/// Inside, casts stand for `std::move`, since every call is an evaluation step.
template <class T>
class Vector {
 public:
  using value_type = T;  // The type of an item.

  constexpr Vector() = default;
  /// Makes `item_count` default items, as many copies of a value, or the listed items.
  constexpr explicit Vector(std::size_t item_count)
      : items_(item_count != 0 ? new T[item_count]() : nullptr) {  // For a constexpr shape, write c<3> * H, not 3 * H.
    size_ = capacity_ = static_cast<std::uint32_t>(item_count);
  }
  constexpr Vector(std::size_t item_count, const T& each_item) : Vector(item_count) {
    for (std::size_t i = 0; i < item_count; ++i) items_[i] = each_item;
  }
  [[gnu::noinline]] constexpr Vector(std::initializer_list<T> listed_items) : Vector(listed_items.size()) {
    T* target = items_;
    for (const T& item : listed_items) *target++ = item;
  }
  /// A copy has items of its own, and a move leaves the source empty.
  constexpr Vector(const Vector& other) {
    if (other.size_ != 0) copy(other);
  }
  constexpr Vector(Vector&& other) noexcept : items_(other.items_), size_(other.size_), capacity_(other.capacity_) {
    other.items_ = nullptr;
    other.size_ = other.capacity_ = 0;
  }
  constexpr Vector& operator=(const Vector& other) {
    if (this != &other && (size_ != 0 || other.size_ != 0)) copy(other);
    return *this;
  }
  constexpr Vector& operator=(Vector&& other) noexcept {
    // The old items go last, since `other` may live inside one of them.
    T* const items = other.items_;
    const std::uint32_t size = other.size_;
    const std::uint32_t capacity = other.capacity_;
    other.items_ = nullptr;
    other.size_ = other.capacity_ = 0;
    T* const old = items_;
    items_ = items;
    size_ = size;
    capacity_ = capacity;
    if (old != nullptr) destroy(old);
    return *this;
  }
  constexpr ~Vector() {
    if (items_ != nullptr) destroy(items_);
  }

  /// These read as `std::vector`'s do, and check no bounds.
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  constexpr T& operator[](std::size_t index) { return items_[index]; }
  constexpr const T& operator[](std::size_t index) const { return items_[index]; }
  constexpr T* begin() { return items_; }
  constexpr T* end() { return size_ != 0 ? items_ + size_ : items_; }
  [[nodiscard]] constexpr const T* begin() const { return items_; }
  [[nodiscard]] constexpr const T* end() const { return size_ != 0 ? items_ + size_ : items_; }
  constexpr T& back() { return items_[size_ - 1]; }
  [[nodiscard]] constexpr const T& back() const { return items_[size_ - 1]; }

  /// These act as `std::vector`'s do. Growing may move the items.
  [[gnu::noinline]] constexpr void reserve(std::size_t capacity) {
    if (capacity <= capacity_) return;
    T* const items = new T[capacity];  // For a constexpr shape, write c<3> * H, not 3 * H.
    for (std::uint32_t i = 0; i < size_; ++i) items[i] = static_cast<T&&>(items_[i]);
    if (items_ != nullptr) delete[] items_;
    items_ = items;
    capacity_ = static_cast<std::uint32_t>(capacity);
  }
  constexpr void push_back(const T& item) {
    if (size_ == capacity_) return push_back(T(item));  // The item may be one of ours.
    items_[size_++] = item;
  }
  constexpr void push_back(T&& item) {
    if (size_ == capacity_) reserve(capacity_ == 0 ? 4 : std::size_t{2} * capacity_);
    items_[size_++] = static_cast<T&&>(item);
  }
  constexpr void pop_back() { items_[--size_] = T(); }
  constexpr void clear() { resize(0); }
  constexpr void resize(std::size_t size) {
    while (size_ > size) pop_back();
    if (size > capacity_) reserve(size > std::size_t{2} * capacity_ ? size : std::size_t{2} * capacity_);
    while (size_ < size) items_[size_++] = T();
  }

  /// Inserts the item so that it has this index, which is at most `size()`.
  constexpr void insert_at(std::size_t index, T item) {
    push_back(T());
    for (std::size_t i = size_ - 1; i > index; --i) items_[i] = static_cast<T&&>(items_[i - 1]);
    items_[index] = static_cast<T&&>(item);
  }
  /// Removes the item at this index, and moves the later ones down.
  constexpr void erase_at(std::size_t index) {
    for (std::size_t i = index; i + 1 < size_; ++i) items_[i] = static_cast<T&&>(items_[i + 1]);
    pop_back();
  }

  /// The position of the first equal item, or `size()`.
  [[nodiscard]] constexpr std::size_t index_of(const T& item) const {
    std::size_t index = 0;
    while (index < size_ && !(items_[index] == item)) ++index;
    return index;
  }
  /// Whether an item equals it.
  [[nodiscard]] constexpr bool contains(const T& item) const { return index_of(item) != size_; }

  /// Whether both have equal items in the same order.
  friend constexpr bool operator==(const Vector& a, const Vector& b) {
    if (a.size_ != b.size_) return false;
    for (std::uint32_t i = 0; i < a.size_; ++i) {
      if (!(a.items_[i] == b.items_[i])) return false;
    }
    return true;
  }

 private:
  // Inlined, this and the other loops would swell a program and the time to compile it.
  [[gnu::noinline]] static constexpr void destroy(T* items) { delete[] items; }

  // The old items go last, since `other` may live inside one of them.
  [[gnu::noinline]] constexpr void copy(const Vector& other) {
    Vector made(other.size_);
    for (std::uint32_t i = 0; i < made.size_; ++i) made.items_[i] = other.items_[i];
    *this = static_cast<Vector&&>(made);
  }

  T* items_ = nullptr;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = 0;
};

}  // namespace symshape
