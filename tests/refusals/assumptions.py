import hashlib
import json
import sys

from canonicaljson import encode_canonical_json

import vac
from refusals.case import BOARD, DELETE, Case, assign, both, pin, put, untouched
from support import forge, write_files
from vac.probes.reader import probe_bundle

PROBED = "2026-03-04T09:30:00Z"
SCRIPT = "import sys\nprint(*sys.argv[1:] or ['yes'])\n"


def probe(python):
    return {"run": [python, "probe.py"], "expect": "yes", "control": [python, "probe.py", "no"]}


def printed(text):
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def record(python="python", **changes):
    protected = [["evidence/probe.py", hashlib.sha256(SCRIPT.encode()).hexdigest()]]
    digest = hashlib.sha256(encode_canonical_json([probe(python) | {"ttl": 604_800}, protected])).hexdigest()
    entry = {
        "probe": f"sha256:{digest}",
        "at": PROBED,
        "output": "yes",
        "control": printed("no"),
    }
    return json.dumps({"format": "vac-probes/1", "probes": {"premise": entry | changes}})


def probed_board(python):
    return BOARD.but(
        add='[assumptions.fair]\nstatement = "It is fair."\nunbound = "A judgement."\n'
        '[assumptions.premise]\nstatement = "It holds."\nprobe.ttl = "7d"\n'
        + "".join(f"probe.{name} = {json.dumps(value)}\n" for name, value in probe(python).items()),
        files={"probe.py": SCRIPT, "vac.probes.json": record(python)},
    )


# The vectors are made from the first, so it names no path of this machine. The second can be run.
RECORDED_BOARD, PROBED_BOARD = probed_board("python"), probed_board(sys.executable)


def recorded(**changes):
    return pin("vac.probes.json", record(**changes))


def without_record(bundle):
    (bundle / "evidence/vac.probes.json").unlink()
    forge(bundle, lambda manifest: assign(manifest, "artifacts.3", DELETE))


def script(text):
    return lambda project: write_files(project, {"probe.py": text})


def case(site, flaw, **more):
    return Case(site, flaw, PROBED_BOARD if more.get("in_recipe") else RECORDED_BOARD, **more)


def as_of(site, wrong, right):
    return case(site, untouched, options={"at": wrong}, twin_options={"at": right})


def probing(site, text, **more):
    return case(site, script(text + SCRIPT), in_recipe=True, judge_with=vac.probe, **more)


def probe_again(project):
    bundle = PROBED_BOARD.bundle(project.parent / "bundle")
    return probe_bundle(bundle, project, lambda *_: True, vac.Budget())


PUT_BACK = "import pathlib\nf = pathlib.Path('probe.py')\nb = f.read_bytes()\nf.write_text('')\nf.write_bytes(b)\n"
CASES = {
    "assumption-unbound": [case("assumption-bare", put("method.assumptions.fair.unbound", DELETE))],
    "probe-missing": [
        case("record-malformed", pin("vac.probes.json", "[]")),
        case("record-malformed", recorded(at="2026-02-30T00:00:00Z"), name="no-such-day"),
        case("record-absent", without_record),
        case("record-absent", pin("vac.probes.json", record().replace("premise", "other")), name="other-name"),
        case("record-void", pin("probe.py", "print('yes')\n"), name="protected-file"),
        case(
            "record-void",
            put("method.assumptions.premise.probe.ttl", 10**8),
            name="longer-ttl",
            twin=put("method.assumptions.premise.statement", "Reworded."),
        ),
        case(
            "record-void",
            both(put("method.assumptions.premise.probe.expect", "maybe"), recorded(output="maybe")),
            name="other-expectation",
        ),
        as_of("record-in-future", "2026-03-04T09:29:59Z", PROBED),
    ],
    "assumption-falsified": [case("probe-output-differs", recorded(output="no"), says='printed "no", not "yes"')],
    "probe-dead": [
        case("control-failed", recorded(control=None)),
        case("control-failed", recorded(control=printed("")), name="silent"),
        case("control-blind", recorded(control=printed("yes"))),
    ],
    "assumption-expired": [as_of("record-expired", "2026-03-11T09:30:01Z", "2026-03-11T09:30:00Z")],
    "probe-unavailable": [probing("probe-not-run", "raise SystemExit('no network')\n", says="status 1 (no network)")],
    "probe-tampered": [
        probing("probe-altered-file", "open('probe.py', 'a').write('#')\n", says="probe.py"),
        probing("probe-altered-file", PUT_BACK, name="put-back"),
        probing("probe-altered-file", "open('vac.toml', 'a').write('#')\n", name="recipe"),
        case("protected-differs", script(SCRIPT + "#"), in_recipe=True, judge_with=probe_again),
    ],
}
