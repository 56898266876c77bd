"""lm-evaluation-harness: the numbers in a results file, bound to the samples of the same run."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from vac.importers.draft import Draft, Keys, rule
from vac.importers.folder import Folder
from vac.importers.lm_eval_logs import Measure, SampleFiles, Task, numbers_of, read_task
from vac.importers.lm_eval_tasks import RESERVED, TaskTable, add_task_table
from vac.importers.logged import as_list, as_map, column, dig, is_finite, is_number, reported, unbound
from vac.importers.spelling import Names, glob, path, placeholder, prose

_OVER_DOCUMENTS, _OVER_TASKS = "sum(n * {0}) / sum(n)", "mean({0})"
_POOLED_ERROR = "sqrt(sum((n - 1) * n * {0} * {0}) / (sum(n) - count()) / sum(n))"
_ERROR_OVER_TASKS = "sqrt(sum({0} * {0})) / count()"


def recognises(document: Any) -> bool:
    return isinstance(dig(document, "results"), dict) and {"versions", "config"} <= document.keys()


def add(folder: Folder, paths: list[str], draft: Draft) -> None:
    files = SampleFiles(folder.paths)
    for results in paths:
        run = _Run(folder, draft, results, alone=len(paths) == 1)
        run.read(files)
        if run.tasks:
            run.add()


class _Headline(NamedTuple):
    table: TaskTable
    row: list[str]
    measure: Measure | None


class _Run:
    def __init__(self, folder: Folder, draft: Draft, results: str, *, alone: bool) -> None:
        self._folder, self._draft, self._path, self._alone = folder, draft, results, alone
        self._log = folder.document(results)
        self._numbers = {name: found for name, entry in self._log["results"].items() if (found := numbers_of(entry))}
        self._subtasks = {
            name: [str(member) for member in members]
            for name, members in as_map(self._log.get("group_subtasks")).items()
            if as_list(members) and members != [name]
        }
        self._model = str(self._log.get("model_name") or dig(self._log, "config", "model") or "model")
        self.tasks: dict[str, Task] = {}
        self._tables: list[TaskTable] = []
        self._declared: set[tuple[str, str]] = set()
        self._first_summary: Keys | None = None
        self._headlines: dict[str, _Headline] = {}

    def read(self, files: SampleFiles) -> None:
        groups, lacking = {*self._subtasks, *as_map(self._log.get("groups"))}, []
        for name in self._numbers:
            if samples := files.find(self._path, dig(self._log, "config", "model_args"), name):
                self.tasks[name] = read_task(self._folder, self._log, name, samples)
            elif name not in groups:
                lacking.append(name)
        if not self.tasks:
            self._draft.notes.append(f"{self._path} is left out: it has no samples. Run lm-eval with --log_samples.")
        elif lacking:
            self._draft.notes.append(f"{self._path}: no samples file, so not verified: {', '.join(lacking)}.")

    def add(self) -> None:
        self._draft.found.append(f"lm-evaluation-harness: {self._path}, with samples of {len(self.tasks):,} task(s)")
        alike: dict[tuple[Any, ...], list[Task]] = defaultdict(list)
        for task in self.tasks.values():
            gappy = dict.fromkeys(m.metric for m in task.measures if task.has_gaps(m.metric))
            parts = [[m for m in task.measures if m.metric == metric] for metric in gappy]
            whole = [m for m in task.measures if m.metric not in gappy]
            for part in [whole, *parts] if whole or not parts else parts:
                alike[tuple(part), task.layout, tuple(task.filters), bool(task.evaluated), *task.reported].append(task)
        for (measures, *_), tasks in alike.items():
            wish = self._wish(tasks[0].name if len(tasks) == 1 else "tasks")
            table = add_task_table(self._folder, self._draft, wish, tasks, list(measures), publish=True)
            self._tables.append(table)
            self._bind_tasks(table, wish)
        for group in self._subtasks:
            if group in self._numbers and group not in self.tasks:
                self._add_group(group)
        self._list_the_rest()
        self._draft.sentences += self._sentences()

    def _wish(self, name: str) -> str:
        return name if self._alone else f"{self._model[-30:]}_{name}"

    def _bind_tasks(self, table: TaskTable, wish: str) -> None:
        first, members = table.tasks[0], [task.name for task in table.tasks]
        for name in members:
            self._headlines.setdefault(name, _Headline(table, [name], next(iter(table.columns), None)))
        if not (first.evaluated or any(measure.is_compared for measure in table.columns)):
            return
        size = (
            path('doc["n-samples"]', *members, "effective") if len(members) == 1 else 'doc["n-samples"][task].effective'
        )
        columns = {"n": column("n", "int?", size)} if first.evaluated else {}
        elsewhere = {key for m in first.measures if m not in table.columns for key in _compared_keys(m)}
        self._bind(wish, table, "results", members, columns, [key for key in first.reported if key not in elsewhere])

    def _bind(
        self, wish: str, table: TaskTable, section: str, members: list[str], columns: Keys, others: list[str]
    ) -> None:
        """Compare the members' entries in one section of the file with the table. `others` are only declared."""
        draft, entries, is_one = self._draft, self._log[section], len(members) == 1
        read = [as_map(entries[members[0]])] if is_one else list(map(as_map, entries.values()))
        names = Names([*RESERVED, *(name + suffix for name in table.columns.values() for suffix in ("", "_stderr"))])
        compared: dict[str, str] = {}
        averages = {}
        for measure, name in table.columns.items():
            if len(measure.filters) > 1:
                parts = {names.new(key): key for key in measure.reported_as()}
                averages[name], compared = f"({' + '.join(parts)}) / {len(parts)}", compared | parts
            elif measure.is_compared:
                compared |= dict(zip((name, f"{name}_stderr"), _compared_keys(measure), strict=False))
        rest = {names.new(key): key for key in others if key not in compared.values()}
        for name, key in (compared | rest).items():
            declare = reported if name in compared else unbound
            columns[name] = declare(name, path("row", key), [entry.get(key) for entry in read])
            self._declared.update((member, key) for member in members)
        spreads = {n: [dig(entries, each, key) for each in members] for n, key in compared.items() if "_stderr," in key}
        summary = draft.summary(
            f"{wish}_reported",
            "What the harness reported. A column that no table derives is listed as not verified." if rest else "",
            spreads,
            files={"task": {members[0]: glob(self._path)}} if is_one else glob(self._path),
            rows=path("doc", section, *members) if is_one else f"doc.{section}[task]",
            key=["task"],
            columns=columns,
        )
        self._first_summary = self._first_summary or columns
        exclude = (
            {} if len(read) == len(members) else _only(members, list(entries), "It is compared with another table.")
        )
        if exclude or averages:
            summary = draft.table(f"{wish}_compared", summary, exclude=exclude, columns=averages)
        draft.compare(summary, table.name)

    def _leaves(self, group: str) -> list[str]:
        found, waiting = {group: None}, [group]
        for name in waiting:
            new = [member for member in self._subtasks.get(name, []) if member not in found]
            found |= dict.fromkeys(new)
            waiting += new
        return [name for name in found if name not in self._subtasks]

    def _add_group(self, group: str) -> None:
        leaves, numbers = self._leaves(group), self._numbers[group]
        # Up to 0.4.2 the error of a group of groups was pooled twice, in a way that is not derived here.
        is_pooled_twice = "n-samples" not in self._log and set(leaves) != set(self._subtasks[group])
        parts: dict[tuple[str, ...], list[Measure]] = defaultdict(list)
        for measure in dict.fromkeys(
            _bare(m) for leaf in leaves if leaf in self.tasks for m in self.tasks[leaf].measures
        ):
            members = [leaf for leaf in leaves if measure.reported_as()[0] in self._numbers.get(leaf, {})]
            own = [
                m for name in members if name in self.tasks for m in self.tasks[name].measures if _bare(m) == measure
            ]
            layouts = {self.tasks[name].layout for name in members if name in self.tasks}
            is_whole = len(own) == len(members) and len(layouts) == 1 and measure.is_compared
            if is_whole and set(measure.reported_as()) <= numbers.keys():
                has_stderr = all(m.has_stderr for m in own) and is_number(
                    numbers.get(measure.reported_as("_stderr")[0])
                )
                parts[tuple(members)].append(measure._replace(has_stderr=has_stderr and not is_pooled_twice))
        for part, measures in parts.items():
            tasks = [self.tasks[name] for name in part]
            gappy = [m for m in measures if any(task.has_gaps(m.metric) for task in tasks)]
            for together in filter(None, [[m for m in measures if m not in gappy], *([m] for m in gappy)]):
                self._add_group_table(group, tasks, together, has_all=len(part) == len(leaves))

    def _add_group_table(self, group: str, tasks: list[Task], measures: list[Measure], *, has_all: bool) -> None:
        wish, members = self._wish(group), [task.name for task in tasks]
        covering = (
            table
            for table in self._tables
            if set(map(_bare, measures)) <= set(map(_bare, table.columns))
            and set(members) <= {task.name for task in table.tasks}
        )
        origin = next(covering, None) or add_task_table(
            self._folder, self._draft, f"{wish}_tasks", tasks, measures, publish=False
        )
        names = {_bare(measure): name for measure, name in origin.columns.items()}
        columns = {measure: names[_bare(measure)] for measure in measures}
        formulas = {"n": "sum(n)"} | ({"scored": "sum(scored)"} if origin.has_gaps else {})
        for measure, name in columns.items():
            formulas[name] = _average(self._numbers[group], tasks, measure).format(name)
            if measure.has_stderr:
                formulas[f"{name}_stderr"] = _error(self._numbers[group], tasks, measure).format(f"{name}_stderr")
        exclude = _only(members, [task.name for task in origin.tasks], "The task is not in this group.")
        about = "The file does not say whether a group weights its tasks by size. This follows its numbers."
        name = self._draft.table(wish, origin.name, about, publish=True, exclude=exclude, by=[], columns=formulas)
        table = TaskTable(name, tasks, columns, origin.has_gaps)
        self._headlines.setdefault(group, _Headline(table, [], measures[0]))
        for section in ("results", "groups"):
            if entry := as_map(dig(self._log, section, group)):
                size: Keys = {"n": column("n", "int", "row.sample_len")} if has_all and "sample_len" in entry else {}
                self._bind(wish if section == "results" else f"{wish}_again", table, section, [group], size, [])

    def _list_the_rest(self) -> None:
        if self._first_summary is None:
            self._draft.attachments.append(glob(self._path))
            self._draft.notes.append(f"{self._path} has no number that the samples can give. It is only attached.")
            return
        names = Names([*RESERVED, *self._first_summary, *(n for t in self._tables for n in t.columns.values())])
        for owner, numbers in self._numbers.items():
            for key, value in numbers.items():
                if (owner, key) not in self._declared:
                    name = names.new(f"{owner}_{key}")
                    self._first_summary[name] = unbound(name, path("doc", "results", owner, key), [value])

    def _sentences(self) -> Iterator[str]:
        covered = {member for group in self._headlines for member in self._subtasks.get(group, [])}
        for name in sorted(self._headlines.keys() - covered or self._headlines, key=lambda n: (n in self.tasks, n))[:7]:
            table, row, measure = self._headlines[name]
            tasks = [self.tasks[name]] if row else table.tasks
            size = placeholder(table.name, "n", row, ",")
            if (full := sum(task.full_size for task in tasks)) > sum(task.size for task in tasks):
                size += f" of {{{self._draft.pin(self._wish(f'{name}_documents'), full)}:,}}"
            size = f"{placeholder(table.name, 'scored', row, ',')} scored of {size}" if table.has_gaps else size
            size += " documents"
            if dig(self._log, "config", "limit") and not tasks[0].available:
                size += " of a limited run"
            subject = prose(name if self._alone else f"{self._model} on {name}")
            if measure is None:
                yield f"{subject} has {size}."
            else:
                which = "" if measure.filters == ("none",) else f" ({' averaged with '.join(measure.filters)})"
                score = placeholder(table.name, table.columns[measure], row, ".4f")
                yield f"{subject}: {prose(measure.metric + which)} is {score} over {size}."


def _bare(measure: Measure) -> Measure:
    return measure._replace(has_stderr=False)


def _compared_keys(measure: Measure) -> list[str]:
    return [*measure.reported_as(), *measure.reported_as("_stderr") * measure.has_stderr] if measure.is_compared else []


def _only(members: list[str], everyone: list[str], reason: str) -> Keys:
    others = sorted(set(everyone) - set(members))
    when = f"task in {others!r}" if len(others) < len(members) else f"task not in {members!r}"
    return {"elsewhere": rule(when, reason)} if others else {}


def _total(numbers: dict[str, Any], keys: list[str]) -> float:
    return sum(float(numbers[key]) if is_finite(numbers[key]) else math.nan for key in keys)


def _average(group: dict[str, Any], tasks: list[Task], measure: Measure) -> str:
    """Judged from the summary alone, so no row can sway it. A number that fits neither is still compared."""
    values, shown = (
        [_total(task.reported, measure.reported_as()) for task in tasks],
        _total(group, measure.reported_as()),
    )
    weighted = sum(value * task.size for value, task in zip(values, tasks, strict=True))
    is_weighted = math.isclose(weighted, shown * sum(task.size for task in tasks))
    return _OVER_TASKS if math.isclose(sum(values), shown * len(values)) and not is_weighted else _OVER_DOCUMENTS


def _error(group: dict[str, Any], tasks: list[Task], measure: Measure) -> str:
    """Older versions pool the error of an unweighted mean too."""
    keys = measure.reported_as("_stderr")
    over_tasks = math.hypot(*(_total(task.reported, keys) for task in tasks)) / len(tasks)
    is_unweighted = len({task.size for task in tasks}) > 1 and math.isclose(over_tasks, _total(group, keys))
    return _ERROR_OVER_TASKS if is_unweighted else _POOLED_ERROR
