// What onnxruntime keeps in the default domain: ops that ONNX has dropped, copies between devices and TensorRT's
// plugins.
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
    {"DynamicSlice", slice},
    {"ImageScaler", [](Reader& n) { n.is(ShiftChannels{n.node.reals_attribute("bias").size()}); }},
    {"MemcpyFromHost MemcpyToHost", plain<Identity>},
    {"DisentangledAttention_TRT", like<0>},
    {"EfficientNMS_TRT", [](Reader& n) { n.is(PaddedDetections{n.integer("max_output_boxes")}); }},
    {"MultilevelCropAndResize_TRT PyramidROIAlign_TRT",
     [](Reader& n) { n.is(PatchesOfBoxes{n.integer("pooled_size")}); }},
};

}  // namespace symshape::onnx::detail
