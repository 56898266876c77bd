"""A recipe in the making, and what the publisher should be told about it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from vac.errors import VacError
from vac.importers import toml_text
from vac.importers.spelling import Names, prose
from vac.terminal.escape import escape

Keys = dict[str, Any]
_MOST_SENTENCES = 6
_NOISE = 1e-12


@dataclass(frozen=True)
class ColumnPreview:
    name: str
    type: str
    nulls: int
    distinct: int | None


@dataclass(frozen=True)
class Preview:
    """What some plain files hold."""

    files: list[str]
    rows: int
    columns: list[ColumnPreview]
    keys: list[list[str]]
    """Sets of columns that tell the rows apart. The recipe uses the first."""


def stated_claim(title: str | None, scope: str | None, limitations: Sequence[str]) -> Keys:
    """What only a person can say, with a marker for each part that nobody has."""
    for text in (title, scope, *limitations):
        if text is not None and not text.strip():
            raise VacError("A title, a scope or a limitation must not be blank.")
        if text and any("\ud800" <= character <= "\udfff" for character in text):
            raise VacError("A title, a scope or a limitation must be valid Unicode.")
    return {
        "title": prose(title) if title else "TODO(name this result)",
        "scope": scope or "TODO(say what was measured, on what, and how)",
        "limitations": list(limitations) or ["TODO(say what these numbers do not show)"],
    }


def rule(when: str, reason: str) -> Keys:
    return {"when": when, "reason": reason}


def _is_noise(value: Any) -> bool:
    return isinstance(value, float) and 0 < value < _NOISE


class Draft:
    def __init__(self) -> None:
        self.found: list[str] = []
        self.notes: list[str] = []
        self.previews: list[Preview] = []
        self.sentences: list[str] = []
        self.attachments: list[str] = []
        self.published: list[str] = []
        self._names, self._value_names = Names(), Names()
        self._left_out: list[str] = []
        self._values: Keys = {}
        self._sections: list[tuple[str, Keys, str]] = []

    def leave_out(self, name: str, reason: str) -> None:
        """The claim says so too, since a reader of the bundle never sees the notes."""
        self.notes.append(f"{name} is left out. {reason}")
        self._left_out.append(escape(name))

    def pin(self, wish: str, value: Any) -> str:
        """In capitals, so that no column has its name."""
        name = self._value_names.new(wish).upper()
        self._values[name] = value
        return name

    def source(self, wish: str, about: str = "", **keys: Any) -> str:
        name = self._names.new(wish)
        self._sections.append((f"[sources.{name}]", keys, about))
        return name

    def table(self, wish: str, origin: str, about: str = "", *, publish: bool = False, **keys: Any) -> str:
        name = self._names.new(wish)
        self._sections.append((f"[tables.{name}]", {"from": origin, **keys}, about))
        self.published += [name] * publish
        return name

    def summary(self, wish: str, about: str, spreads: Mapping[str, Iterable[Any]], **keys: Any) -> str:
        """A source of reported numbers. `spreads` holds the values of those that are errors or deviations."""
        noisy = [name for name, values in spreads.items() if any(map(_is_noise, values))]
        for name in noisy:
            keys["columns"][f"{name}_as_logged"] = keys["columns"].pop(name)
        source = self.source(wish, about, **keys)
        if not noisy:
            return source
        limit = self.pin("float_noise", _NOISE)
        columns = {n: f"0 if abs(coalesce({n}_as_logged, 1)) < {limit} else {n}_as_logged" for n in noisy}
        about = "In floats, equal scores can have a tiny spread, which is within no relative tolerance of 0."
        return self.table(f"{wish}_less_noise", source, about, columns=columns)

    def compare(self, summary: str, table: str, *, partial: str | None = None) -> None:
        self._sections.append(("[[surfaces]]", {"from": summary, "table": table, "partial": partial}, ""))

    def text(self, stated: Keys) -> str:
        more = ["The tables have the rest."] * (len(self.sentences) > _MOST_SENTENCES)
        statement = " ".join(self.sentences[:_MOST_SENTENCES] + more)
        claim = {"title": None, "statement": statement} | stated
        if self._left_out:
            others = f" and {len(self._left_out) - 20:,} more" * (len(self._left_out) > 20)
            omitted = f"These were beside the results, and are not counted: {', '.join(self._left_out[:20])}{others}."
            claim["limitations"] = [*stated["limitations"], omitted]
        claim |= {"publish": self.published, "attachments": self.attachments or None}
        values = [("[values]", self._values, "Declared here, and not verified.")] if self._values else []
        about = "Written by `vac init`, and yours to edit. Each {placeholder} is filled in from the rows."
        return "\n".join(toml_text.section(*each) for each in [("[claim]", claim, about), *values, *self._sections])
