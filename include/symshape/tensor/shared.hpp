// A counted handle to an immutable value. It is one pointer wide, since every node copies and drops a few of them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <symshape/expr/portability.hpp>

namespace symshape::detail {

/// Holds a value of any type, or none. Whoever reads it must know the type.
class Shared {
 public:
  Shared() = default;
  Shared(const Shared& other) : box_(other.box_) {
    if (box_ == nullptr) return;
    if (SYMSHAPE_HAS_ONE_THREAD) {
      ++box_->references;
    } else if (box_->destroy != nullptr) {
      __atomic_add_fetch(&box_->references, 1, __ATOMIC_RELAXED);
    }
  }
  Shared(Shared&& other) noexcept : box_(other.box_) { other.box_ = nullptr; }
  Shared& operator=(const Shared& other) { return *this = Shared(other); }
  Shared& operator=(Shared&& other) noexcept {
    // The old value goes last, since `other` may live inside it.
    release(std::exchange(box_, std::exchange(other.box_, nullptr)));
    return *this;
  }
  ~Shared() { release(box_); }

  template <class T, class... Arguments>
  static Shared make(Arguments&&... arguments) {
    Shared made;
    made.box_ = new BoxOf<T>{{1, [](Box* box) { delete static_cast<BoxOf<T>*>(box); }},
                             T(std::forward<Arguments>(arguments)...)};
    return made;
  }

  /// A value that is never freed, so that threads need not contend for its count.
  template <class T>
  static Shared lasting(T value) {
    Shared made;
    made.box_ = new BoxOf<T>{{SIZE_MAX / 2, nullptr}, std::move(value)};
    return made;
  }

  [[nodiscard]] bool empty() const { return box_ == nullptr; }
  template <class T>
  [[nodiscard]] const T& as() const {
    return static_cast<const BoxOf<T>*>(box_)->value;
  }

  /// Whether both hold the very same value.
  friend bool operator==(const Shared& a, const Shared& b) { return a.box_ == b.box_; }

 private:
  struct Box {
    std::size_t references;
    void (*destroy)(Box*);
  };
  template <class T>
  struct BoxOf : Box {
    T value;
  };

  static void release(Box* box) {
    if (box == nullptr) return;
    const bool was_last = SYMSHAPE_HAS_ONE_THREAD ? --box->references == 0
                                                  : box->destroy != nullptr &&
                                                        __atomic_sub_fetch(&box->references, 1, __ATOMIC_ACQ_REL) == 0;
    if (was_last) box->destroy(box);
  }

  Box* box_ = nullptr;
};

}  // namespace symshape::detail
