"""Rewrites the sizes that SymPy prints, such as `floor(H/2 + 1/2)`, in integer arithmetic, for scoring."""

import ast
import functools


def ratio(node: ast.expr) -> tuple[str, str]:
    """The numerator and the denominator."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub | ast.Mult | ast.Div):
        (a, b), (c, d) = ratio(node.left), ratio(node.right)
        if isinstance(node.op, ast.Div):
            return f"({a}*{d})", f"({b}*{c})"
        if isinstance(node.op, ast.Mult):
            return f"({a}*{c})", f"({b}*{d})"
        return f"({a}*{d}{'+' if isinstance(node.op, ast.Add) else '-'}{c}*{b})", f"({b}*{d})"
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        top, bottom = ratio(node.operand)
        return f"(-{top})", bottom
    if isinstance(node, ast.Constant) and isinstance(node.value, float):
        return str(node.value.as_integer_ratio()[0]), str(node.value.as_integer_ratio()[1])
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        name, arguments = node.func.id.lower(), [ratio(argument) for argument in node.args]
        parts = [f"({top}//{bottom})" for top, bottom in arguments]
        ceiling = "(-(-{}//{}))".format(*arguments[0])
        spelled = {"floor": parts[0], "ceiling": ceiling, "mod": f"({'%'.join(parts)})"}
        return spelled.get(name, f"{name}({', '.join(parts)})"), "1"
    return f"({ast.unparse(node)})", "1"


@functools.cache
def integer_text(text: str) -> str:
    try:
        top, bottom = ratio(ast.parse(text, mode="eval").body)
    except (SyntaxError, RecursionError):
        return text
    return text if text.isidentifier() else f"{top}//{bottom}"
