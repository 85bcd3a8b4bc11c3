// Decoding ONNX's tensors and types. The data of a large tensor is never looked at.
#pragma once

#include <cstring>

#include <symshape/formats/onnx/merge.hpp>
#include <symshape/ir/array.hpp>

namespace symshape::onnx::detail {

/// Reads the typed data fields, which a small tensor may have in place of raw bytes.
inline Elements listed_elements(std::string_view encoded, DType dtype) {
  Elements elements;
  const auto add = [&](u64 bits) {
    if (elements.size() <= max_tracked_elements) elements.push_back(element_of(dtype, bits));
  };
  const auto add_all = [&add](const auto& range) {
    for (const u64 bits : range) add(bits);
  };
  for (Message message = message_of(encoded); message.next();) {
    switch (message.tag_and_type()) {
      case tensor_field::floats: add(message.get_fixed32()); break;
      case tensor_field::doubles: add(message.get_fixed64()); break;
      case tensor_field::int32s:
      case tensor_field::int64s:
      case tensor_field::uint64s: add(message.get_uint64()); break;
      case tensor_field::packed_floats: add_all(message.get_packed_fixed32()); break;
      case tensor_field::packed_doubles: add_all(message.get_packed_fixed64()); break;
      case tensor_field::packed_int32s:
      case tensor_field::packed_int64s:
      case tensor_field::packed_uint64s: add_all(message.get_packed_uint64()); break;
      default: message.skip();
    }
  }
  return elements;
}

/// The sizes of a stored tensor.
class StoredSizes {
 public:
  /// Reads one size, or a packed list of them.
  void take(Message& message) {
    if (message.wire_type() == protozero::pbf_wire_type::varint) return add(message.get_int64());
    for (const i64 size : message.get_packed_int64()) add(size);
  }

  [[nodiscard]] Tensor type(DType dtype) const { return with_sizes(Tensor(dtype), {sizes_, rank_}); }

 private:
  void add(i64 size) {
    if (size < 0 || rank_ == max_rank) refuse(size);
    sizes_[rank_++] = size;
  }
  [[noreturn]] SYMSHAPE_COLD static void refuse(i64 size) {
    if (size < 0) raise("a stored tensor has the negative size " + std::to_string(size));
    raise("a stored tensor's rank passes the limit of " + std::to_string(max_rank));
  }

  i64 sizes_[max_rank];
  std::size_t rank_ = 0;
};

/// Where the elements are missing, the tensor is `is_unread`. One that cannot be followed, such as infinity, is data.
inline Tensor with_read_elements(const Tensor& type, Elements elements) {
  const std::size_t count = type.small_count().value_or(0);
  if (elements.size() != count) return type.with_elements(Elements(count));
  Tensor tensor = type.with_elements(std::move(elements));
  tensor.set_is_data(!tensor.knows_every_element());
  return tensor;
}

inline Tensor read_tensor(std::string_view encoded) {
  StoredSizes sizes;
  DType dtype = DType::unknown;
  std::string_view raw;
  for (Message message = message_of(encoded); message.next();) {
    switch (message.tag_and_type()) {
      case tensor_field::dims:
      case tensor_field::packed_dims: sizes.take(message); break;
      case tensor_field::data_type: dtype = dtype_of(message.get_int64()); break;
      case tensor_field::raw_data: raw = take_view(message); break;
      default: message.skip();
    }
  }
  Tensor tensor = sizes.type(dtype);
  const std::optional<std::size_t> count = tensor.small_count();
  if (!count || *count > most_tracked(dtype)) return tensor;
  if (*count == 0) return tensor.with_elements({});
  if (raw.empty()) return with_read_elements(tensor, listed_elements(encoded, dtype));
  const auto width = static_cast<std::size_t>(bits_of(dtype) / 8);
  if (raw.size() != *count * width) return with_read_elements(tensor, {});
  const auto element = [&](std::size_t i) {
    u64 bits = 0;
    std::memcpy(&bits, &raw[i * width], width);
    return element_of(dtype, bits);
  };
  if (const Element only = *count == 1 ? element(0) : Element(); only.is_known()) return tensor.with_element(only);
  Elements elements(*count);
  for (std::size_t i = 0; i < *count; ++i) elements[i] = element(i);
  return with_read_elements(tensor, std::move(elements));
}

inline Tensor read_sparse_tensor(std::string_view encoded) {
  StoredSizes sizes;
  for (Message message = message_of(encoded); message.next();) {
    if (message.tag_and_type() == sparse_field::dims || message.tag_and_type() == sparse_field::packed_dims) {
      sizes.take(message);
    } else {
      message.skip();
    }
  }
  const Tensor values = read_tensor(only_part(encoded, sparse_field::values));
  Tensor type = sizes.type(values.dtype());
  const std::optional<std::size_t> count = type.small_count();
  if (!count || *count > most_tracked(type.dtype())) return type;
  // Each value has either its position or all its coordinates.
  const Tensor indices = read_tensor(only_part(encoded, sparse_field::indices));
  const std::size_t each = indices.rank() == 2 ? type.rank() : 1;
  if (!values.has_elements() || is_unread(values) || indices.elements().size() != values.elements().size() * each) {
    return with_read_elements(type, {});
  }
  Elements elements(*count, element_of(type.dtype(), 0));
  for (std::size_t i = 0; i < values.elements().size(); ++i) {
    std::size_t position = 0;
    for (std::size_t axis = 0; axis < each; ++axis) {
      const Element& index = indices.elements()[i * each + axis];
      const std::size_t size = indices.rank() == 2 ? static_cast<std::size_t>(scale_of(type.shape()[axis])) : *count;
      if (!index.is_integer() || static_cast<u64>(scale_of(index.integer())) >= size)
        return with_read_elements(type, {});
      position = position * size + static_cast<std::size_t>(scale_of(index.integer()));
    }
    elements[position] = values.elements()[i];
  }
  return with_read_elements(type, std::move(elements));
}

/// A name is one opaque symbol. An empty one, `?` and a negative number are what exporters write for no name.
inline Dim read_dimension(std::string_view encoded) {
  std::string_view name;
  i64 size = -1;
  for (Message message = message_of(encoded); message.next();) {
    switch (message.tag_and_type()) {
      case type_field::dim_param: name = take_view(message); break;
      case type_field::dim_value: size = message.get_int64(); break;
      default: message.skip();
    }
  }
  if (!name.empty() && name != "?") return copied_symbol(name, false);
  return size >= 0 ? Dim(size) : unnamed_size();
}

inline Tensor read_nested_type(std::string_view encoded, int depth) {
  constexpr int deepest = 8;
  for (Message message = message_of(encoded); depth < deepest && message.next();) {
    const std::uint32_t field = message.tag_and_type();
    message.skip();
    if (field != type_field::sequence && field != type_field::optional && field != type_field::map &&
        field != type_field::tensor && field != type_field::sparse_tensor)
      continue;
    const std::string_view body = only_part(encoded, field);
    const auto inner = [&](std::uint32_t part) { return read_nested_type(only_part(body, part), depth + 1); };
    if (field == type_field::sequence) return Tensor::sequence(inner(type_field::item), unnamed_size());
    if (field == type_field::optional) return inner(type_field::item).with_presence(Presence::either);
    if (field == type_field::map) return Tensor::map(inner(type_field::map_value).dtype());
    const DType dtype = dtype_of(integer_of(body, type_field::element_type));
    const std::string_view shape = only_part(body, type_field::shape);
    if (shape.data() == nullptr) return Tensor(dtype);
    Dims dims;
    for_each_field(shape, type_field::dim, [&dims](std::string_view dim) {
      if (dims.size() <= max_rank) dims.push_back(read_dimension(dim));
    });
    return {dtype, std::move(dims)};
  }
  return {};
}

inline Tensor read_type(std::string_view encoded) { return read_nested_type(encoded, 0); }

/// A type, or a tensor that is sparse or not.
template <Part Kind>
Literal literal_of(std::string_view encoded) {
  return {
      encoded.data(), encoded.size(), [](const void* data, std::size_t size) {
        constexpr auto read = Kind == Part::type ? read_type : Kind == Part::tensor ? read_tensor : read_sparse_tensor;
        const std::string_view stored(static_cast<const char*>(data), size);
        return decoding([&] {
          try {
            return read(stored);
          } catch (const MessageInParts&) {
            return read(merged(stored, Kind));
          }
        });
      }};
}

}  // namespace symshape::onnx::detail
