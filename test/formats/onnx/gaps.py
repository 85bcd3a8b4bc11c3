"""The errors of onnxruntime that no requirement foresees. The differential test counts them, and fails on others."""

from __future__ import annotations

import re

GAPS = {
    # No size is at fault.
    "a dilated SAME convolution, which the runtime lacks": r"Dilation not supported for AutoPadType::SAME",
    # Each of these lacks a requirement.
    "a transposed convolution whose output does not lead back": r"ConvTranspose node.*[Ee]xpected input size",
    "a SAME pool whose padding comes out negative": r"Pool node.*padding values must be non-negative",
    "ArgMax or ArgMin of an empty axis": r"running Arg(Max|Min) node",
    "sampling an empty image": r"GridSample node.*must be non-empty",
    "a Fourier transform of nothing": r"DFT node.*must be greater than zero",
    "a layer norm whose scale broadcasts": r"LayerNormalization node.*NumPy-broadcastable",
    "a layer norm of nothing": r"LayerNormalization node.*must be at least 1",
    "a resize from or to nothing": r"Resize node.*(non-zero value|should be greater than 0)",
    "gathering slices from an empty axis": r"GatherND node.*invalid index",
    "a one-hot depth of 0": r"OneHot node.*Depth is negative",
}


def gap_of(error: str) -> str | None:
    return next((gap for gap, pattern in GAPS.items() if re.search(pattern, error, re.DOTALL)), None)
