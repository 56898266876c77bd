"""Scalar expressions, evaluated once for each distinct tuple of their inputs."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from vac_verifier.arrays import FALSE, FLOAT, scalar
from vac_verifier.budget import Meter
from vac_verifier.column import Array, Column, distinct, weight
from vac_verifier.derive.arithmetic import Arithmetic
from vac_verifier.derive.expressions import AGGREGATES, COMPARISONS, Node
from vac_verifier.values import Value, exact

_Function = Callable[[tuple[Value, ...]], Value]
_PURE: dict[str, Callable[..., Value]] = {
    **{op: getattr(operator, op) for op in (*COMPARISONS, "neg", "abs")},
    "floor": math.floor,
    "len": len,
    "in": lambda item, items: item in items,
}
_KERNELS = dict(zip(COMPARISONS, ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal"), strict=True))
_HARMLESS = ("column", "constant", "and", "or", "not", "is_null", "in", *COMPARISONS)
_COSTS = {"sqrt": 20, "exp": 50, "ln": 100}
_BLOCK = 16_384


@dataclass(frozen=True, eq=False)
class Fault:
    """A refusal that an aggregate holds in place of its value, in case a lazy operation never asks."""

    site: str
    message: str


_NULL_CONDITION = Fault("null-in-condition", "A null reaches a condition.")


class _Faulted(Exception):
    pass


class Outcome(NamedTuple):
    """Where a row has a fault, its value is null."""

    column: Column
    faults: Column | None = None

    def faulted(self) -> Array:
        return pa.repeat(FALSE, len(self.column)) if self.faults is None else self.faults.data.is_valid()


def evaluate(node: Node, size: int, supply: Callable[[Node], Column], meter: Meter, where: str) -> Outcome:
    """`supply` gives the column of each name, aggregate and rank."""
    compiler = _Compiler(supply, Arithmetic(meter, where), lambda test: evaluate(test, size, supply, meter, where))
    function, inputs = compiler.compile(node), list(compiler.inputs.values())
    meter.charge("steps", 100 + size * len(inputs) // 64, where)
    if node in compiler.inputs:
        pool = inputs[0].pool if node.op in AGGREGATES and isinstance(inputs[0].pool, list) else []
        if Fault not in map(type, pool):
            meter.charge("column_bytes", _weight(node, pool), where)
            return Outcome(inputs[0])
    ids, examples = distinct(inputs, size)
    longest = max((_longest_text(column) for column in inputs), default=0) if compiler.scans_text else 0
    meter.charge("steps", len(examples) * (compiler.cost + compiler.scans_text * longest // 256), where)
    results: list[Value] = []
    faults: dict[int, Fault] = {}
    for start in range(0, len(examples), _BLOCK):
        meter.progress(where, start, len(examples))
        rows = examples[start : start + _BLOCK]
        for values in zip(*(column.take(rows).values() for column in inputs), strict=True) if inputs else [()]:
            try:
                results.append(function(values))
            except _Faulted as faulted:
                faults[len(results)] = faulted.args[0]
                results.append(None)
        meter.charge("column_bytes", _weight(node, results[start:]), where)
    column = Column.of(node.type, results).take(ids)
    if not faults:
        return Outcome(column)
    return Outcome(column, Column.pooled("null", list(map(faults.get, range(len(results))))).take(ids))


def _weight(node: Node, results: list[Value]) -> int:
    return sum(map(weight, results)) if node.type in ("int", "number") else 0


def _longest_text(column: Column) -> int:
    return int(pc.max(pc.binary_length(column.pool)).as_py() or 0) if isinstance(column.pool, pa.Array) else 0


class _Compiler:
    def __init__(
        self, supply: Callable[[Node], Column], arithmetic: Arithmetic, test: Callable[[Node], Outcome]
    ) -> None:
        self._supply, self._arithmetic, self._test = supply, arithmetic, test
        self.inputs: dict[Node, Column] = {}
        self._places: dict[Node, int] = {}
        self.cost = 0
        self.scans_text = 0

    def compile(self, node: Node) -> _Function:
        self.cost += _COSTS.get(node.op, 1)
        if node.op == "constant":
            value = frozenset(node.value) if isinstance(node.value, tuple) else node.value
            return lambda _: value
        if node.op == "len" and isinstance(node.args[0].value, tuple):
            return lambda _: len(node.args[0].value)
        if (column := self.inputs.get(node)) is not None or (column := self._input(node)) is not None:
            self.inputs[node] = column
            place = self._places.setdefault(node, len(self._places))
            return _unless_fault(place) if node.op in AGGREGATES else operator.itemgetter(place)
        self.scans_text += any(arg.type == "text" for arg in node.args)
        args = list(map(self.compile, node.args))
        if node.op in _LAZY:
            lazy: _Function = _LAZY[node.op](*args)
            return lazy
        return _strict(_PURE.get(node.op) or getattr(self._arithmetic, node.op), *args)

    def _input(self, node: Node) -> Column | None:
        if node.op in ("column", "rank", *AGGREGATES):
            return self._supply(node)
        # What follows spares Python a visit to each of a million distinct scores.
        if node.op == "is_null" and node.args[0].op == "column":
            return Column("bool", self._supply(node.args[0]).data.is_null())
        if node.op in COMPARISONS:
            left, right = map(self._machine_operand, node.args)
            if left is not None and right is not None and any(arg.op == "column" for arg in node.args):
                if left.type != right.type:
                    left, right = _as_floats(left), _as_floats(right)
                if left is not None and right is not None:
                    return Column("bool", pc.call_function(_KERNELS[node.op], [left, right]))
        if node.op in ("if", "coalesce") and node.type == "number" and node.from_rows:
            chosen = self._choice(node)
            return Column("number", chosen) if isinstance(chosen, pa.Array) else None
        return None

    def _choice(self, node: Node) -> Array | None:
        """To choose among plain numbers computes nothing, so it cannot matter that Arrow is not lazy."""
        operands = [self._machine_operand(arg) for arg in node.args[node.op == "if" :]]
        choices = [floats for each in operands if each is not None and (floats := _as_floats(each)) is not None]
        if len(choices) < len(operands):
            return None
        if node.op == "coalesce":
            return pc.coalesce(*choices)
        if not all(part.op in _HARMLESS for part in node.args[0].walk()):
            return None
        test = self._test(node.args[0]).column.data
        return None if test.null_count else pc.if_else(test, *choices)

    def _machine_operand(self, node: Node) -> Array | None:
        """Floats compare as their shortest decimals do, so Arrow can compare what it holds plainly."""
        if node.type not in ("int", "number", "time"):
            return None
        if node.op in ("if", "coalesce") and node.type == "number":
            return self._choice(node)
        if node.op == "column":
            column = self._supply(node)
            return column.data if column.pool is None else None
        if node.op != "constant" or abs(node.value) >= 2**63:
            return None
        if isinstance(node.value, Fraction):
            return scalar(float(node.value), FLOAT) if exact(float(node.value)) == node.value else None
        return scalar(node.value)


def _as_floats(operand: Array) -> Array | None:
    try:
        return operand.cast(FLOAT)
    except pa.ArrowInvalid:
        return None


def _unless_fault(place: int) -> _Function:
    def read(values: tuple[Value, ...]) -> Value:
        if isinstance(values[place], Fault):
            raise _Faulted(values[place])
        return values[place]

    return read


def _strict(function: Callable[..., Value], first: _Function, second: _Function | None = None) -> _Function:
    """Null in, null out."""
    if second is None:
        return lambda values: None if (value := first(values)) is None else function(value)

    def binary(values: tuple[Value, ...]) -> Value:
        left, right = first(values), second(values)
        return None if left is None or right is None else function(left, right)

    return binary


def _decided(value: Value) -> bool:
    if value is None:
        raise _Faulted(_NULL_CONDITION)
    return bool(value)


_LAZY: dict[str, Any] = {
    "and": lambda *args: lambda values: all(_decided(arg(values)) for arg in args),
    "or": lambda *args: lambda values: any(_decided(arg(values)) for arg in args),
    "not": lambda arg: lambda values: not _decided(arg(values)),
    "if": lambda test, then, otherwise: lambda values: (then if _decided(test(values)) else otherwise)(values),
    "coalesce": lambda *args: lambda values: next((v for arg in args if (v := arg(values)) is not None), None),
    "is_null": lambda arg: lambda values: arg(values) is None,
}
