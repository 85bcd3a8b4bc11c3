// The file formats that the command reads. Each is a folder beside this file, and a line here.
#pragma once

#include <symshape/formats/onnx/format.hpp>
#include <symshape/formats/paddle/format.hpp>

namespace symshape::detail {

/// The first that claims a file reads it. ONNX has no mark to tell it by, so it comes last and claims all.
inline constexpr Format formats[] = {
    paddle::detail::format,
    onnx::detail::format,
};

inline const Format& format_of(std::string_view bytes, std::string_view path) {
  return *std::find_if(std::begin(formats), std::end(formats),
                       [&](const Format& format) { return format.claims(bytes, path); });
}

}  // namespace symshape::detail
