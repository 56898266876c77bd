"""What is measured. A name is `INPUT/JOB`, and a measurement's programs take turns."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from inputs import bagged, bare, bundled, copied, with_earlier, with_recipe, without
from programs import HERE, Failed, Program, call, command, importing, warm, warm_call
from registries import before_submission
from rows import SHARED

import vac


@dataclass(frozen=True)
class Measurement:
    name: str
    programs: Sequence[Program]
    sizes: Sequence[str] = ("tenth", "full")
    patience: float = 2
    """The seconds after which no further round starts."""
    answering: Sequence[Program] = ()
    """The programs that must give the bundle's answers."""
    by_name_only: bool = False

    @property
    def input(self) -> str:
        return self.name.partition("/")[0]

    def check_answers(self, folder: Path) -> None:
        if not self.answering:
            return
        report = vac.verify(folder / "bundle")
        ours = {row["model"]: (row["accuracy"], row["mean_score"]) for row in report.tables.get("models", [])}
        pinned = {artifact.sha256 for artifact in report.artifacts}
        for program in self.answering:
            answer = json.loads(program.output(folder).read_bytes())
            if "models" in answer:
                theirs = answer["models"]
                pairs = (pair for model in theirs for pair in zip(theirs[model], ours[model], strict=True))
                agrees = theirs.keys() == ours.keys() and all(math.isclose(a, float(str(b))) for a, b in pairs)
            else:
                agrees = answer["digests"] and pinned.issuperset(answer["digests"])
            if not agrees:
                raise Failed(f"`{program.label}` and vac disagree.")


SIZES = {"tenth": 0.1, "full": 1}
VERIFY = command("verify bundle", bundled)
BUNDLE = command("bundle project -o bundle", with_recipe, without("bundle"))
INIT = command("init copy", bare)
DIFF = command("diff earlier bundle", with_earlier)
SINCE = command("verify bundle --since earlier", with_earlier)
SYNC = command("sync copy", copied)
REPORT = command("report bundle -o page.html", bundled)
HINTS = command("bundle project --check", exit_codes=[1])
VERIFY_CALL = call("verify('bundle')", bundled)


def _rival(name: str, pattern: str) -> Program:
    return Program(
        {"sha256": "SHA-256 alone", "duckdb": "DuckDB, unchecked"}[name], [HERE / "rivals.py", name, pattern]
    )


def _compared(name: str, *programs: Program, answering: Sequence[Program] = (), patience: float = 6) -> Measurement:
    return Measurement(name, [*programs, *answering], ["full"], patience, answering)


def _against_baseline(name: str, file: str, patience: float) -> Measurement:
    baseline = Program("baseline.py", [SHARED / "bench/baseline.py", f"project/{file}"])
    rivals = [baseline, *(_rival(rival, f"project/{file}") for rival in ("duckdb", "sha256"))]
    return _compared(f"{name}/targets", BUNDLE, VERIFY, answering=rivals, patience=patience)


def _small(job: str, *programs: Program) -> Measurement:
    return _compared(f"small/{job}", *programs, patience=2)


def _jobs(name: str, **jobs: Sequence[Program]) -> list[Measurement]:
    named_only = name == "large-registry"
    return [Measurement(f"{name}/{job}", programs, by_name_only=named_only) for job, programs in jobs.items()]


def _shape(name: str, **jobs: Sequence[Program]) -> list[Measurement]:
    return _jobs(name, verify=[BUNDLE, VERIFY], **jobs)


def _audit(edits: int) -> Program:
    """Whether an edit survives is no concern here."""
    return command(f"audit bundle --edits {edits}", bundled, exit_codes=[0, 3])


def _archive(suffix: str) -> list[Program]:
    return [command(f"bundle project -o out.{suffix}", without(f"out.{suffix}")), command(f"verify out.{suffix}")]


def _registry(name: str) -> list[Measurement]:
    return _jobs(
        name,
        submit=[command("registry submit spare next --name new", before_submission)],
        list=[command("registry list registry"), warm_call("Registry('registry').entries()")],
        check=[command("registry check registry")],
        site=[command("registry site registry -o site", without("site"))],
    )


_HASH_AND_LOAD = warm(
    "warm SHA-256 and json.loads",
    "[(hashlib.sha256(data := p.read_bytes()).digest(), p.suffix == '.json' and json.loads(data)) for p in paths]",
    imports="import hashlib, json, pathlib; paths = [p for p in pathlib.Path('bundle').rglob('*') if p.is_file()]",
)
_BAGIT = Program("bagit.py --validate", ["-m", "bagit", "--quiet", "--validate", "bag"], [bagged])

MEASUREMENTS = [
    _compared("small/cold", VERIFY, importing("click, pydantic.main, pyarrow.compute")),
    _compared("small/help", command("--help"), importing("click")),
    _compared("small/warm", warm_call("verify('bundle')", bundled), _HASH_AND_LOAD),
    _small("bundle", BUNDLE, warm_call("bundle('project', 'bundle')")),
    _small("json", command("verify bundle --json", bundled)),
    _small("init", INIT),
    _small("explain", command("explain bundle standings", bundled), warm_call("explain('bundle', 'standings')")),
    _small("diff", command("diff bundle bundle", bundled), warm_call("diff('bundle', 'bundle')")),
    _small("sync", SYNC, warm_call("sync('copy')")),
    _small("report", REPORT),
    _small("audit", _audit(100)),
    _against_baseline("narrow", "rows.jsonl", 25),
    *_jobs(
        "narrow",
        library=[VERIFY_CALL],
        init=[INIT, call("init('copy')", bare)],
        explain=[command("explain bundle models", bundled)],
        diff=[DIFF],
        since=[SINCE],
    ),
    *_jobs("misreported", sync=[SYNC], hints=[HINTS]),
    *_jobs("tenfold", verify=[VERIFY]),
    _against_baseline("csv", "rows.csv", 25),
    *_jobs("csv", init=[INIT], audit=[_audit(5)], zip=_archive("zip"), tar=_archive("tar.gz")),
    _against_baseline("wide", "rows.jsonl", 15),
    _against_baseline("irregular", "rows.jsonl", 15),
    *_jobs("irregular", init=[INIT]),
    _compared("heavy/targets", VERIFY, patience=3),
    _compared("attachments/targets", BUNDLE, VERIFY, _BAGIT, patience=15),
    *_jobs("attachments", zip=_archive("zip"), tar=_archive("tar.gz"), sync=[SYNC], report=[REPORT]),
    _compared("gigabyte/targets", BUNDLE, VERIFY, answering=[_rival("sha256", "project/files/*")], patience=10),
    *_shape("parquet", init=[INIT]),
    *_shape("document", init=[INIT]),
    *_shape(
        "groups",
        library=[VERIFY_CALL],
        json=[command("verify bundle --json", bundled)],
        all=[command("verify bundle --all", bundled)],
        explain=[command("explain bundle t", bundled)],
        diff=[DIFF, call("diff('earlier', 'bundle')")],
        report=[REPORT],
    ),
    *_shape(
        "excluded",
        explain=[command("explain bundle t", bundled), command("explain bundle t --json")],
        library=[call("explain('bundle', 't')", bundled)],
        report=[REPORT],
    ),
    *_shape("ratios"),
    *_shape("conditions"),
    *_shape("times", report=[REPORT]),
    *_shape("lookup"),
    *_shape("surface", report=[REPORT], audit=[_audit(5)]),
    *_jobs("stale", sync=[SYNC, call("sync('copy')", copied)], hints=[HINTS]),
    *_shape("files", init=[INIT], explain=[command("explain bundle t", bundled)]),
    *_shape("inspect", init=[INIT]),
    *_shape("lm-eval", init=[INIT], report=[REPORT]),
    *_shape("junit", init=[INIT]),
    *_jobs("older-rows", verify=[command("verify project")]),
    *_jobs("older-fleet", verify=[command("verify project")]),
    *_registry("registry"),
    *_registry("large-registry"),
]
