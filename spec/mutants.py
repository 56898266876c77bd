"""Small changes to the core's comparisons, boundaries and arithmetic, made by Cosmic Ray."""

import ast
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator

from spec.records import ROOT

CORE = ROOT / "verifier/vac_verifier"
# Cosmic Ray can put every operator in place of every other. These are the negations and the nearest neighbours.
_COMPARISONS = "Eq_NotEq NotEq_Eq Is_IsNot IsNot_Is Lt_LtE Lt_GtE LtE_Lt LtE_Gt Gt_GtE Gt_LtE GtE_Gt GtE_Lt"
_ARITHMETIC = "Add_Sub Sub_Add Mul_FloorDiv Div_Mul FloorDiv_Mul Mod_FloorDiv Pow_Mul LShift_RShift RShift_LShift"
_NEIGHBOURS = [
    ("less", "less_equal"),
    ("greater", "greater_equal"),
    ("equal", "not_equal"),
    ("add", "subtract"),
    ("add_checked", "subtract_checked"),
    ("min", "max"),
    ("floor", "ceil"),
]
_SWAPS = {one: other for pair in _NEIGHBOURS for one, other in (pair, pair[::-1])}


class _ReplaceFunction:
    """An operator of our own, since the core also compares and adds by calling Arrow, `math`, `min` and `max`."""

    def mutation_positions(self, node: Any) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
        if node.type == "name" and node.value in _SWAPS and node.get_next_leaf() == "(":
            before = node.get_previous_leaf()
            if before.get_previous_leaf().value in ("pc", "math") if before == "." else before != "def":
                yield node.start_pos, node.end_pos

    def mutate(self, node: Any, _index: int) -> Any:
        node.value = _SWAPS[node.value]
        return node


_OPERATORS: dict[str, Any] = {
    **{name: get_operator(f"core/ReplaceComparisonOperator_{name}")() for name in _COMPARISONS.split()},
    **{name: get_operator(f"core/ReplaceBinaryOperator_{name}")() for name in _ARITHMETIC.split()},
    "Negation": get_operator("core/ReplaceUnaryOperator_Delete_USub")(),
    "Number": get_operator("core/NumberReplacer")(),
    "Function": _ReplaceFunction(),
}


@dataclass(frozen=True)
class Mutant:
    id: str
    """The file, the definition, and the change. Edits elsewhere in the file leave it as it is."""
    path: Path
    lines: range
    """From the start of its statement to the change."""
    operator: str
    occurrence: int

    def source(self) -> str:
        return str(mutate_code(self.path.read_text(encoding="utf-8"), _OPERATORS[self.operator], self.occurrence))


def all_mutants() -> list[Mutant]:
    return [mutant for path in sorted(CORE.rglob("*.py")) for mutant in _mutants_of(path)]


def _mutants_of(path: Path) -> Iterator[Mutant]:
    text = path.read_text(encoding="utf-8")
    nodes, lines, seen = list(ast_nodes(get_ast(text))), text.split("\n"), Counter[str]()
    leaves = {node.start_pos: node for node in nodes if node.type == "operator"}
    unparsed = {node.start_pos[0] for node in nodes if node.type == "error_leaf"}
    statements = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.stmt)]
    for name, operator in _OPERATORS.items():
        places = [place for node in nodes for place in enumerate(operator.mutation_positions(node))]
        for occurrence, (index, ((line, start), (_, end))) in enumerate(places):
            # Cosmic Ray takes the marks in `f(x, /, *, y)` and `{**x}` for arithmetic.
            if name in _ARITHMETIC.split() and leaves[line, start].get_previous_leaf() in (",", "(", "{"):
                continue
            # It cannot parse every f-string either, and then takes the text for code.
            if line in unparsed:
                continue
            around = [node for node in statements if node.lineno <= line <= (node.end_lineno or 0)]
            scope = ".".join(node.name for node in around if isinstance(node, ast.FunctionDef | ast.ClassDef))
            change = ("+1", "-1")[index] if name == "Number" else name
            before, token, after = lines[line - 1][:start].lstrip(), lines[line - 1][start:end], lines[line - 1][end:]
            id_ = f"{path.relative_to(CORE).as_posix()} {scope or '-'} {change}: {before[-30:]}<<{token}>>{after[:15]}"
            seen[id_] += 1
            first = around[-1].lineno if around else line
            yield Mutant(id_ + f" #{seen[id_]}" * (seen[id_] > 1), path, range(first, line + 1), name, occurrence)
