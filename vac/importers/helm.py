"""HELM: each run's stats.json, bound to its per_instance_stats.json."""

import posixpath
from collections import defaultdict
from typing import Any, NamedTuple

from vac.importers.draft import Draft, Keys, rule
from vac.importers.folder import Folder
from vac.importers.logged import as_list, as_map, column, dig
from vac.importers.spelling import Names, path, placeholder, prose
from vac_verifier.values import plain

ROWS, SUMMARY = "per_instance_stats.json", "stats.json"
_RATIOS = {
    "num_instances": "count_distinct(instance)",
    "perplexity": "exp(-sum(total if name == 'logprob' else 0) / sum(total if name == 'num_perplexity_tokens' else 0))",
    "logprob_per_byte": "sum(total if name == 'logprob' else 0) / sum(total if name == 'num_bytes' else 0)",
    "bits_per_byte": "-sum(total if name == 'logprob' else 0) / sum(total if name == 'num_bytes' else 0) / ln(2)",
}
_OVER_TRIALS = ("min", "max", "variance", "stddev", "sum_squared")
_HEADLINES = {"exact_match": 0, "quasi_exact_match": 1, "f1_score": 2, "rouge_2": 3, "bleu_4": 4}
_TYPES = {bool: "bool?", int: "number?", float: "number?", str: "text?"}


class _Stat(NamedTuple):
    run: str
    split: str
    name: str


def add(folder: Folder, paths: list[str], draft: Draft) -> None:
    everything, parents = set(folder.paths), []
    for parent in map(posixpath.dirname, paths):
        if posixpath.join(parent, SUMMARY) in everything:
            parents.append(parent)
        else:
            draft.notes.append(f"{posixpath.join(parent, ROWS)} is left out: there is no {SUMMARY} beside it.")
    names = [posixpath.basename(parent) or "run" for parent in parents]
    labels = names if len(set(names)) == len(names) else [parent or "." for parent in parents]
    importer = _Importer(folder, draft)
    for run, parent in zip(labels, parents, strict=True):
        importer.read(run, parent)
    if importer.runs:
        importer.add()


class _Importer:
    def __init__(self, folder: Folder, draft: Draft) -> None:
        self._folder, self._draft = folder, draft
        self.runs: dict[str, str] = {}
        self._rows, self._has_gaps, self._has_repeats = 0, False, False
        self._parts: dict[tuple[str, ...], str] = {("name",): "text", ("split",): "text?"}
        """The parts of a statistic's name that occur, with their types."""
        self._measured: dict[_Stat, None] = {}
        self._shown: dict[str, set[_Stat]] = defaultdict(set)
        self._headlines: dict[str, Any] = {}
        self._columns: dict[tuple[str, ...], str] = {}

    def read(self, run: str, parent: str) -> None:
        entries = as_list(self._folder.document(posixpath.join(parent, ROWS)))
        stats = [as_map(stat) for entry in entries for stat in as_list(dig(entry, "stats"))]
        if not stats:
            self._draft.notes.append(f"{posixpath.join(parent, ROWS)} is left out: it holds no statistics.")
            return
        self.runs[run], self._rows = parent, self._rows + len(stats)
        self._has_gaps |= not all(dig(entry, "stats") for entry in entries)
        own = {self._see(run, stat): None for stat in stats}
        self._measured |= own
        shown = list(map(as_map, as_list(self._folder.document(posixpath.join(parent, SUMMARY)))))
        self._has_repeats |= len({repr(stat.get("name")) for stat in shown}) < len(shown)
        plain_ones = {}
        for stat in shown:
            seen, perturbation = self._see(run, stat), dig(stat, "name", "perturbation")
            is_derived = dig(perturbation, "computed_on") in ("worst", "original")
            self._shown[str(perturbation.get("name")) if is_derived else ""].add(seen)
            if not perturbation and stat.get("count") and seen in own:
                plain_ones[seen] = stat["name"]
        if plain_ones:
            best = min(reversed(plain_ones), key=lambda s: (_HEADLINES.get(s.name, len(_HEADLINES)), s.split != "test"))
            self._headlines[run] = plain_ones[best]

    def _see(self, run: str, stat: dict[str, Any]) -> _Stat:
        name = as_map(stat.get("name"))
        if "sub_split" in name:
            self._parts[("sub_split",)] = "text?"
        for key, value in as_map(name.get("perturbation")).items():
            if type(value) in _TYPES:
                self._parts["perturbation", key] = _TYPES[type(value)]
        return _Stat(run, str(name.get("split") or ""), str(name.get("name")))

    def _files(self, name: str) -> Any:
        return self._folder.labelled("run", {run: posixpath.join(parent, name) for run, parent in self.runs.items()})

    def add(self) -> None:
        draft, names = self._draft, Names()
        draft.found.append(f"HELM: {len(self.runs):,} run(s), with {self._rows:,} per-instance statistics")
        self._columns = {part: names.new("_".join(part)) for part in sorted(self._parts, key=len)}
        parts = {name: column(name, self._parts[part], path("row.name", *part)) for part, name in self._columns.items()}
        identity = ["run", *parts]
        rows = draft.source(
            "instance_stats",
            "HELM merges the statistics of one name that an instance has, so the position `j` is part of the key.",
            files=self._files(ROWS),
            rows="doc[i].stats[j]",
            key=[] if self._has_repeats else [*identity, "instance", "trial", "j"],
            count=self._rows,
            absent="HELM recorded no statistic for the instance." if self._has_gaps else None,
            columns={
                "instance": column("instance", "text", "doc[i].instance_id"),
                "trial": column("trial", "int", "doc[i].train_trial_index"),
                **parts,
                "weight": column("weight", "int", "row.count"),
                "total": column("total", "number", "row.sum"),
                "value": column("value", "number?", "row.mean"),
                "lowest": column("lowest", "number?", "row.min"),
            },
        )
        ratios = [
            name for name in _RATIOS if any(stat.name == name for stat in self._shown[""] - self._measured.keys())
        ]
        kinds = [
            kind for kind in ("robustness", "fairness") if self._shown[kind] and ("perturbation", kind) in self._parts
        ]
        means = self._add_means(rows, parts, ratios, kinds)
        if ratios or kinds:
            shown = self._summary("reported_means", parts, {"mean": "number?"})
            self._add_ratios(rows, shown, [name for name in identity if name != "name"], ratios)
            for kind in kinds:
                self._add_worst(rows, shown, kind)
        for run, name in self._headlines.items():
            key = [run, *(plain(dig(name, *part)) for part in self._columns)]
            score, size = placeholder(means, "mean", key, ".4f"), placeholder(means, "instances", key, ",")
            split = prose(str(name.get("split") or ""))
            draft.sentences.append(
                f"{prose(run)}: {prose(str(name.get('name')))} is {score} over {size} {split} instances."
            )
        if not self._headlines:
            draft.sentences.append("The tables give the mean of each statistic.")

    def _summary(self, wish: str, parts: Keys, columns: Keys, about: str = "") -> str:
        key = ["run", *parts, "i"]
        return self._draft.source(
            wish, about, files=self._files(SUMMARY), rows="doc[i]", key=key, columns=parts | columns
        )

    def _unreported(self, kind: str, reason: str) -> Keys:
        """A rule for the statistics that instances have and stats.json lacks."""
        lacking: dict[tuple[str, str], list[str]] = defaultdict(list)
        for stat in self._measured:
            if stat not in self._shown[kind]:
                lacking[stat.run, stat.split].append(stat.name)
        alike: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
        for (run, split), names in lacking.items():
            alike[split, tuple(sorted(names))].append(run)
        return {
            f"unreported_{number}": rule(
                f"run in {runs!r} and coalesce(split, '') == {split!r} and name in {list(names)!r}", reason
            )
            for number, ((split, names), runs) in enumerate(alike.items(), 1)
        }

    def _add_means(self, rows: str, parts: Keys, ratios: list[str], kinds: list[str]) -> str:
        draft, identity = self._draft, ["run", *parts]
        trials = draft.table(
            "trials",
            rows,
            "A statistic is averaged over the instances of each trial, and then over the trials.",
            exclude={"unmeasured": rule("weight == 0", "HELM recorded no value for the instance.")},
            by=[*identity, "trial"],
            columns={
                "n": "count_distinct(instance)",
                "value": "sum(value * weight) / sum(weight)",
                "from_sums": "sum(total) / sum(weight)",
            },
        )
        means = draft.table(
            "stats",
            trials,
            exclude={"unmeasured": rule("value is None", "No instance of the trial has a value.")},
            by=identity,
            columns={
                "instances": "coalesce(max(n), 0)",
                "count": "count()",
                "mean": "mean(value)",
                "sum": "coalesce(sum(from_sums), 0)",
            },
        )
        if unreported := self._unreported("", "stats.json lacks it, as it does when one instance has NaN."):
            means = draft.table("stats_reported", means, exclude=unreported)
            draft.notes.append(f"HELM: some statistics of instances are not in {SUMMARY}. `{means}` excludes them.")
        draft.published.append(means)
        columns = {"count": "int", "mean": "number?", "sum": "number"} | dict.fromkeys(_OVER_TRIALS, "present")
        summary = self._summary("reported", parts, columns, "The spread over trials is listed as not verified.")
        exclude = {"ratio": rule(f"name in {ratios!r}", "It is compared with `ratios`.")} if ratios else {}
        exclude |= {kind: rule(_is_worst(kind), f"It is compared with `{kind}`.") for kind in kinds}
        summary = draft.table("stats_compared", summary, exclude=exclude) if exclude else summary
        partial = "HELM computes it from something other than the per-instance statistics of its name."
        draft.compare(summary, means, partial=partial)
        return means

    def _add_ratios(self, rows: str, shown: str, context: list[str], names: list[str]) -> None:
        if not names:
            return
        draft = self._draft
        trials = draft.table(
            "ratio_trials", rows, by=[*context, "trial"], columns={name: _RATIOS[name] for name in names}
        )
        formulas = {name: f"sum(coalesce({name}, 0)) / count({name} is not None)" for name in names}
        table = draft.table("ratios", trials, publish=True, by=context, columns=formulas)
        formulas = {name: f"sum(mean if name == {name!r} else 0) / count(name == {name!r})" for name in names}
        summary = draft.table(
            "ratios_reported", shown, "One column for each of these entries.", by=context, columns=formulas
        )
        if "perturbation_computed_on" in context:
            when = "coalesce(perturbation_computed_on, '') in ['worst', 'original'] and " + " and ".join(
                f"{n} is None" for n in names
            )
            summary = draft.table(
                "ratios_compared", summary, exclude={"none": rule(when, "No ratio is reported here.")}
            )
        draft.compare(summary, table, partial="No instance has a statistic here.")

    def _add_worst(self, rows: str, shown: str, kind: str) -> None:
        draft, stat = self._draft, ["run", *(name for part, name in self._columns.items() if len(part) == 1)]
        unmeasured = {"unmeasured": rule("lowest is None", "There is no value.")}
        other = rule(f"not coalesce(perturbation_{kind}, True)", f"The perturbation is not one of {kind}.")
        table = draft.table(
            f"{kind}_instances",
            rows,
            f"For {kind}, an instance scores the worst of itself and its perturbations of that kind.",
            exclude=unmeasured | {"other_kind": other},
            by=[*stat, "trial", "instance"],
            columns={"lowest": "min(lowest)"},
        )
        table = draft.table(
            f"{kind}_trials", table, exclude=unmeasured, by=[*stat, "trial"], columns={"lowest": "mean(lowest)"}
        )
        table = draft.table(f"{kind}_means", table, exclude=unmeasured, by=stat, columns={"mean": "mean(lowest)"})
        table = draft.table(kind, table, exclude=self._unreported(kind, f"HELM reports no {kind} for it."))
        summary = draft.table(
            f"{kind}_reported", shown, exclude={"other": rule(f"not ({_is_worst(kind)})", f"It is not {kind}.")}
        )
        draft.compare(summary, table, partial="No instance has this statistic.")


def _is_worst(kind: str) -> str:
    return f"coalesce(perturbation_name, '') == {kind!r} and coalesce(perturbation_computed_on, '') == 'worst'"
