"""The derived values of two verified bundles: those published, and those that the claim or a surface shows."""

from decimal import Decimal
from typing import NamedTuple

from vac.diffing.model import NumberChange, differing
from vac.diffing.population import Verified
from vac_verifier.report import Scalar
from vac_verifier.values import exact, write

_Address = tuple[str, tuple[tuple[str, Scalar], ...], str]
"""A table, the key of a row, and a column."""


class _Value(NamedTuple):
    written: Scalar
    is_number: bool


def number_changes(old: Verified, new: Verified) -> list[NumberChange]:
    return [
        NumberChange(
            table=table,
            key=dict(key),
            column=column,
            change="added" if was is None else "removed" if now is None else "changed",
            old=was.written if was else None,
            new=now.written if now else None,
            difference=_difference(was, now),
        )
        for (table, key, column), was, now in differing(_values(old), _values(new))
    ]


def _values(side: Verified) -> dict[_Address, _Value]:
    found: dict[_Address, Scalar] = {}
    for table, rows in side.report.tables.items():
        names = sorted(side.frames[table].key)
        for row in rows:
            key = tuple((name, row[name]) for name in names)
            # A row that has nothing but its key would otherwise come and go unseen.
            for column in [column for column in row if column not in names] or names:
                found[table, key, column] = row[column]
    for cell in side.report.cells:
        if cell.table and cell.column not in cell.key:
            found[cell.table, tuple(sorted(cell.key.items())), cell.column] = cell.exact
    return {
        (table, key, column): _Value(
            value, value is not None and side.frames[table].columns[column].type in ("int", "number")
        )
        for (table, key, column), value in found.items()
    }


def _difference(old: _Value | None, new: _Value | None) -> Scalar:
    if not (old and new and old.is_number and new.is_number):
        return None
    return write(exact(Decimal(str(new.written))) - exact(Decimal(str(old.written))), "number")
