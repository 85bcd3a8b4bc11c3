// What is known of a value in a graph: its element type, its shape and, if it is small, its elements.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <symshape/shape/dtype.hpp>
#include <symshape/shape/shape.hpp>
#include <symshape/tensor/element.hpp>

namespace symshape {

/// A tensor with more elements, or a sequence with more items, is not tracked one by one.
inline constexpr std::size_t max_tracked_elements = 1024;
/// A result of a higher rank is left unknown.
inline constexpr std::size_t max_rank = 256;

/// Stands for a size that has no name, in a declared shape or in what the items of a sequence have in common.
/// It is an invalid Dim, so nothing can be derived from it.
inline Dim unnamed_size() { return detail::invalid(detail::Defect::unbound); }

/// Whether a value is an optional, and if so whether it holds anything.
enum class Presence : std::uint8_t { required, present, absent, either };

namespace detail {

/// The elements of a tensor of any size: in row-major order, element i is `first + i*step`. Only integers have a step.
struct Progression {
  Element first;
  Dim step;
};

/// In a tensor of this shape, the element at some coordinates is `first` plus each coordinate times its step.
struct Ramp {
  Shape shape;
  Dim first;
  Dims steps;
};

/// The least and the greatest element of an integer tensor, which are both there unless it is empty.
struct Extremes {
  Dim least;
  Dim greatest;
  /// Of rows of coordinates: the least size that each column indexes, while the tensor has this shape.
  Dims reaches = {};
  Dims shape = {};
  std::shared_ptr<const Ramp> ramp = {};  // All the elements, while the tensor has its shape.
};

/// How many elements of a tensor are not zero. It is worked out, or named, only once an op asks.
struct Tally {
  mutable Dim count;    // Invalid until it has a name.
  Dims triangles = {};  // Or else those on and below a diagonal: the matrices, their rows and columns, and its offset.
};

/// What ties a tensor's zeros to those of others.
struct Mask {
  Shared shared_tally;
  bool is_binary = false;      // Each element is 0 or 1.
  bool is_complement = false;  // Then the tally may count the zeros instead.

  [[nodiscard]] const Tally* tally() const { return shared_tally.empty() ? nullptr : &shared_tally.as<Tally>(); }
};

inline constexpr Shape scalar_shape;

struct Either;

/// How a tensor was cut into a sequence: pieces of `size` along `axis`, of which the last may be shorter. The size is
/// invalid where only the total is known.
struct Cut {
  std::size_t axis = 0;
  Dim size;
  Dim total;
};

}  // namespace detail

/// What is known of a value in a graph: its element type, its shape and, if it is small, its elements. It may also be
/// a sequence, a map or an optional. It is cheap to copy, since copies share their immutable parts.
class Tensor {
 public:
  /// Nothing is known of the first. The others know the element type, and then the shape too.
  Tensor() = default;
  explicit Tensor(DType dtype) : dtype_(dtype) {}
  Tensor(DType dtype, Shape shape) : shape_(share_shape(std::move(shape))), dtype_(dtype) {}
  /// With elements, in row-major order. They are kept only if their number is the shape's, and within the limit.
  Tensor(DType dtype, Shape shape, Elements elements) : Tensor(dtype, std::move(shape)) { track(std::move(elements)); }

  /// A tensor of rank 0, or of rank 1, with these elements.
  static Tensor scalar(DType dtype, const Element& element) { return Tensor(dtype, Shape()).with_element(element); }
  static Tensor vector(DType dtype, Elements elements) {
    Tensor result(dtype);
    result.shape_ = vector_shape(elements.size());
    result.track(std::move(elements));
    return result;
  }
  /// A vector of integers, such as a shape.
  static Tensor vector(DType dtype, const Dims& integers) {
    Elements elements(integers.size());
    for (std::size_t i = 0; i < integers.size(); ++i) elements[i] = integers[i];
    return vector(dtype, std::move(elements));
  }

  /// A sequence whose items are known one by one.
  static Tensor sequence(DType dtype, std::vector<Tensor> items);
  /// A sequence of `length` items that all fit `item`, which has `unnamed_size()` where they may differ.
  static Tensor sequence(const Tensor& item, const Dim& length);
  /// The same for the pieces of one tensor, so that each piece's size follows from its position.
  static Tensor sequence(const Tensor& item, const Dim& length, const detail::Cut& cut);
  /// A tensor of unknown rank, with what `either` gives.
  static Tensor one_of(detail::Either either);
  /// A map to values of this type.
  static Tensor map(DType dtype) {
    Tensor result(dtype);
    result.form_ = Form::map;
    return result;
  }

  [[nodiscard]] DType dtype() const { return dtype_; }  // The element type, which may be unknown.
  /// Whether the rank is known. False for a sequence and a map.
  [[nodiscard]] bool has_rank() const { return !shape_.empty(); }
  /// The shape and its rank. Where the rank is unknown they are a scalar's, so ask `has_rank()` first.
  [[nodiscard]] const Shape& shape() const { return has_rank() ? shape_.as<Shape>() : detail::scalar_shape; }
  [[nodiscard]] std::size_t rank() const { return shape().rank(); }
  /// Whether both hold the very same shape object, which is a fast way to see that they are equal.
  [[nodiscard]] bool shares_shape_with(const Tensor& other) const { return shape_ == other.shape_; }

  /// The number of elements, if it is a constant within the limit of what is tracked.
  [[nodiscard]] std::optional<std::size_t> small_count() const {
    const std::size_t count = capped_count();
    return count <= max_tracked_elements ? std::optional(count) : std::nullopt;
  }
  /// Whether `elements()` has an entry for each element. Some of those may still be unknown.
  [[nodiscard]] bool has_elements() const { return form_ == Form::tracked; }
  /// The elements in row-major order; empty unless `has_elements()`.
  [[nodiscard]] std::span<const Element> elements() const {
    if (!has_elements()) return {};
    const auto& elements = contents_.as<Elements>();
    return {elements.begin(), elements.size()};
  }
  /// Whether the elements are listed, and none is unknown.
  [[nodiscard]] bool knows_every_element() const {
    for (const Element& element : elements()) {
      if (!element.is_known()) return false;
    }
    return has_elements();
  }

  /// The first element and the step, where the elements are not listed but are a range or all alike; otherwise null.
  [[nodiscard]] const detail::Progression* progression() const {
    return form_ == Form::progression ? &contents_.as<detail::Progression>() : nullptr;
  }
  /// The least and the greatest element, where nothing more is known of the elements; otherwise null.
  [[nodiscard]] const detail::Extremes* extremes() const {
    return form_ == Form::spread ? &contents_.as<detail::Extremes>() : nullptr;
  }
  /// The two tensors that it may be, where its rank depends on a condition about sizes; otherwise null.
  [[nodiscard]] const detail::Either* either() const {
    return form_ == Form::either ? &contents_.as<detail::Either>() : nullptr;
  }
  /// The number of elements that are not zero, where it has been given a name for later ops to share; otherwise null.
  [[nodiscard]] const Dim* nonzero_count() const {
    if (form_ != Form::counted && form_ != Form::binary) return nullptr;
    const Dim& count = contents_.as<detail::Tally>().count;
    return is_valid(count) ? &count : nullptr;
  }

  /// Whether the value is a sequence of tensors, or a map, and not a tensor itself.
  [[nodiscard]] bool is_sequence() const { return form_ == Form::sequence; }
  [[nodiscard]] bool is_map() const { return form_ == Form::map; }
  /// Of a sequence: its length, and what all its items have in common.
  [[nodiscard]] Dim length() const;
  [[nodiscard]] Tensor item() const;
  /// Of a sequence: whether its items are known one by one, and then those items.
  [[nodiscard]] bool has_items() const { return is_sequence() && length() == items().size(); }
  [[nodiscard]] std::span<const Tensor> items() const;
  /// How a sequence was cut from one tensor; null for anything else.
  [[nodiscard]] const detail::Cut* cut() const;

  /// Whether the value is an optional. If it is, the other members describe what it holds.
  [[nodiscard]] Presence presence() const { return presence_; }
  /// Whether what is unknown of the elements depends on the graph's inputs or weights, so that no analysis could
  /// know it. Inference sets this.
  [[nodiscard]] bool is_data() const { return is_data_; }
  void set_is_data(bool is_data) { is_data_ = is_data; }

  /// The same shape, shared, with another type and no elements: the result of most elementwise ops.
  [[nodiscard]] Tensor like(DType dtype) const {
    Tensor result(dtype);
    result.shape_ = shape_;
    return result;
  }
  /// The same type and shape with these elements, which are kept as the constructor keeps them.
  [[nodiscard]] Tensor with_elements(Elements elements) const {
    Tensor result = like(dtype_);
    result.track(std::move(elements));
    return result;
  }
  /// The same for a tensor of one element.
  [[nodiscard]] Tensor with_element(const Element& only) const {
    const detail::Shared* const shared = shared_elements(only);
    if (shared == nullptr || small_count() != 1U) return with_elements(Elements(1, only));
    Tensor result = like(dtype_);
    result.contents_ = *shared;
    result.form_ = Form::tracked;
    return result;
  }
  /// The same type and shape, where element i is `first + i*step`.
  [[nodiscard]] Tensor with_progression(detail::Progression progression) const {
    Tensor result = like(dtype_);
    if (!progression.first.is_known() || !is_valid(progression.step)) return result;
    result.contents_ = detail::Shared::make<detail::Progression>(std::move(progression));
    result.form_ = Form::progression;
    return result;
  }
  /// The same type and shape, with what `extremes` gives.
  [[nodiscard]] Tensor with_extremes(detail::Extremes extremes) const {
    Tensor result = like(dtype_);
    if (!has_rank() || !is_valid(extremes.least) || !is_valid(extremes.greatest)) return result;
    result.contents_ = detail::Shared::make<detail::Extremes>(std::move(extremes));
    result.form_ = Form::spread;
    return result;
  }
  /// Sets what `nonzero_count` gives. Does nothing where the elements are known.
  void set_nonzero_count(const Dim& count) {
    if (form_ != Form::untracked && form_ != Form::spread) return;
    contents_ = detail::Shared::make<detail::Tally>(detail::Tally{count});
    form_ = Form::counted;
  }
  /// The same type and elements, shared, in another shape.
  [[nodiscard]] Tensor reshaped(Shape shape) const {
    Tensor result(dtype_, std::move(shape));
    if (has_elements() ? result.small_count() == elements().size() : form_ < Form::either) {
      result.contents_ = contents_;
      result.form_ = form_;
    }
    return result;
  }
  /// The same value as an optional, or with `Presence::required` as a plain one.
  [[nodiscard]] Tensor with_presence(Presence presence) const {
    Tensor result = *this;
    result.presence_ = presence;
    return result;
  }

 private:
  enum class Form : std::uint8_t {
    untracked,
    tracked,
    progression,
    spread,
    counted,
    binary,
    complement,
    either,
    sequence,
    map
  };
  struct Sequence;

  friend detail::Mask mask_of(const Tensor& x) {
    if (x.form_ < Form::counted || x.form_ > Form::complement) return {};
    return {x.contents_, x.form_ != Form::counted, x.form_ == Form::complement};
  }
  /// The same type in a fixed shape. No size is negative.
  friend Tensor with_sizes(const Tensor& type, std::span<const std::int64_t> sizes) {
    Tensor result(type.dtype_);
    if (sizes.size() <= 1) {
      result.shape_ = sizes.empty() ? small_shape(0) : vector_shape(static_cast<std::size_t>(sizes[0]));
      return result;
    }
    Dims dims(sizes.size());
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) dims[axis] = sizes[axis];
    result.shape_ = detail::Shared::make<Shape>(std::move(dims));
    return result;
  }
  friend void set_mask(Tensor& x, const detail::Mask& mask) {
    x.contents_ = mask.shared_tally;
    x.form_ = mask.is_complement ? Form::complement : mask.is_binary ? Form::binary : Form::counted;
  }

  // A scalar, then the short vectors. Most values in shape arithmetic have one of these, and need no allocation.
  static constexpr std::size_t short_lengths = 9;
  static const detail::Shared& small_shape(std::size_t index) {
    static const auto shapes = [] {
      std::array<detail::Shared, short_lengths + 1> made{detail::Shared::lasting(Shape())};
      for (std::size_t length = 0; length < short_lengths; ++length)
        made[length + 1] = detail::Shared::lasting<Shape>(Dims(1, length));
      return made;
    }();
    return shapes[index];
  }
  static detail::Shared vector_shape(std::size_t length) {
    return length < short_lengths ? small_shape(length + 1) : detail::Shared::make<Shape>(Dims(1, length));
  }
  static detail::Shared share_shape(Shape&& shape) {
    if (shape.rank() == 0) return small_shape(0);
    const auto length = static_cast<std::size_t>(detail::scale_of(shape[0]));
    if (shape.rank() == 1 && is_constant(shape[0]) && length < short_lengths) return small_shape(length + 1);
    return detail::Shared::make<Shape>(std::move(shape));
  }

  // Likewise most tracked tensors hold one small integer: an axis, an index or a fixed size.
  static constexpr std::int64_t least_shared_integer = -4;
  static constexpr std::size_t shared_integers = 69;
  static const detail::Shared* shared_elements(const Element& only) {
    static const auto lists = [] {
      std::array<detail::Shared, shared_integers> made;
      for (std::size_t i = 0; i < made.size(); ++i)
        made[i] = detail::Shared::lasting(Elements{Dim(i) + least_shared_integer});
      return made;
    }();
    if (!only.is_integer() || !is_constant(only.integer())) return nullptr;
    const auto index =
        static_cast<std::size_t>(constant_value(only.integer())) - static_cast<std::size_t>(least_shared_integer);
    return index < lists.size() ? &lists[index] : nullptr;
  }

  /// Past the limit also where it is not known. A plain integer comes back in a register, and an optional does not.
  [[nodiscard, gnu::noinline]] std::size_t capped_count() const {
    constexpr std::size_t too_many = max_tracked_elements + 1;
    if (!has_rank()) return too_many;
    std::size_t count = 1;
    for (const Dim& dim : shape_.as<Shape>()) {
      if (!is_constant(dim) || detail::scale_of(dim) < 0) return too_many;
      count = std::min(count * std::min(static_cast<std::size_t>(detail::scale_of(dim)), too_many), too_many);
    }
    return count;
  }

  void track(Elements&& elements) {
    if (small_count() != elements.size()) return;
    contents_ = detail::Shared::make<Elements>(std::move(elements));
    form_ = Form::tracked;
  }

  detail::Shared shape_;
  detail::Shared contents_;  // Of the type that `form_` says.
  DType dtype_ = DType::unknown;
  Form form_ = Form::untracked;
  Presence presence_ = Presence::required;
  bool is_data_ = false;
};

namespace detail {

/// The first tensor where the condition holds, and the second elsewhere. Each has a rank, or is again one of two.
struct Either {
  Claim condition;
  Tensor first;
  Tensor second;
};

/// A rank is followed through so many conditions at once.
inline constexpr std::size_t max_rank_conditions = 3;

/// How many shapes the tensor is known to have one of; 0 where its rank is lost.
inline std::size_t count_ways(const Tensor& tensor) {
  const Either* const either = tensor.either();
  return either != nullptr ? count_ways(either->first) + count_ways(either->second) : tensor.has_rank() ? 1 : 0;
}

/// Whether a stored tensor is small enough to matter, but its elements could not be read.
inline bool is_unread(const Tensor& stored) {
  return stored.has_elements() && !stored.is_data() && !stored.knows_every_element();
}

/// What two items of one sequence have in common, with `unnamed_size()` where their sizes are not identical.
inline Tensor common_item(const Tensor& a, const Tensor& b) {
  const DType dtype = a.dtype() != DType::unknown ? a.dtype() : b.dtype();
  if (a.is_map() && b.is_map()) return a;
  if (!a.has_rank() || !b.has_rank() || a.rank() != b.rank()) return Tensor(dtype);
  if (a.shape() == b.shape()) return a.like(dtype);
  Dims dims = a.shape().dims();
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] != b.shape()[axis]) dims[axis] = unnamed_size();
  }
  return {dtype, std::move(dims)};
}

}  // namespace detail

/// What a sequence holds. `items` is empty unless they are known one by one.
struct Tensor::Sequence {
  Tensor item;
  Dim length;
  std::vector<Tensor> items;
  std::optional<detail::Cut> cut = {};
};

inline Tensor Tensor::sequence(DType dtype, std::vector<Tensor> items) {
  Tensor item = items.empty() ? Tensor(dtype) : items[0];
  for (const Tensor& other : items) item = detail::common_item(item, other);
  const Dim length = items.size();
  if (items.size() > max_tracked_elements) items.clear();
  Tensor result(dtype != DType::unknown ? dtype : item.dtype());
  result.contents_ = detail::Shared::make<Sequence>(Sequence{std::move(item), length, std::move(items)});
  result.form_ = Form::sequence;
  return result;
}

inline Tensor Tensor::sequence(const Tensor& item, const Dim& length) {
  Tensor result(item.dtype());
  result.contents_ = detail::Shared::make<Sequence>(Sequence{detail::common_item(item, item), length, {}});
  result.form_ = Form::sequence;
  return result;
}

inline Tensor Tensor::sequence(const Tensor& item, const Dim& length, const detail::Cut& cut) {
  Tensor result(item.dtype());
  result.contents_ = detail::Shared::make<Sequence>(Sequence{detail::common_item(item, item), length, {}, cut});
  result.form_ = Form::sequence;
  return result;
}

inline Tensor Tensor::one_of(detail::Either either) {
  Tensor result(either.first.dtype());
  result.contents_ = detail::Shared::make<detail::Either>(std::move(either));
  result.form_ = Form::either;
  return result;
}

inline const detail::Cut* Tensor::cut() const {
  if (!is_sequence()) return nullptr;
  const std::optional<detail::Cut>& cut = contents_.as<Sequence>().cut;
  return cut ? &*cut : nullptr;
}

inline Dim Tensor::length() const { return is_sequence() ? contents_.as<Sequence>().length : unnamed_size(); }

inline Tensor Tensor::item() const { return is_sequence() ? contents_.as<Sequence>().item : Tensor(dtype_); }

inline std::span<const Tensor> Tensor::items() const {
  if (!is_sequence()) return {};
  return contents_.as<Sequence>().items;
}

/// The type as text, without elements: `float32[B, 768]`, `float32[...]` for an unknown rank, or
/// `sequence(N x float32[?, 3])`.
inline std::string to_string(const Tensor& tensor) {
  const auto size_text = [](const Dim& dim) { return is_valid(dim) ? to_string(dim) : "?"; };
  std::string text = tensor.dtype() == DType::unknown ? "?" : to_string(tensor.dtype());
  if (tensor.is_sequence()) {
    text = "sequence(" + size_text(tensor.length()) + " x " + to_string(tensor.item()) + ")";
  } else if (tensor.is_map()) {
    text = "map(" + text + ")";
  } else {
    text += tensor.has_rank() ? "[" : "[...";
    for (const Dim& dim : tensor.shape()) text.append(&dim != tensor.shape().begin() ? ", " : "") += size_text(dim);
    text += ']';
  }
  return tensor.presence() == Presence::required ? text : "optional(" + text + ")";
}

}  // namespace symshape
