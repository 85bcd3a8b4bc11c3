// What onnxruntime keeps in the default domain: ops that ONNX has dropped, and its own copies between devices.
#pragma once

#include <symshape/formats/onnx/rows/layout.hpp>
#include <symshape/ops/planes.hpp>

namespace symshape::onnx::detail {

inline constexpr Row legacy_rows[] = {
    {"Affine ParametricSoftplus Scale ScaledTanh", of_first},
    {"Crop",
     [](Reader& n) {
       n.is(CropBorder{n.dims("border"), n.dims("scale")});
     }},
    {"DisentangledAttention_TRT", like<0>},
    {"DynamicSlice", slice},
    {"ImageScaler", [](Reader& n) { n.is(ShiftChannels{n.node.reals_attribute("bias").size()}); }},
    {"MemcpyFromHost MemcpyToHost", plain<Identity>},
};

}  // namespace symshape::onnx::detail
