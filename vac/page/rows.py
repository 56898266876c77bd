"""The rows of a published table that fit on the page, each with its denominator."""

from dataclasses import dataclass

from vac.page.wording import row_label
from vac.terminal.tables import is_outage
from vac_verifier.report import GroupLedger, Row


@dataclass(frozen=True)
class ShownRow:
    position: int
    """Among the published rows, and so among the groups."""
    key: Row
    values: Row
    group: GroupLedger | None

    @property
    def label(self) -> str:
        return row_label(self.key)

    @property
    def outage(self) -> bool:
        return self.group is not None and is_outage(self.group)


def choose_rows(rows: list[Row], groups: list[GroupLedger], keys: list[str], most: int) -> list[ShownRow]:
    """In key order. If some must be left out, outages are the last to go."""
    groups = groups if len(groups) == len(rows) else []
    outages = [at for at, group in enumerate(groups) if is_outage(group)]
    chosen = [*dict.fromkeys([*outages[:most], *range(min(most, len(rows)))])][:most]
    return [
        ShownRow(at, {key: rows[at].get(key) for key in keys}, rows[at], groups[at] if groups else None)
        for at in sorted(chosen)
    ]


def outages_first(rows: list[ShownRow], most: int) -> list[ShownRow]:
    return sorted(rows, key=lambda row: not row.outage)[:most]
