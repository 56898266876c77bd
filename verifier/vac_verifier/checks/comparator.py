"""The one comparison of what is shown with what is derived, for every form of surface."""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Context
from fractions import Fraction
from typing import NamedTuple

from vac_verifier.budget import Meter
from vac_verifier.checks.templates import Slot
from vac_verifier.column import true_rows
from vac_verifier.frame import Frame, Place
from vac_verifier.refusals import Findings, Refused
from vac_verifier.report import Cell, Row, Scalar
from vac_verifier.values import Value, describe, plain, rounded, shorten, write

_ONE_PART_IN = 10**9
# Past six digits, a rounded number that was kept as a 32-bit float has noise.
_NOISELESS = Context(prec=6)
# Or a float's 1e-17 could never pass for a deviation of exactly 0.
_MOST_PLACES = 9
UNREADABLE = object()
"""What is shown where a number or a time should be, but is none. It equals nothing."""


class Shown(NamedTuple):
    slot: Slot
    value: Value
    text: Scalar
    decimals: int = 0
    """How many are spelled out, trailing zeros included."""
    start: int = 0
    """Where it is in its line of text, as `Found` gives it."""


def squeezed(value: Value) -> Value:
    """Text as a page shows it, where spaces do not count."""
    return " ".join(value.split()) if isinstance(value, str) else value


def agrees(shown: Shown, exact: Value) -> bool:
    slot, value = shown.slot, shown.value
    if not (slot.is_number and isinstance(value, int | Fraction) and exact is not None):
        return bool(value == exact)
    # Both over one denominator, since integers are much quicker than fractions.
    common, truth = value.denominator * exact.denominator, exact.numerator * value.denominator
    error = abs(value.numerator * exact.denominator - truth)
    same = bool(error * _ONE_PART_IN <= (0 if slot.type == "int" or common == 1 else abs(truth)))
    if slot.places is None:
        return same
    # A number that shows more places than it has to is held to them, or `0.99` would pass for 0.5 at no places.
    own = -int(rounded(value, _NOISELESS).normalize(_NOISELESS).as_tuple().exponent) - 2 * slot.percent
    places = slot.places if same else max(slot.places, min(max(shown.decimals, own), _MOST_PLACES))
    return bool(2 * error * 10 ** (places + 2 * slot.percent) <= common)


@dataclass
class Comparator:
    meter: Meter
    findings: Findings
    cells: list[Cell]
    rows_shown: int = 0
    lookalikes: dict[str, set[tuple[int, bool]]] = field(default_factory=dict)
    """For each file, the lines that a template passed over, and whether that template is of a table's rows."""

    def compare(self, place: Place, pairs: list[tuple[Shown, Row, Value]], normal: Callable[[Value], Value]) -> None:
        """One occurrence: what it shows, each with the key of its row and the exact value."""
        self.meter.charge("steps", 30 * len(pairs), place.file)
        faults = []
        for shown, key, exact in pairs:
            slot, same = shown.slot, agrees(shown, normal(exact))
            written = write(exact, slot.type)
            self.meter.charge("column_bytes", 500 + len(plain(written)) + len(plain(shown.text)), place.file)
            cell = Cell(
                file=place.file,
                line=place.line,
                table=slot.table,
                key=key,
                column=slot.column,
                shown=shown.text,
                exact=written,
                agrees=same,
            )
            self.cells.append(cell)
            if not same:
                derived = shorten(slot.show(exact))
                derived += (
                    f" (exactly {shorten(plain(written))})" if exact is not None and slot.places is not None else ""
                )
                source = "the rows give" if slot.table else "it is pinned as"
                faults.append(f"`{slot.column}` is shown as {shorten(plain(shown.text))}, but {source} {derived}")
        if faults:
            key = next((key for _, key, _ in pairs if key), {})
            self.findings.add(
                "cell-differs", str(place), f"{f'For {describe(key)}: ' if key else ''}{'; '.join(faults)}."
            )

    def count_row(self, where: str) -> None:
        self.rows_shown += 1
        self.meter.check("published_rows", self.rows_shown, where)

    def list_lookalikes(self) -> None:
        """Single values may have a line and a template each. What looks like a row of a table is always named."""
        compared = {(cell.file, cell.line) for cell in self.cells}
        for path, lines in self.lookalikes.items():
            if odd := sorted({line for line, of_rows in lines if of_rows or (path, line) not in compared}):
                first = ", ".join(map(str, odd[:10])) + ", …" * (len(odd) > 10)
                note = f"{path}: lines like the checked rows, but unlike the template: {first}."
                self.findings.not_verified.append(note)


class DerivedRows:
    """The counted rows of one table, to be found by what a surface shows of their keys."""

    def __init__(self, name: str, frame: Frame, columns: list[str], meter: Meter, where: str) -> None:
        self._name, self._frame, self._where = name, frame, where
        meter.check("published_rows", frame.counted.true_count, where)
        meter.charge("steps", frame.counted.true_count * (len(columns) + len(frame.key)), where)
        rows = true_rows(frame.counted)
        self.keys = frame.written(frame.key, rows)
        self.values = {column: frame.columns[column].take(rows).values() for column in columns}
        self._index: dict[tuple[Value, ...], int] = {}
        self._unseen = set(range(len(rows)))

    def identify_by(self, choices: list[list[str]], normal: Callable[[Value], Value]) -> list[str]:
        """The first choice of columns that tells every row from every other."""
        for names in choices:
            self._index = {tuple(normal(self.values[n][row]) for n in names): row for row in range(len(self.keys))}
            if len(self._index) == len(self.keys):
                return names
        message = f"It shows too little of the key ({', '.join(self._frame.key)}) to tell `{self._name}`'s rows apart."
        raise Refused("surface-ambiguous", self._where, message)

    def find(self, key: list[Shown], place: Place, partial: str | None, findings: Findings) -> int | None:
        if (row := self._index.get(tuple(shown.value for shown in key))) is not None:
            self._unseen.discard(row)
            return row
        named = describe({shown.slot.column: shown.text for shown in key}) or "a row"
        if partial is None:
            findings.add("row-not-derived", str(place), f"It shows {named}, but `{self._name}` has no such row.")
        else:
            findings.not_verified.append(f"{place} shows {named}, which is not derived: {shorten(partial, 200)}")
        return None

    def check_all_shown(self, findings: Findings) -> None:
        for row in findings.listed(sorted(self._unseen)):
            named = describe(self.keys[row]) or "the row"
            findings.add("row-not-shown", self._where, f"`{self._name}` has {named}, but the surface does not show it.")
