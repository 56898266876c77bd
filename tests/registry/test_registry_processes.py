"""Real processes at once, and real kills."""

import itertools
import json
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from registry_support import Publisher, answer, contents, id_of, runs

import vac
from vac.registry import submission

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and SIGKILL")

SUBMITTER = """
import sys, vac
registry = vac.Registry(sys.argv[1])
print("ready", flush=True)
sys.stdin.readline()
for bundle, name in zip(sys.argv[2::2], sys.argv[3::2]):
    print(registry.submit(bundle, name).model_dump_json(), flush=True)
"""

# For each line of input it forks a submitter, which kills itself at its nth call into the disk or the database.
KILLED_AT_STEP = """
import os, signal, sys, vac
from vac.registry.version import verifier_version
vac.Registry, verifier_version()
import cryptography.hazmat.primitives.asymmetric.ed25519

def count(frame, event, function):
    global left
    if event == "c_call" and function.__name__ in ("execute", "fsync", "link", "replace", "rmdir"):
        if function.__name__ != "replace" or function is os.replace:
            left -= 1
            if left < 0:
                os.kill(os.getpid(), signal.SIGKILL)

for line in sys.stdin:
    folder, left = line.rpartition(" ")[0], int(line.rpartition(" ")[2])
    if not (child := os.fork()):
        registry = vac.Registry(folder)
        sys.setprofile(count)
        os._exit(not registry.submit(sys.argv[1], "acme"))
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


def start(stack, script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    process = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
    stack.callback(process.kill)
    return process


def release(processes):
    assert [process.stdout.readline() for process in processes] == ["ready\n"] * len(processes)
    for process in processes:
        print(file=process.stdin, flush=True)


def test_eight_at_once_lose_nothing_and_each_race_has_one_winner(registry, owner, tmp_path):
    assert registry.submit(owner.bundle(1), "forked")
    with ExitStack() as stack:
        processes = []
        for number in range(8):
            own = Publisher(tmp_path / str(number))
            fork = owner.bundle(runs([0, number + 100]))
            work = [own.bundle(1), "contested", fork, "forked", own.bundle(2), number, own.bundle(3), number]
            processes.append(start(stack, SUBMITTER, registry.path, *work))
        release(processes)
        told = [vac.Decision.model_validate_json(line) for process in processes for line in process.stdout]
    assert len(told) == 32
    assert sorted(map(repr, told)) == sorted(map(repr, registry.log()[1:]))
    for name, code in (("contested", "name-taken"), ("forked", "history-rewritten")):
        assert sorted(answer(each) for each in told if each.name == name) == [("accepted",), *[("refused", code)] * 7]
    assert [entry.status for entry in registry.entries()] == ["accepted"] * 10
    assert registry.check()


def test_a_submission_overtaken_just_before_its_commit_is_judged_again(registry, owner, monkeypatch):
    assert registry.submit(owner.bundle(1), "acme")
    overtaken, rivals, real = owner.bundle(3), [owner.bundle(2)], submission.transaction
    assert registry.submit(overtaken, "cached")
    registry.consent("acme", id_of(overtaken), "Though it stands under another name too.")

    def transaction(path, *, writes=False):
        if writes and rivals:
            assert registry.submit(rivals.pop(), "acme")
        return real(path, writes=writes)

    monkeypatch.setattr(submission, "transaction", transaction)
    decision = registry.submit(overtaken, "acme")
    assert (answer(decision), decision.succession.sources["runs"].kept) == (("pending", "consent-missing"), 2)


def test_a_kill_at_each_step_leaves_the_old_entry_or_the_new_one(owner, tmp_path):
    old, new, outcomes = owner.bundle(1), owner.bundle(2), set()
    whole = {id_of(bundle): contents(bundle) for bundle in (old, new)}
    before = vac.Registry.init(tmp_path / "before")
    assert before.submit(old, "acme")
    with ExitStack() as stack:
        killer = start(stack, KILLED_AT_STEP, new)
        for step in itertools.count():
            registry = vac.Registry(shutil.copytree(before.path, tmp_path / f"registry-{step}"))
            print(registry.path, step, file=killer.stdin, flush=True)
            status = int(killer.stdout.readline())
            (entry,) = registry.entries()
            outcomes.add((status, entry.bundle))
            registry.export("acme", tmp_path / "exported")
            assert contents(tmp_path / "exported") == whole[entry.bundle]
            assert registry.submit(new, "acme")
            if status != -signal.SIGKILL:
                break
    assert outcomes == {(-signal.SIGKILL, id_of(old)), (-signal.SIGKILL, id_of(new)), (0, id_of(new))}


def test_kills_from_outside_lose_no_acknowledged_decision(registry, owner):
    bundles, told = [owner.bundle(days) for days in range(1, 4)], []
    with ExitStack() as stack:
        processes = []
        for number in range(4):
            work = [each for name in range(200) for bundle in bundles for each in (bundle, f"{number}-{name}")]
            processes.append(start(stack, SUBMITTER, registry.path, *work))
        release(processes)
        for process in processes:
            told.append(process.stdout.readline())
            time.sleep(random.Random(process.pid).uniform(0, 0.05))
            process.kill()
            told += [line for line in process.stdout if line.endswith("\n")]
            assert process.wait() == -signal.SIGKILL
    recorded = [event.model_dump() for event in registry.log()]
    assert [line for line in told if json.loads(line) not in recorded] == []
    assert all(registry.entries())
    assert registry.check()
