"""promptfoo: the totals and the per-prompt metrics of an output file, bound to its results."""

from typing import Any, NamedTuple

from vac.importers.draft import Draft, Keys, rule
from vac.importers.folder import Folder, short_names
from vac.importers.logged import as_list, as_map, column, dig, leftovers, reported
from vac.importers.spelling import Names, glob, path, placeholder, prose

_TOKENS = ("prompt", "completion", "cached", "total")
_SUMS = {"score": "score", "cost": "cost", "totalLatencyMs": "latencyMs"}
_OUTCOMES = {"testPassCount": "successes", "testFailCount": "failures", "testErrorCount": "errors"}
_ASSERTIONS = {"assertPassCount": "count(passed)", "assertFailCount": "count(not passed)"}


def _summary(document: Any) -> tuple[str, Any]:
    return ("doc.results", document["results"]) if dig(document, "results", "stats") else ("doc", document)


def recognises(document: Any) -> bool:
    _, summary = _summary(document)
    return "successes" in as_map(dig(summary, "stats")) and isinstance(summary.get("results"), list)


def add(folder: Folder, paths: list[str], draft: Draft) -> None:
    for label, name in short_names(paths).items():
        root, summary = _summary(folder.document(name))
        if summary["results"]:
            _Importer(draft, name, label if len(paths) > 1 else "", root, summary).add()
        else:
            draft.notes.append(f"{name} is left out: it holds no results.")


class _Tests(NamedTuple):
    """Rows that name their prompt."""

    source: str
    at: str
    rows: list[tuple[Any, Any]]


class _Importer:
    def __init__(self, draft: Draft, name: str, label: str, root: str, summary: dict[str, Any]) -> None:
        self._draft, self._name, self._label, self._root, self._summary = draft, name, label, root, summary
        self._files = glob(name)
        self._rows, stats = list(map(as_map, summary["results"])), summary["stats"]
        keys = ("prompts",) if "prompts" in summary else ("table", "head", "prompts")
        self._prompts_at = path(root, *keys) + "[promptIdx].metrics"
        self._metrics = [as_map(dig(prompt, "metrics")) for prompt in as_list(dig(summary, *keys))]
        # Version 2 added the graders' tokens to the totals, and the rows do not always hold those.
        self._tokens = _TOKENS if "prompts" in summary else ()
        self._outcomes = {"successes": "count(success)", "failures": "count(not success)"}
        self._columns: Keys = {"success": "bool"} | dict.fromkeys(_SUMS.values(), "number?")
        if "errors" in stats and any("failureReason" in row for row in self._rows):
            self._columns["failureReason"] = "int?"
            self._outcomes["failures"] = "count(not success and coalesce(failureReason, 0) != 2)"
            self._outcomes["errors"] = "count(not success and coalesce(failureReason, 0) == 2)"

    def add(self) -> None:
        draft, rows, at = self._draft, self._rows, f"{self._root}.results[i]"
        draft.found.append(f"promptfoo: {self._name}, with {len(rows):,} result(s)")
        identity = [key for key in ("testIdx", "promptIdx") if any(key in row for row in rows)]
        tokens = {f"{key}_tokens": {"type": "number?", "at": f"row.response.tokenUsage.{key}"} for key in self._tokens}
        source = draft.source(
            f"{self._label}_tests",
            "failureReason is 2 for an error. A failed assertion has an `error` text too, so that cannot tell."
            * ("errors" in self._outcomes),
            files=self._files,
            rows=at,
            key=identity if len(identity) == 2 else [],
            count=len(rows),
            columns=dict.fromkeys(identity, "int") | self._columns | tokens,
        )
        formulas = (
            {"tests": "count()"} | self._outcomes | {name: f"sum(coalesce({name}, 0))" for name in ["cost", *tokens]}
        )
        totals = draft.table(f"{self._label}_totals", source, publish=True, by=[], columns=formulas)
        shown = self._shown([self._summary["stats"]], list(self._outcomes), ())
        files = {"file": {self._name: self._files}}
        about = "What promptfoo reported. A column that no table derives is listed as not verified."
        summary = draft.source(
            f"{self._label}_reported", about, files=files, rows=f"{self._root}.stats", key=["file"], columns=shown
        )
        draft.compare(summary, totals)
        passed, count = (placeholder(totals, name, style=",") for name in ("successes", "tests"))
        draft.sentences.append(f"{prose(self._label)}{': ' * bool(self._label)}{passed} of {count} tests passed.")
        if any(self._metrics):
            has_index = "promptIdx" in identity
            self._add_prompts(
                _Tests(source, at, [(r.get("promptIdx"), r) for r in rows]) if has_index else self._cells()
            )

    def _cells(self) -> _Tests | None:
        """Early results do not name their prompt, but the table beside them has a column for each."""
        body = as_list(dig(self._summary, "table", "body"))
        rows = [pair for line in body for pair in enumerate(as_list(dig(line, "outputs"))) if pair[1]]
        if not rows:
            self._draft.notes.append(
                f"{self._name}: no row names its prompt, so the prompts' metrics are not verified."
            )
            return None
        at, self._tokens = f"{self._root}.table.body[i].outputs[promptIdx]", ()
        columns = self._columns | {"success": column("success", "bool", "row.pass")}
        source = self._draft.source(
            f"{self._label}_cells", files=self._files, rows=at, key=["i", "promptIdx"], count=len(rows), columns=columns
        )
        return _Tests(source, at, rows)

    def _shown(self, entries: list[Any], derived: list[str], elsewhere: tuple[str, ...]) -> Keys:
        def declare(name: str, *keys: str) -> Keys:
            values = [dig(entry, *keys) for entry in entries]
            return {name: reported(name, path("row", *keys), values)} if any(v is not None for v in values) else {}

        columns: Keys = {}
        for key in derived:
            columns |= declare(key, key)
        for key in self._tokens:
            columns |= declare(f"{key}_tokens", "tokenUsage", key)
        names = Names([*columns, "i", "file", "tests", "cost"])
        columns |= leftovers(entries, (), [*derived, *elsewhere, "tokenUsage"], names)
        return columns | leftovers(entries, ("tokenUsage",), self._tokens, names)

    def _add_prompts(self, tests: _Tests | None) -> None:
        if tests is None:
            return
        formulas = {key: self._outcomes[outcome] for key, outcome in _OUTCOMES.items() if outcome in self._outcomes}
        formulas |= {key: f"sum(coalesce({name}, 0))" for key, name in _SUMS.items()}
        asserted = [index for index, row in tests.rows if dig(row, "gradingResult", "componentResults")]
        has_assertions = bool(asserted) and all(_ASSERTIONS.keys() <= each.keys() for each in self._metrics)
        shown = self._shown(self._metrics, list(formulas), tuple(_ASSERTIONS) * has_assertions)
        formulas |= {f"{key}_tokens": f"sum(coalesce({key}_tokens, 0))" for key in self._tokens}
        self._bind("prompts", tests.source, formulas, shown, [index for index, _ in tests.rows])
        if not has_assertions:
            return
        is_cell = "[promptIdx]" in tests.at
        checks = self._draft.source(
            f"{self._label}_checks",
            files=self._files,
            rows=f"{tests.at}.gradingResult.componentResults[j]",
            key=["i", "promptIdx", "j"],
            absent="The test has no assertion, or failed before any ran." if len(asserted) < len(tests.rows) else None,
            columns={"passed": column("passed", "bool", "row.pass")}
            | ({} if is_cell else {"promptIdx": column("promptIdx", "int", f"{tests.at}.promptIdx")}),
        )
        self._bind("assertions", checks, _ASSERTIONS, dict.fromkeys(_ASSERTIONS, "int"), asserted)

    def _bind(self, wish: str, source: str, formulas: Keys, shown: Keys, prompts: list[Any]) -> None:
        draft, wish = self._draft, f"{self._label}_{wish}"
        table = draft.table(wish, source, publish=True, by=["promptIdx"], columns=formulas)
        if not (compared := [name for name in shown if name in formulas]):
            return
        summary = draft.source(
            f"{wish}_reported", files=self._files, rows=self._prompts_at, key=["promptIdx"], columns=shown
        )
        if len(set(map(repr, prompts))) < len(self._metrics):
            when = " and ".join(f"coalesce({name}, 0) == 0" for name in compared)
            unused = rule(when, "The prompt has no such rows, and every number reported for it is 0.")
            summary = draft.table(f"{wish}_compared", summary, exclude={"unused": unused})
        draft.compare(summary, table)
