"""The obligation map is current, and each way of going stale is caught."""

import subprocess
import sys
from dataclasses import replace

import pytest

import vac
from spec import records, sweep
from spec.obligations import Sources, faults, make_map
from support import ROOT

SOURCES, COMMITTED = Sources.load(), records.read(records.OBLIGATIONS)
NEW = "- **PUB-99** A bundler MUST be kind.\n"


def spec(old, new):
    assert SOURCES.spec.count(old) == 1
    return replace(SOURCES, spec=SOURCES.spec.replace(old, new))


def adding(text, **evidence):
    merged = {name: SOURCES.evidence[name] | more for name, more in evidence.items()}
    return replace(SOURCES, spec=f"{SOURCES.spec}\n{text}", evidence=SOURCES.evidence | merged)


def test_the_map_is_current():
    assert list(faults(SOURCES, COMMITTED)) == []
    assert make_map(SOURCES) == list(COMMITTED.values()), "run: python run.py assure"


STALE = {
    "`MUST` outside an obligation": adding("A verifier MUST be kind."),
    "`should` outside an obligation": adding("A verifier should be kind."),
    "PUB-99 has no evidence": adding(NEW),
    "VER-99 binds a verifier": adding(NEW.replace("PUB", "VER"), unbound={"VER-99": "Hard to test."}),
    "POP-99 is a refusal with no site": adding("- **POP-99** A row MUST be kind. (`row-invalid`)"),
    "PUB-99 needs exactly one MUST": adding(NEW + "  It MUST be quick.", unbound={"PUB-99": "A judgement."}),
    "PUB-99 names tests/test_cli.py::test_kind": adding(NEW, tests={"PUB-99": ["tests/test_cli.py::test_kind"]}),
    "PUB-24 is used again": adding("- **PUB-24** A refused bundle MUST NOT be signed."),
    "PUB-24 is not in SPEC.md": spec("- **PUB-24** A refused bundle MUST NOT be signed.\n", ""),
    "POP-1 was reworded": spec("MUST NOT have the same key.", "MUST have the same key."),
    "`kind` has no obligation": replace(SOURCES, sites=SOURCES.sites | {"kind": ("row-invalid", "ROW-99", "")}),
    "does not give the code of POP-1": replace(SOURCES, sites=SOURCES.sites | {"kind": ("row-invalid", "POP-1", "")}),
    # Other vectors still have its code, which is not enough.
    "POP-3 has no evidence": replace(SOURCES, vectors=[v for v in SOURCES.vectors if "POP-3" not in v.obligations]),
}


@pytest.mark.parametrize("says", STALE)
def test_each_fault_is_found(says):
    (found,) = set(faults(STALE[says], COMMITTED))
    assert says in found


def test_what_may_change():
    assert list(faults(STALE["POP-1 was reworded"], COMMITTED, ["POP-1"])) == []
    assert list(faults(spec("MUST NOT have the same key.", "MUST NOT\n  have  the same key."), COMMITTED)) == []
    assert list(faults(adding(NEW, unbound={"PUB-99": "A judgement."}), COMMITTED)) == []


@pytest.mark.parametrize(
    ("trials", "outcome"),
    [
        ([(True, None), (True, "crash")], "killed"),
        ([(True, None), (False, "accepted")], "survived"),
        ([(False, "crash")], "no-effect"),
        ([], "no-effect"),
    ],
)
def test_a_site_is_killed_only_by_a_vector_that_reached_it(trials, outcome):
    assert sweep.judge("site", "POP-1", [sweep.Trial("name", *trial) for trial in trials])["outcome"] == outcome


def test_the_sweep_reports_by_site_against_the_last_result():
    def result(**noticed):
        return {site: sweep.judge(site, "POP-1", [sweep.Trial("v", True, how)]) for site, how in noticed.items()}

    before = result(same="accepted", gone="accepted", weaker="accepted", lost="accepted")
    assert sweep.changes(result(same="accepted", weaker="crash", lost=None, new="accepted"), before) == [
        "removed: gone",
        "changed: weaker, now killed by v (crash)",
        "survived: lost (POP-1)",
        "added: new",
    ]


def test_the_switches_cannot_be_put_into_code_that_is_already_running():
    script = "import vac; from spec import switches; switches.install()"
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=False)
    assert "already imported" in done.stderr


def test_the_readmes_figures_are_those_of_the_committed_bundle():
    report = vac.bundle(ROOT / "assurance.toml", ROOT / "bundles/assurance", check=True)
    assert report, (report.refusals, "run: python run.py assure")
    shown = {cell.column for cell in report.cells if cell.file == "README.md"}
    assert shown >= {"obligations", "bound", "unbound", "sites", "killed", "vectors"}
