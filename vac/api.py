"""The public functions. Each loads what only it needs when it is called, so a reader never waits for the rest."""

# ruff: noqa: PLC0415
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from vac.clock import nanoseconds
from vac.errors import system_errors
from vac.hints import MISMATCH, REPEAT
from vac.signing import Passphrase
from vac_verifier.budget import Budget, Progress
from vac_verifier.examined import Examined
from vac_verifier.report import Report
from vac_verifier.verify import Demands, examine

if TYPE_CHECKING:
    from vac.probes.session import ProbeReport
    from vac.signing.keys import Key

StrPath = str | PathLike[str]


def verify(
    path: StrPath,
    *,
    signers: StrPath | None = None,
    method: str | None = None,
    since: StrPath | None = None,
    at: datetime | str | None = None,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> Report:
    """Derive every number of a bundle again. Runs nothing, writes nothing and opens no socket.

    Args:
        path: A directory, `.zip` or `.tar.gz`.
        signers: An OpenSSH allowed_signers file. A bundle that none of them signed is refused.
        method: A method id. A bundle with any other is refused.
        since: An earlier bundle. A bundle that drops or changes any of its rows is refused.
        at: The time as of which to judge probes and signers. The default is now.
        budget: The most that the bundle may cost.
        progress: Called now and then, from any thread, with a label, the amount done and the total.

    Returns:
        The report, whatever the verdict. It is true only if the bundle is verified.

    Raises:
        VacError: A path cannot be read.
    """
    budget = budget or Budget()
    demands = make_demands(signers=signers, method=method, since=since, at=at, budget=budget, progress=progress)
    return examine_bundle(path, demands, budget=budget, progress=progress).report


def make_demands(
    *,
    signers: StrPath | None = None,
    method: str | None = None,
    since: StrPath | None = None,
    at: datetime | str | None = None,
    budget: Budget,
    progress: Progress | None = None,
) -> Demands:
    """A reader's options, read once however many bundles they are for."""
    now, trusted = nanoseconds(at), None
    if signers is not None:
        from vac.signing.allowed_signers import read_signers

        with system_errors():
            trusted = read_signers(Path(signers), now)
    earlier = None if since is None else examine_bundle(since, Demands(now=None), budget=budget, progress=progress)
    return Demands(now=now, method=method, signers=trusted, since=earlier)


def examine_bundle(
    path: StrPath, demands: Demands | None = None, *, budget: Budget | None = None, progress: Progress | None = None
) -> Examined:
    """`verify`, for the commands that go on to use the rows."""
    demands, budget = demands or Demands(now=nanoseconds(None)), budget or Budget()
    with system_errors():
        examined = examine(Path(path), demands, budget, progress)
        if examined.manifest is not None:
            return _hinted(examined, Path(path), budget, is_project=False)
        from vac import vac0

        asked = [name for name in ("signers", "method", "since") if getattr(demands, name) is not None]
        older = vac0.verify(Path(path), demands=asked, budget=budget, progress=progress)
        return examined if older is None else Examined(older)


def _hinted(examined: Examined, path: Path, budget: Budget, *, is_project: bool) -> Examined:
    if not any(refusal.obligation in (MISMATCH, REPEAT) for refusal in examined.report.refusals):
        return examined
    from vac.hints.attach import with_hints
    from vac.tracing.files import in_bundle, in_project

    return with_hints(examined, partial(in_project if is_project else in_bundle, path), budget)


def bundle(
    recipe: StrPath,
    out: StrPath | None = None,
    *,
    key: StrPath | Sequence[StrPath] = (),
    passphrase: Passphrase = None,
    check: bool = False,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> Report:
    """Build a bundle, verify it, and only then move it into place.

    Args:
        recipe: A recipe, or the folder that holds `vac.toml`.
        out: A directory, `.zip` or `.tar.gz`. Only a bundle or an empty folder is ever replaced.
        key: One or more OpenSSH Ed25519 private key files to sign with.
        passphrase: The keys' passphrase, or a function that asks for it.
        check: Write nothing. If `out` is given, refuse unless it is what would be written.
        budget: The most that the bundle may cost.
        progress: Called now and then, from any thread, with a label, the amount done and the total.

    Returns:
        The report, whatever the verdict. If it is refused, nothing was written.

    Raises:
        VacError: The recipe or a key cannot be read, or `out` cannot be written.
    """
    from vac.bundler.build import build
    from vac.recipe.load import recipe_path

    with system_errors():
        keys, budget = _keys(key, passphrase), budget or Budget()
        examined = build(
            Path(recipe), None if out is None else Path(out), keys=keys, check=check, budget=budget, progress=progress
        )
        return _hinted(examined, recipe_path(Path(recipe)).parent, budget, is_project=True).report


def sign(
    path: StrPath,
    key: StrPath | Sequence[StrPath],
    *,
    passphrase: Passphrase = None,
    budget: Budget | None = None,
    progress: Progress | None = None,
) -> Report:
    """Add a signature to a bundle. If the report is refused, nothing was signed.

    The arguments are those of `bundle`.
    """
    from vac.signing.sign import sign_bundle

    with system_errors():
        return sign_bundle(Path(path), _keys(key, passphrase), budget or Budget(), progress)


def _keys(key: StrPath | Sequence[StrPath] | None, passphrase: Passphrase) -> "list[Key]":
    if not (paths := [key] if isinstance(key, str | PathLike) else key):
        return []
    from vac.signing.keys import load_key

    return [load_key(Path(path), passphrase) for path in paths]


def probe(recipe: StrPath = "vac.toml") -> "ProbeReport":
    """Run a recipe's probes and their controls, and write `vac.probes.json` beside it.

    Returns:
        A report that is true only if every probe held.

    Raises:
        VacError: The recipe cannot be read, or has no assumptions.
    """
    from vac.probes.publisher import probe_recipe

    with system_errors():
        return probe_recipe(Path(recipe))
