"""A bundle that the registry kept, taken out again."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from vac.api import examine_bundle
from vac.bundler.output import is_archive, pack, staging
from vac.registry.events import Decision
from vac.registry.store import Store
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.paths import ATTRIBUTES, MANIFEST, SIGNATURES
from vac_verifier.checks.signature import Signer
from vac_verifier.examined import Examined
from vac_verifier.verify import Demands

TIMELESS = Demands(now=None)
_BUDGET = TypeAdapter(Budget)


class StoredBundle:
    def __init__(self, store: Store, decision: Decision, folder: Path) -> None:
        self._folder = folder
        self._signers = [Signer(decision.signer, key) for key in decision.trusted_keys] if decision.signer else None
        self._files = store.copy_out(decision.files or "", folder)
        # The one that it was decided under: lowering the budget must not turn against what was accepted.
        self.budget = _BUDGET.validate_python(store.read_json(decision.policy, "a policy")["budget"])

    def examine(self) -> Examined:
        return examine_bundle(self._folder, replace(TIMELESS, signers=self._signers), budget=self.budget)

    def packed_as(self, out: Path) -> Path:
        """In the form that the name of `out` asks for. It lasts as long as this does."""
        rest = sorted(self._files.keys() - {ATTRIBUTES, MANIFEST, SIGNATURES})
        if ATTRIBUTES in self._files or not is_archive(out):
            return pack(self._folder, rest, out, Meter(self.budget).progress)
        return self._packed_without_attributes(out)

    def _packed_without_attributes(self, out: Path) -> Path:
        """A 0.x bundle has none, and would be refused with one."""
        form = "zip" if out.suffix.lower() == ".zip" else "gztar"
        return Path(shutil.make_archive(str(self._folder.with_name("packed")), form, self._folder))


@contextmanager
def taken_out(store: Store, decision: Decision, near: Path | None = None) -> Iterator[StoredBundle]:
    """Raises `Damaged` if a byte of it has changed. `near` is a path on the file system to work on."""
    with staging(near) as scratch:
        yield StoredBundle(store, decision, scratch / "bundle")
