"""`vac probe`, and that nothing else ever runs one."""

import json
import os
import subprocess
import sys
import time

import pytest

import vac
from refusals.assumptions import PROBED_BOARD, SCRIPT
from refusals.signatures import OWNER, line, signed
from support import codes, run_vac, write_files
from vac.probes.command import run_command

LIVE = "import sys\nprint(*sys.argv[1:] or [open('live.txt').read()])\n"


@pytest.fixture
def project(tmp_path):
    folder = PROBED_BOARD.but(files={"probe.py": LIVE, "live.txt": "yes\n"}).write(tmp_path / "project")
    (folder / "vac.probes.json").unlink()
    return folder


def bundle(project):
    return vac.bundle(project, project.parent / "out")


def test_a_bundle_needs_a_record_and_calls_it_attested(project):
    assert codes(bundle(project)) == {"probe-missing"}
    assert run_vac("probe", cwd=project).returncode == 0
    assert [(each.name, each.status) for each in bundle(project).assumptions] == [
        ("fair", "unbound"),
        ("premise", "attested"),
    ]
    assert "Assumptions 1 attested by a probe, 1 unbound" in run_vac("verify", project.parent / "out").stdout
    expired = run_vac("verify", project.parent / "out", "--at", "2999-01-01", "--json")
    assert [(each["code"], each["kind"]) for each in json.loads(expired.stdout)["refusals"]] == [
        ("assumption-expired", "stale")
    ]


def test_a_no_is_recorded_and_an_outage_is_not(project):
    assert vac.probe(project)
    (project / "live.txt").unlink()
    outage = run_vac("probe", project, "--json")
    assert (outage.returncode, json.loads(outage.stdout)["verdict"]) == (2, "retry")
    assert bundle(project)
    (project / "live.txt").write_text("no")
    assert run_vac("probe", project).returncode == 1
    assert codes(bundle(project)) == {"assumption-falsified"}


@pytest.mark.parametrize("script", ["print('yes')", "import sys\nassert not sys.argv[1:]\nprint('yes')"])
def test_a_control_that_is_blind_or_crashes_is_dead(script, project):
    (project / "probe.py").write_text(script)
    assert codes(vac.probe(project)) == codes(bundle(project)) == {"probe-dead"}


def test_editing_the_probes_own_script_voids_its_record_and_changes_the_method(project):
    assert vac.probe(project)
    before = bundle(project).method
    (project / "probe.py").write_text(SCRIPT)
    assert codes(bundle(project)) == {"probe-missing"}
    assert vac.probe(project)
    assert bundle(project).method not in (before, None)


def test_probing_again_keeps_the_method_and_no_glob_reads_the_record(project):
    recipe = project / "vac.toml"
    source = '[sources.notes]\nfiles = "*.json"\nkey = []\ncolumns.note = "text"\n'
    recipe.write_text(recipe.read_text().replace("[claim]", '[claim]\nprotected = "*.json"') + source)
    write_files(project, {"a.json": '{"note": "x"}'})
    reports = [(vac.probe(project), bundle(project))[1] for _ in range(2)]
    assert all(reports), reports[0].refusals
    assert reports[0].method == reports[1].method


def python(code, folder, seconds=30):
    return run_command([sys.executable, "-c", code], folder, seconds)


def test_a_command_has_no_shell_no_input_and_no_passphrase(tmp_path, monkeypatch):
    monkeypatch.setenv("VAC_KEY_PASSPHRASE", "secret")
    code = "import os, sys; print(sys.argv[1], repr(sys.stdin.read()), os.environ.get('VAC_KEY_PASSPHRASE'))"
    assert run_command([sys.executable, "-c", code, "$(id);*"], tmp_path, 30).output == "$(id);* '' None"
    assert "could not be started" in run_command(["no-such-program"], tmp_path, 30).failure


def test_time_and_output_are_bounded(tmp_path):
    assert "within 1 seconds" in python("import time; time.sleep(600)", tmp_path, 1).failure
    endless = python("while True: print('x' * 1000)", tmp_path)
    assert endless.overflowed
    assert len(endless.output) < 300
    assert python("import sys; sys.stderr.write('x' * 10**7); print('fine')", tmp_path).output == "fine"


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
def test_a_commands_children_are_ended(tmp_path):
    import fcntl  # noqa: PLC0415

    code = """
import fcntl, subprocess, sys
lock = open('lock', 'w'); fcntl.flock(lock, fcntl.LOCK_EX)
subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'], pass_fds=[lock.fileno()]); print('done')
"""
    assert python(code, tmp_path).output == "done"
    time.sleep(0.2)
    with (tmp_path / "lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


def marking(tmp_path):
    """A bundle whose probe leaves a mark whenever it runs."""
    mark = tmp_path / "mark"
    project = PROBED_BOARD.but(files={"probe.py": f"open({str(mark)!r}, 'w')\n{SCRIPT}"}).write(tmp_path / "project")
    assert vac.probe(project)
    mark.unlink()
    assert bundle(project)
    assert not mark.exists()
    return tmp_path / "out", mark


def test_a_reader_sees_the_commands_and_must_agree(tmp_path):
    out, mark = marking(tmp_path)
    for answer in ("", "n\n"):
        declined = run_vac("probe", "--against", out, input=answer, cwd=tmp_path)
        assert (declined.returncode, "probe.py no" in declined.stderr, mark.exists()) == (2, True, False)
    assert run_vac("probe", "--against", out, input="y\n", cwd=tmp_path).returncode == 0
    assert mark.exists()
    assert vac.verify(out)


def test_a_reader_finds_the_drift_in_their_own_checkout(project):
    assert vac.probe(project)
    assert bundle(project)
    record = (project / "vac.probes.json").read_bytes()
    (project / "live.txt").write_text("no")
    result = run_vac("probe", "--against", project.parent / "out", "--yes", cwd=project)
    assert (result.returncode, "assumption-falsified" in result.stdout) == (1, True)
    assert (project / "vac.probes.json").read_bytes() == record


WATCHED = """
import os, sys
seen = []
def hook(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT)
    harmless = event in ("os.scandir", "os.listdir", "os.putenv")
    acts = event.startswith(("socket.", "subprocess.", "os.")) and not harmless
    if writes or acts:
        seen.append(event)
sys.addaudithook(hook)
from vac.cli import main
try:
    main()
except SystemExit as end:
    print(end.code, sorted(set(seen)), file=sys.stderr)
"""


def test_verify_opens_no_socket_starts_nothing_and_writes_nothing(tmp_path):
    out, mark = marking(tmp_path)
    signed(OWNER)(out)
    (tmp_path / "signers").write_text(line())

    def watch(*arguments):
        command = [sys.executable, "-B", "-c", WATCHED, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False).stderr

    assert watch("verify", out, "--signers", tmp_path / "signers", "--since", out) == "0 []\n"
    assert not mark.exists()
    control = watch("probe", tmp_path / "project")
    assert all(f"'{event}'" in control for event in ("open", "os.rename", "subprocess.Popen"))
