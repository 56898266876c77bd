"""JUnit XML: the counts on each suite, bound to the test cases under it."""

from typing import Any, NamedTuple

from vac.importers.draft import Draft, Keys, rule
from vac.importers.folder import Folder, short_names
from vac.importers.logged import as_list, column, dig, numeral
from vac.importers.spelling import Names, path, placeholder

_COUNTS = {
    "tests": "count()",
    "passed": "count(not (failure or error or skip))",
    "failures": "count(failure)",
    "errors": "count(error)",
    "skipped": "count(skip)",
}
_STATED = ("tests", "failures", "errors", "skipped")
_LABELS = ("name", "id", "hostname", "package", "timestamp", "version", "file", "line", "#text")


class _Suite(NamedTuple):
    attributes: dict[str, str]
    cases: list[tuple[Any, Any]]
    suites: list["_Suite"]
    has_disabled: bool


def recognises(document: Any) -> bool:
    return bool(as_list(dig(document, "testcase")) or as_list(dig(document, "testsuite"))) or (
        dig(document, "tests") is not None and dig(document, "failures") is not None
    )


def _suite(element: dict[str, Any]) -> _Suite:
    return _Suite(
        {name: text for name, text in element.items() if isinstance(text, str)},
        [(dig(case, "classname"), dig(case, "name")) for case in as_list(element.get("testcase"))],
        list(map(_suite, as_list(element.get("testsuite")))),
        any(dig(case, "status") == "notrun" for case in as_list(element.get("testcase"))),
    )


def _cases_under(suites: list[_Suite]) -> int:
    return sum(len(suite.cases) + _cases_under(suite.suites) for suite in suites)


def add(folder: Folder, paths: list[str], draft: Draft) -> None:
    roots = [_suite(folder.document(name)) for name in paths]
    if not (cases := _cases_under(roots)):
        draft.notes.append(f"{paths[0]} is left out: no JUnit file here has a test case.")
        return
    draft.found.append(f"JUnit XML: {paths[0] if len(paths) == 1 else f'{len(paths):,} files'}, with {cases:,} test(s)")
    reports = _Level(draft, folder.labelled("file", short_names(paths)), roots, 0).add()
    sums = {name: f"sum({name})" for name in _COUNTS}
    totals = draft.table("totals", reports, publish=True, by=[], columns=sums)
    draft.published += [reports] * (len(paths) > 1)
    sentence = "Of {} tests, {} passed, {} failed, {} had an error and {} were skipped."
    draft.sentences.append(sentence.format(*(placeholder(totals, name, style=",") for name in _COUNTS)))


class _Level:
    """The elements at one depth: the files' roots, the suites in those, and so on."""

    def __init__(self, draft: Draft, files: Any, suites: list[_Suite], depth: int, *, has_gaps: bool = False) -> None:
        self._draft, self._files, self._suites, self._depth, self._has_gaps = draft, files, suites, depth, has_gaps
        self._key = ["file", *("suite" if level == 1 else f"suite_{level}" for level in range(1, depth + 1))]
        self._at = "doc" + "".join(f".testsuite[{name}]" for name in self._key[1:])
        self._wish = "reports" if depth == 0 else "suites" if depth == 1 else f"suites_at_depth_{depth}"

    def add(self) -> str:
        """Gives a table with the counts of all the cases under each element."""
        suites, parts = self._suites, {}
        if any(suite.cases for suite in suites):
            cases, formulas = self._add_cases(), _COUNTS
            if any(suite.has_disabled for suite in suites):
                disabled = {"not_run": rule("coalesce(status, '') == 'notrun'", "The test is disabled.")}
                cases = self._draft.table("cases_run", cases, exclude=disabled)
                formulas = _COUNTS | {"tests": "observed()", "skipped": "observed(count(skip))"}
            parts["testcase"] = cases, formulas
        inner = [child for suite in suites for child in suite.suites]
        if _cases_under(inner):
            has_gaps = self._has_gaps or not all(suite.suites for suite in suites)
            below = _Level(self._draft, self._files, inner, self._depth + 1, has_gaps=has_gaps).add()
            parts["testsuite"] = below, {name: f"sum({name})" for name in _COUNTS}
        if len(parts) == 1 and all(suite.cases if "testcase" in parts else suite.suites for suite in suites):
            ((origin, formulas),) = parts.values()
            table = self._draft.table(self._wish, origin, by=self._key, columns=formulas)
        else:
            table = self._add_up(parts)
        self._bind(table)
        return table

    def _source(self, wish: str, columns: Keys, about: str = "") -> str:
        absent = "The element holds no suite at this depth." if self._has_gaps else None
        rows = self._at if self._depth else None
        return self._draft.source(
            wish, about, files=self._files, rows=rows, key=self._key, absent=absent, columns=columns
        )

    def _add_cases(self) -> str:
        is_named = all(len(set(suite.cases)) == len(suite.cases) for suite in self._suites)
        has_gaps = self._has_gaps or not all(suite.cases for suite in self._suites)
        names = {"classname": "text?", "name": "text?"} if is_named else {}
        return self._draft.source(
            "cases",
            "" if is_named else "Names repeat within a suite, so the cases have no key.",
            files=self._files,
            rows=f"{self._at}.testcase[i]",
            key=[*self._key, *names] if is_named else [],
            count=sum(len(suite.cases) for suite in self._suites),
            absent="The element holds no test case of its own at this depth." if has_gaps else None,
            trim=False if is_named else None,
            columns=names
            | ({"status": "text?"} if any(suite.has_disabled for suite in self._suites) else {})
            | {"failure": "present", "error": "present", "skip": column("skip", "present", "row.skipped")},
        )

    def _add_up(self, parts: dict[str, tuple[str, Keys]]) -> str:
        """A lookup must find a row, so an element that has none is marked first, and counted with `observed`."""
        draft, key = self._draft, self._key
        about = "These elements differ in what they hold, so each kind of child is counted on its own, and added."
        table = self._source(f"{self._wish}_holding", dict.fromkeys(parts, "present"), about)
        for place, (tag, (origin, formulas)) in enumerate(parts.items()):
            columns = {f"more_{name}": formula for name, formula in formulas.items()}
            counts = draft.table(f"{self._wish}_by_{tag}", origin, by=key, columns=columns)
            none = {f"no_{tag}": rule(f"not {tag}", f"The element has no {tag} of its own to add.")}
            marked = draft.table(f"{self._wish}_with_{tag}", table, exclude=none)
            sums = {name: f"observed(sum({f'{name} + ' * place}coalesce(more_{name}, 0)))" for name in _COUNTS}
            sums |= {later: f"observed(count({later})) > 0" for later in list(parts)[place + 1 :]}
            wish = self._wish if place == len(parts) - 1 else f"{self._wish}_so_far"
            table = draft.table(wish, marked, lookup={"from": counts, "on": key}, by=key, columns=sums)
        return table

    def _bind(self, table: str) -> None:
        def has(name: str) -> list[bool]:
            return [bool(suite.attributes.get(name, "").strip()) for suite in self._suites]

        always = [name for name in _STATED if all(has(name))]
        sometimes = [name for name in _STATED if any(has(name)) and name not in always]
        if not (always or sometimes):
            return
        columns: Keys = dict.fromkeys(always, "int")
        columns |= {f"stated_{name}": column("", "int?", f"row.{name}") for name in sometimes}
        names = Names([*self._key, *_COUNTS, *columns])
        numeric = (
            n
            for suite in self._suites
            for n, text in suite.attributes.items()
            if n == "time" or numeral(text) is not None
        )
        for attribute in dict.fromkeys(numeric):
            if attribute not in (*_STATED, *_LABELS):
                name = names.new(attribute)
                columns[name] = column(name, "present", path("row", attribute))
        about = "The stated counts. A suite's time is more than its cases' times, so it is listed as not verified."
        summary = self._source(f"{self._wish}_reported", columns, about)
        if sometimes:
            stating = self._source(
                f"{self._wish}_stating", {f"has_{n}": column("", "present", f"row.{n}") for n in sometimes}
            )
            formulas = {f"stated_{name}": f"{name} if has_{name} else None" for name in sometimes}
            about = "A count that an element leaves out is compared with nothing."
            lookup = {"from": stating, "on": self._key}
            table = self._draft.table(f"{self._wish}_where_stated", table, about, lookup=lookup, columns=formulas)
        self._draft.compare(summary, table)
