"""A checked expression as the text that a reader sees."""

from vac_verifier.derive.expressions import Node
from vac_verifier.values import Type, Value, plain, write

_INFIX = {
    "or": ("or", 2),
    "and": ("and", 3),
    **{
        op: (sign, 5)
        for op, sign in zip(("eq", "ne", "lt", "le", "gt", "ge"), ("==", "!=", "<", "<=", ">", ">="), strict=True)
    },
    "in": ("in", 5),
    "add": ("+", 6),
    "sub": ("-", 6),
    "mul": ("*", 7),
    "div": ("/", 7),
}


def literal(value: Value, type_: Type) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(literal(item, type_) for item in value)}]"
    return repr(write(value, type_)) if type_ in ("text", "time", "bool", "null") else plain(write(value, type_))


def formula(node: Node, within: int = 0) -> str:
    """`within` is how tightly the operation around it binds."""
    op, args = node.op, node.args
    if op in ("column", "constant"):
        return str(node.value) if op == "column" else node.pinned or literal(node.value, node.type)
    if op in _INFIX:
        sign, binds = _INFIX[op]
        text = f" {sign} ".join(formula(arg, binds + (place > 0 or binds == 5)) for place, arg in enumerate(args))
    elif op == "if":
        text, binds = f"{formula(args[1], 2)} if {formula(args[0], 2)} else {formula(args[2], 1)}", 1
    elif op == "not":
        text, binds = f"not {formula(args[0], 6)}", 4
    elif op == "is_null":
        text, binds = f"{formula(args[0], 6)} is None", 5
    elif op == "neg":
        text, binds = f"-{formula(args[0], 9)}", 8
    else:
        text = f"{op}({', '.join(map(formula, args))})"
        return text if not node.observed else f"observed({text if args else ''})"
    return f"({text})" if binds < within else text
