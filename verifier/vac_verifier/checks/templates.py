"""Templates: text with placeholders, each bound to a pinned value or a derived column."""

import json
import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import chain, islice

from vac_verifier.arrays import array
from vac_verifier.budget import Meter
from vac_verifier.column import true_rows
from vac_verifier.derive.plan import Plan
from vac_verifier.frame import Frame
from vac_verifier.refusals import Refused, did_you_mean
from vac_verifier.report import Row
from vac_verifier.values import Type, Value, plain, quote, write

_KEY = r'\[(?:("(?:[^"\\]|\\["\\])*+")|([^\]]*+))\]'
_TOKEN = re.compile(
    rf"\{{(?:(?P<table>[A-Za-z_][\w-]*+)(?P<keys>(?:{_KEY})*+)\.)?(?P<name>[A-Za-z_]\w*+)(?::(?P<format>[^{{}}]*+))?\}}"
    r"|(?P<literal>[^{}]++|\{\{|\}\})|.",
    re.ASCII | re.DOTALL,
)
_FORMAT = re.compile(r"(?P<flags>\+?,?)(?:\.(?P<places>[0-4]?[0-9])(?=[f%]))?(?P<kind>[df%]?)")


@dataclass(frozen=True, eq=False)
class Slot:
    """One placeholder. It has no `table` if it is a pinned value, and no `keys` if it is the row's own."""

    text: str
    column: str
    type: Type
    table: str | None = None
    keys: tuple[str, ...] | None = None
    flags: str = ""
    places: int | None = None
    percent: bool = False

    @property
    def is_wildcard(self) -> bool:
        return self.text == "{_}"

    @property
    def is_number(self) -> bool:
        return self.type in ("int", "number")

    @property
    def is_of_row(self) -> bool:
        return self.table is not None and self.keys is None

    def show(self, value: Value) -> str:
        if isinstance(value, tuple):
            return ", ".join(map(self.show, value))
        if value is None:
            return "(no value)"
        if self.places is None:
            written = plain(write(value, self.type))
            return format(Decimal(written), self.flags + "f") if self.flags else written
        units = Decimal(round(Fraction(value) * 10 ** (self.places + 2 * self.percent))).as_tuple()
        return format(Decimal((units.sign, units.digits, -self.places)), self.flags + "f") + "%" * self.percent


Template = list[str | Slot]


def slots(template: Template) -> list[Slot]:
    return [part for part in template if isinstance(part, Slot)]


def parse_template(text: str, table: str | None, plan: Plan, meter: Meter, where: str) -> Template:
    meter.charge("steps", len(text) * (100 + text.count("{") + text.count("}")), where)
    template: Template = []
    for token in _TOKEN.finditer(text):
        if token["literal"]:
            before = template.pop() if template and isinstance(template[-1], str) else ""
            template.append(f"{before}{token[0][0] if token[0] in ('{{', '}}') else token[0]}")
        elif token["name"]:
            meter.charge("expression_nodes", 1, where)
            template.append(Slot("{_}", "_", "text") if token[0] == "{_}" else _bind(token, table, plan, where))
        else:
            raise Refused("template-syntax", where, f"No placeholder can be read at {quote(text[token.start() :])}.")
    return template


def _bind(token: re.Match[str], own_table: str | None, plan: Plan, where: str) -> Slot:
    name, table, keys = token["name"], token["table"] or own_table, None
    if not token["table"] and name in plan.method.values:
        table, type_ = None, plan.method.values[name].type
    elif table is None:
        known = chain(plan.method.values, (f"{t}.{c}" for t in plan.tables for c in plan.shapes[t].fields))
        hint = did_you_mean(name, list(islice(known, 200)))
        raise Refused("placeholder-unknown", where, f"`{token[0]}` is no pinned value, and names no table.", hint)
    else:
        type_ = plan.shape(table, where, among=plan.tables).field(name, where).type
        plan.check_from_rows(table, name, where)
    if token["table"]:
        keys = tuple(
            json.loads(quoted, strict=False) if quoted else bare for quoted, bare in re.findall(_KEY, token["keys"])
        )
    spec = _FORMAT.fullmatch(token["format"] or "")
    if not spec or (spec[0] and type_ not in ("int", "number")):
        raise Refused(
            "placeholder-format", where, f"`{token[0]}` has no format that vac reads for a value of type {type_}."
        )
    places = int(spec["places"] or 6) if spec["kind"] in ("f", "%") else None
    return Slot(token[0], name, type_, table, keys, spec["flags"], places, spec["kind"] == "%")


class Values:
    """What the placeholders that name their own row, or a pinned value, stand for."""

    def __init__(self, plan: Plan, frames: dict[str, Frame], meter: Meter) -> None:
        self._plan, self._frames, self._meter = plan, frames, meter
        self._indexes: dict[tuple[str, int], dict[tuple[str, ...], list[int]]] = {}

    def available(self, template: Template) -> bool:
        return all(slot.table is None or slot.table in self._frames for slot in slots(template))

    def of(self, slot: Slot, where: str) -> tuple[Row, Value]:
        if slot.table is None:
            return {}, self._plan.method.values[slot.column].exact
        frame, keys = self._frames[slot.table], slot.keys or ()
        rows = self._index(slot.table, len(keys), where).get(keys, [])
        if len(rows) != 1:
            message = (
                f"`{slot.text}` names {len(rows):,} rows of `{slot.table}`, whose key is ({', '.join(frame.key)})."
            )
            raise Refused("placeholder-row", where, message)
        row = array(rows)
        return frame.written(frame.key, row)[0], frame.columns[slot.column].take(row).values()[0]

    def _index(self, table: str, depth: int, where: str) -> dict[tuple[str, ...], list[int]]:
        if (table, depth) not in self._indexes:
            frame, index = self._frames[table], self._indexes.setdefault((table, depth), {})
            self._meter.charge("steps", frame.size * (depth + 1), where)
            rows = true_rows(frame.counted)
            for row, key in zip(rows.to_pylist(), frame.written(frame.key[:depth], rows), strict=True):
                index.setdefault(tuple(map(plain, key.values())), []).append(row)
        return self._indexes[table, depth]
