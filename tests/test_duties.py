"""The duties of a verifier that are no refusal. spec/evidence.toml gives the obligation of each test."""

import subprocess
import sys

import pytest

import vac
from refusals.assumptions import RECORDED_BOARD, recorded
from refusals.case import BOARD, NOW, both, pin, put, runs
from refusals.signatures import OWNER, signed
from refusals.surfaces import PAGE, ROWS, SUMMARY
from support import codes, run_vac
from vectors.awkward import AWKWARD, shown

TWO_TABLES = ROWS.but(
    '["board"]', '["board", "sizes"]', add='[tables.sizes]\nfrom = "models"\nby = []\ncolumns.total = "sum(size)"\n'
)


def not_run(report):
    return [note.partition(": ")[2] for note in report.not_verified if note.startswith("Not run")]


@pytest.mark.parametrize(
    "flaw", [put("method.publish", ["none"]), pin("runs.jsonl", "{"), pin("runs.jsonl", runs(1, t=1))]
)
def test_a_step_that_does_not_run_is_never_a_pass(flaw, tmp_path):
    bundle = TWO_TABLES.bundle(tmp_path)
    honest = vac.verify(bundle)
    assert (honest.verdict, not_run(honest)) == ("verified", [])
    flaw(bundle)
    report = vac.verify(bundle)
    assert (report.verdict, bool(not_run(report))) == ("refused", True)


def test_every_step_with_sound_input_runs_after_a_refusal(tmp_path):
    bundle = TWO_TABLES.bundle(tmp_path)
    both(pin("runs.jsonl", "{"), put("results.tables.sizes.0.total", 1), put("claim.title", "No. 1"))(bundle)
    (bundle / "stray").touch()
    report = vac.verify(bundle, method="sha256:other")
    assert codes(report) == {"unlisted-file", "unbound-number", "row-invalid", "result-mismatch", "method-changed"}
    assert report.tables == {"sizes": [{"total": 77}]}
    assert not_run(report) == ["table `board`.", "surfaces[0].", "the search for pinned files that nothing reads."]


def test_an_unreadable_manifest_or_a_limit_ends_the_run(tmp_path):
    bundle = TWO_TABLES.bundle(tmp_path)
    pin("a.md", "| a | 99.0% |")(bundle)
    report = vac.verify(bundle, budget=vac.Budget(rows=3))
    assert (codes(report), not_run(report)) == ({"limit-exceeded"}, ["every later step."])
    (bundle / "vac.json").write_text("{")
    report = vac.verify(bundle)
    assert (codes(report), not_run(report)) == ({"manifest-invalid"}, ["every later step."])


@pytest.mark.parametrize("flattering_first", [True, False])
def test_a_file_that_changes_while_it_is_verified_cannot_pass_with_other_rows(flattering_first, tmp_path):
    """The manifest pins the true rows, and has the results of flattering ones. Each is there for one reading."""
    true, flattering = BOARD.files["runs.jsonl"], runs(0, acc=0.9)
    bundle = BOARD.but(files={"runs.jsonl": flattering}).bundle(tmp_path)
    pin("runs.jsonl", true)(bundle)
    rows, (first, second) = bundle / "evidence/runs.jsonl", (true, flattering)[:: -1 if flattering_first else 1]
    rows.write_text(first)

    def swap(label, *_):
        if label == "evidence/runs.jsonl":
            rows.write_text(second)

    assert codes(vac.verify(bundle, progress=swap)) == {"digest-mismatch" if flattering_first else "result-mismatch"}
    assert rows.read_text() == second


def test_nothing_made_from_a_wrong_file_is_reported(tmp_path):
    bundle = TWO_TABLES.bundle(tmp_path / "rows")
    (bundle / "evidence/runs.jsonl").write_text(runs(0, acc=0.9))
    report = vac.verify(bundle)
    assert (codes(report), [*report.tables], [*report.ledger.sources]) == ({"digest-mismatch"}, ["sizes"], ["models"])
    bundle = TWO_TABLES.bundle(tmp_path / "page")
    assert vac.verify(bundle).cells
    (bundle / "evidence/a.md").write_text(PAGE.replace("62.5", "99.9"))
    report = vac.verify(bundle)
    assert (codes(report), report.cells) == ({"digest-mismatch"}, [])


def test_the_report_is_the_same_in_any_zone_locale_and_hash_order(tmp_path):
    names = ("times", "code-points", "parquet-types", "csv-european", "inherited-marks")
    bundles = [AWKWARD[name][1].bundle(tmp_path / name) for name in names]
    machines = [
        {"TZ": "UTC", "LC_ALL": "C.UTF-8", "PYTHONHASHSEED": "1"},
        {"TZ": "XYZ-13:45", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONHASHSEED": "2"},
    ]
    one, other = (run_vac("verify", "--json", "--jobs", 1, *bundles, env=machine) for machine in machines)
    assert (one.returncode, one.stdout) == (0, other.stdout)


def test_the_report_has_the_ledger_and_the_lineage_of_all_that_is_shown(tmp_path):
    report = vac.verify(TWO_TABLES.but('["board", "sizes"]', '["sizes"]').bundle(tmp_path))
    assert (report.ledger.tables["board"].rules, report.ledger.sources["runs"].rows) == ({"outage": 1}, 4)
    assert report.lineage["sizes"]["total"][0].text == "sum(size)"
    assert {(step.kind, step.text) for step in report.lineage["board"]["score"]} == {
        ("formula", "mean(acc)"),
        ("input", "runs"),
        ("exclusion", "rel < floor"),
        ("value", "0.5"),
        ("group", "model"),
        ("order", "t"),
        ("column", "number at row.acc"),
        ("column", "number at row.rel"),
        ("column", "text at row.model"),
        ("column", "int at row.t"),
        ("source", "doc in runs.jsonl"),
    }


def claiming(line, **files):
    return BOARD.but("publish =", f"{line}\npublish =", files=files)


UNCHECKED = {
    "Source `models` has no key": BOARD.but('key = ["model"]', "key = []"),
    "`{_}` skips": AWKWARD["surface-null"][1],
    "which is not derived: From a paper.": AWKWARD["surface-null"][1],
    "unlike the template: 3.": shown("| {model} | {score:.1%} |", f"{PAGE}| c | about 99 |", 'table = "board"'),
    "left out by its rule `c`: Old.": SUMMARY.but(
        'from = "own"',
        'from = "kept"',
        add='[tables.kept]\nfrom = "own"\nexclude.c = { when = "model == \'c\'", reason = "Old." }\n',
        files={"own.csv": SUMMARY.files["own.csv"] + "c,1\n"},
    ),
    "`own.cost` is in the publisher's summary": SUMMARY.but('score = "number" }', 'score = "number", cost = "int?" }'),
    'says "`99%`"': BOARD.but("A claim.", "Not `99%`."),
    'says "acc=0.9"': BOARD.but("A claim.", "With acc=0.9"),
    "Pinned, but not read: log.": claiming('attachments = "log"', log=""),
    "Pinned, but not read: grader.": claiming('protected = "grader"', grader=""),
    "replay commands were not run": claiming('replay = ["make"]'),
    "Assumption `fair` is unbound": RECORDED_BOARD,
    "Assumption `premise`: the publisher attests": RECORDED_BOARD,
    "Who signed it": BOARD,
}


@pytest.mark.parametrize("note", UNCHECKED)
def test_the_report_lists_what_is_not_verified(note, tmp_path):
    rows, pinned = vac.verify(BOARD.bundle(tmp_path / "plain")).not_verified
    assert "the rows are true, that none were withheld" in rows
    assert pinned == "Pinned values are declared, not verified: floor."
    signed(OWNER)(bundle := UNCHECKED[note].bundle(tmp_path / "bundle"))
    report = vac.verify(bundle, at=NOW)
    assert report
    assert note in " ".join(report.not_verified)


@pytest.mark.parametrize("fault", [ZeroDivisionError, MemoryError, OSError])
def test_a_fault_in_the_verifier_gives_no_verdict(fault, tmp_path):
    script = f"""from vac_verifier import verify
def broken(*_): raise {fault.__name__}
verify.check_results = broken
from vac.cli import main; main()"""
    bundle = BOARD.bundle(tmp_path)
    done = subprocess.run([sys.executable, "-c", script, "verify", bundle], capture_output=True, check=False)
    assert (done.returncode, done.stdout) == (2, b"")


def test_an_assumption_is_attested_unbound_or_refused(tmp_path):
    bundle = RECORDED_BOARD.bundle(tmp_path)
    assert {a.name: a.status for a in vac.verify(bundle, at=NOW).assumptions} == {
        "fair": "unbound",
        "premise": "attested",
    }
    assert 'expects "yes"; control: python probe.py no' in run_vac("verify", bundle, "--at", NOW).stdout
    recorded(output="no")(bundle)
    assert {a.name: a.status for a in vac.verify(bundle, at=NOW).assumptions} == {
        "fair": "unbound",
        "premise": "refused",
    }
