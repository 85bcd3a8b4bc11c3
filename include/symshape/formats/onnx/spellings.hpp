// All of ONNX's rows, by domain.
#pragma once

#include <symshape/formats/onnx/rows/elementwise.hpp>
#include <symshape/formats/onnx/rows/layers.hpp>
#include <symshape/formats/onnx/rows/layout.hpp>
#include <symshape/formats/onnx/rows/legacy.hpp>
#include <symshape/formats/onnx/rows/machine_learning.hpp>
#include <symshape/formats/onnx/rows/microsoft.hpp>
#include <symshape/formats/onnx/rows/microsoft_fused.hpp>
#include <symshape/formats/onnx/rows/nchwc.hpp>
#include <symshape/formats/onnx/table.hpp>

namespace symshape::onnx::detail {

// NOLINTNEXTLINE(misc-definitions-in-headers): not inline only in the shared core.
SYMSHAPE_CORE Spellings spellings() {
  Spellings all;
  using Rows = std::span<const Row>;
  for (const Rows rows :
       std::initializer_list<Rows>{elementwise_rows, along_axes_rows, layout_rows, sequence_rows, layer_rows})
    all.add(rows);
  all.add(legacy_rows);
  all.add(rotary_rows);
  all.add(machine_learning_rows, "ai.onnx.ml.");
  all.add(training_rows, "ai.onnx.preview.training.");
  all.add(microsoft_rows, "com.microsoft.");
  all.add(microsoft_fused_rows, "com.microsoft.");
  all.add(nchwc_rows, "com.microsoft.nchwc.");
  return all;
}

}  // namespace symshape::onnx::detail
