"""Each op that the installed onnxruntime registers has a rule, or a reason in `runtime_ops_left_out.txt`.

The cases compare rules with onnxruntime from both sides. Each size of a case is changed in turn: where the runtime then
runs, the shapes must be its own and every requirement true, and where it fails, some requirement must be false.
"""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import runtime
from extensions_test import model_of, read_cases
from onnxruntime.capi._pybind_state import get_all_operator_schema, get_all_opkernel_def

LAST_OPSET_WITH_DROPPED_OPS = 9


def registered_ops():
    schemas = {(schema.domain, schema.name) for schema in get_all_operator_schema()}
    return schemas | {(kernel.domain, kernel.op_name) for kernel in get_all_opkernel_def()}


def has_rule(command, domain, name, path):
    """The node has no inputs, so most rules refuse it. Only an op without a rule is reported as unknown."""
    graph = onnx.helper.make_graph([onnx.helper.make_node(name, [], ["y"], domain=domain)], "g", [], [])
    onnx.save(onnx.helper.make_model(graph), path)
    return not runtime.infer(command, path).get("unknown_ops")


def coverage_faults(command, path):
    excused = {name for entry in read_cases("runtime_ops_left_out.txt") for name in entry.split(":")[0].split()}
    if has_rule(command, "com.microsoft", "NoSuchOp", path):
        yield "an unknown op is not reported"
    for domain, name in sorted(registered_ops()):
        full = f"{domain}.{name}".lstrip(".")
        has_reason = full in excused or f"{domain}.*" in excused
        if has_rule(command, domain, name, path) == has_reason:
            yield f"{full} has a rule, but is left out" if has_reason else f"{full} has neither a rule nor a reason"


def model_with_all_domains(text):
    model = model_of(text.replace("nchwc.", "com.microsoft.nchwc.").replace("old.", ""))
    model.opset_import.add(domain="com.microsoft.nchwc", version=1)
    if "old." in text:
        model.opset_import[0].version = LAST_OPSET_WITH_DROPPED_OPS
    return model


def bindings_near(base):
    yield base
    for name, size in base.items():
        yield from (base | {name: other} for other in sorted({1, size - 1, size + 1, size // 2, 2 * size} - {0, size}))


def inputs_at(model, binding):
    inputs = {}
    for value in model.graph.input:
        tensor = value.type.tensor_type
        shape = [binding.get(dim.dim_param, dim.dim_value) for dim in tensor.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        inputs[value.name] = np.full(shape, "a b") if dtype.kind == "O" else np.zeros(shape, dtype)
    return inputs


def run_faults(answer, model, base, has_two_sides):
    session = runtime.open_session(model)
    for binding in bindings_near(base):
        broken = runtime.broken(answer, "constraints", binding)
        try:
            arrays = runtime.run(session, inputs_at(model, binding))
        except Exception as error:  # onnxruntime's errors have no common class.
            if binding is base or (has_two_sides and not broken):
                yield f"at {binding} the runtime fails: {error}"
            continue
        tally = Counter()
        faults = [*runtime.wrong_values(answer, arrays, binding, tally), *(f"it runs without {c}" for c in broken)]
        if tally["unknown sizes"]:
            faults.append("a size is unknown")
        yield from (f"at {binding} {fault}" for fault in faults)


def schema_faults(answer, model, binding):
    """For an op without a kernel here. The optimiser folds `Shape` to what the schema infers, and drops the op."""
    for value in model.graph.input:
        for dim in value.type.tensor_type.shape.dim:
            dim.dim_value = binding.get(dim.dim_param, dim.dim_value)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    names = list(filter(None, model.graph.node[-1].output))
    model.graph.node.append(onnx.helper.make_node("Shape", [""], ["sizes"]))
    model.graph.output.add(name="sizes")
    for name in names:
        model.graph.node[-1].input[0] = name
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        (sizes,) = session.run(None, inputs_at(model, binding))
        claimed = answer["values"][name]["shape"]
        if claimed is None or [runtime.evaluate(dim, binding) for dim in claimed] != sizes.tolist():
            yield f"{name} is {sizes.tolist()}, not {claimed}"
    yield from (f"the schema does without {claim}" for claim in runtime.broken(answer, "constraints", binding))


def case_faults(command, case, path):
    text, notes = case.split("|")
    base = {name: int(size) for name, size in re.findall(r"(\w+)=(\d+)", notes)}
    model = model_with_all_domains(text)
    onnx.save(model, path)
    answer = runtime.infer(command, path)
    faults = answer["contradictions"] + answer.get("unknown_ops", [])
    try:
        if "schema" in notes:
            return faults + list(schema_faults(answer, model, base))
        return faults + list(run_faults(answer, model, base, "one-sided" not in notes))
    except Exception as error:
        return [*faults, repr(error)]


def is_registered(case, names):
    """An older onnxruntime lacks the newest ops."""
    return all(name in names for name in re.findall(r"ms\.(\w+)", case))


def main():
    names = {name for domain, name in registered_ops() if domain == "com.microsoft"}
    cases = [case for case in read_cases("runtime_ops_cases.txt") if is_registered(case, names)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "case.onnx")
        faults = list(coverage_faults(sys.argv[1], path))
        for case in cases:
            if found := case_faults(sys.argv[1], case, path):
                faults.append("\n    ".join([case, *map(str, found[:3])]))
    print(*faults, f"{len(registered_ops())} ops, {len(cases)} cases, {len(faults)} faults", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
