"""`verify_many` and `vac verify A B C`."""

import json
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from batch_support import DeadlyVerifier
from registry_support import runs

import vac
from support import run_vac
from vac import batch
from vac.page import badge, render_page

VERDICTS = ["verified", "not-run", "refused", "not-run", "not-run", "verified", "verified"]


@pytest.fixture
def paths(owner, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "Verifier", DeadlyVerifier)
    damaged = owner.altered(first := owner.bundle(1), {"evidence/runs.jsonl": "{}"})
    faults = [tmp_path / "deadly", damaged, tmp_path / "faulty", tmp_path / "nowhere"]
    return [first, *faults, owner.bundle(2, suffix=".zip"), owner.bundle(3)]


def check_batch(paths, reports):
    assert [report.verdict for report in reports] == VERDICTS
    for path, report in zip(paths, reports, strict=True):
        if isinstance(report, vac.NotRun):
            assert (bool(report), report.refusals, bool(report.error)) == (False, [], True)
        else:
            assert report == vac.verify(path)


@pytest.mark.parametrize("forks", [True, False])
def test_a_dead_worker_costs_one_report(paths, forks, monkeypatch):
    if not forks:
        monkeypatch.setattr(batch, "_can_fork", lambda: False)
    check_batch(paths, reports := vac.verify_many(paths))
    assert "signal 9" in reports[1].error
    assert multiprocessing.active_children() == []


def test_a_pool_that_breaks_costs_one_report(paths):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        check_batch(paths, vac.verify_many(paths, pool))
        assert all(vac.verify_many(paths[:1], pool))


def test_it_runs_unchanged_on_a_dask_cluster(paths, owner, registry, tmp_path):
    if not os.environ.get("CI"):
        pytest.importorskip("distributed")
    import dask  # noqa: PLC0415
    import psutil  # noqa: PLC0415
    from distributed import Client, LocalCluster  # noqa: PLC0415

    with ExitStack() as stack:
        stack.enter_context(
            dask.config.set({"distributed.scheduler.allowed-failures": 0, "temporary-directory": str(tmp_path)})
        )
        loopback = {
            "host": "127.0.0.1",
            "dashboard_address": None,
            "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
        }
        cluster = stack.enter_context(LocalCluster(n_workers=1, threads_per_worker=1, **loopback))
        executor = stack.enter_context(Client(cluster)).get_executor()
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [each for process in family for each in process.net_connections() if each.status == "LISTEN"]
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
        check_batch(paths, vac.verify_many(paths, executor=executor))
        assert [*map(bool, vac.verify_many([paths[0], paths[-1]], executor, since=owner.bundle(2)))] == [False, True]
        assert registry.submit(paths[0], "acme")
        assert registry.check(executor)


def test_demands_reach_every_worker(owner, stranger, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "_can_fork", lambda: False)
    (signers := tmp_path / "signers").write_text(f"lab {owner.public}\n")
    bundles = [owner.bundle(3), stranger.bundle(3), owner.bundle(runs([0, 2]))]
    demands = {"signers": signers, "since": owner.bundle(2)}
    expected = [vac.verify(bundle, **demands) for bundle in bundles]
    assert [*map(bool, expected)] == [True, False, False]
    with ThreadPoolExecutor(2) as threads:
        assert vac.verify_many(bundles, **demands) == vac.verify_many(iter(bundles), threads, **demands) == expected
    assert [report.verdict for report in vac.verify_many(bundles[:1], threads)] == ["not-run"]


def test_slow_starting_workers_take_over_after_a_while(monkeypatch):
    monkeypatch.setattr(batch, "_can_fork", lambda: False)
    for patience, processes in ((3600, {os.getpid()}), (-1, set())):
        with batch.run_each(eval, ["__import__('os').getpid()"] * 2, jobs=1, patience=patience) as results:
            assert set(results) & {os.getpid()} == processes


def test_no_paths_and_one_path_given_bare(owner):
    assert vac.verify_many([]) == []
    with pytest.raises(vac.VacError, match="list of paths"):
        vac.verify_many(str(owner.bundle(1)))


def test_what_was_not_run_is_not_shown_as_refused():
    report = vac.NotRun(error="Its worker died.")
    assert json.loads(badge(report))["message"] == "not-run"
    with pytest.raises(vac.VacError, match="no verdict"):
        render_page(report)


def test_the_command_keeps_the_order_and_exit_2(paths):
    result = run_vac("verify", "--json", *paths)
    expected = [vac.verify(path).model_dump() for path in paths if path.exists()]
    assert ([*map(json.loads, result.stdout.splitlines())], result.returncode) == (expected, 2)
    assert [str(path) in result.stderr for path in paths] == [not path.exists() for path in paths]
    assert run_vac("verify", "--jobs", 1, paths[2], paths[0]).returncode == 1
