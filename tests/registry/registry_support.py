"""Publishers of small boards, and the things that strangers do with their bundles."""

import itertools
import json
import shutil
import sys

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

import vac
from support import CLAIM, jsonl, write_files
from vac.signing.keys import fingerprint_of

METHOD = """publish = ["board"]

[values]
floor = 0.5

[sources.runs]
files = "runs.jsonl"
key = ["model", "t"]
columns = { model = "text", t = "int", acc = "number", answered = "number" }

[tables.board]
from = "runs"
exclude.outage = { when = "answered < floor", reason = "Rate-limited." }
by = ["model"]
order = "t"
columns = { score = "mean(acc)" }
"""
OTHER_METHOD = METHOD.replace("mean(acc)", "median(acc)")
PROBED = (
    METHOD
    + f"""
[assumptions.frozen]
statement = "The suite is frozen."
probe.run = [{json.dumps(sys.executable)}, "-c", "print('yes')"]
probe.control = [{json.dumps(sys.executable)}, "-c", "print('no')"]
probe.expect = "yes"
probe.ttl = "7d"
"""
)
FAR_FUTURE = "2999-01-01"


def runs(days, *, model="m", acc=0.75, answered=1):
    days = range(days) if isinstance(days, int) else days
    return [{"model": model, "t": t, "acc": acc, "answered": answered} for t in days]


class Publisher:
    def __init__(self, folder, *, signs=True):
        folder.mkdir()
        self._folder, self._numbers = folder, itertools.count()
        key = Ed25519PrivateKey.generate()
        self.key, self.fingerprint = folder / "key" if signs else (), fingerprint_of(key)
        public = key.public_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
        self.public = public.decode()
        form = serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
        (folder / "key").write_bytes(key.private_bytes(*form))

    def _new(self, suffix=""):
        return self._folder / f"{next(self._numbers)}{suffix}"

    def bundle(self, rows, method=METHOD, *, claim=CLAIM, entry=None, files=None, suffix="", probed=None):
        rows = runs(rows) if isinstance(rows, int) else rows
        subject = f"subject.entry = {json.dumps(entry)}\n" if entry else ""
        project = write_files(
            self._new(), {"vac.toml": claim + subject + method, "runs.jsonl": jsonl(rows), **(files or {})}
        )
        if "probe.run" in method:
            assert vac.probe(project)
        if probed:
            record = json.loads((project / "vac.probes.json").read_text())
            record["probes"]["frozen"]["at"] = probed
            (project / "vac.probes.json").write_text(json.dumps(record))
        report = vac.bundle(project, out := self._new(suffix), key=self.key)
        assert report, report.refusals
        return out

    def copy(self, bundle):
        return shutil.copytree(bundle, self._new())

    def cosigned(self, bundle):
        copy = self.copy(bundle)
        assert vac.sign(copy, self.key)
        return copy

    def without(self, bundle, path):
        ((copy := self.copy(bundle)) / path).unlink()
        return copy

    def altered(self, bundle, files):
        return write_files(self.copy(bundle), files)


def id_of(bundle):
    return vac.verify(bundle).bundle


def answer(ruling):
    return (ruling.status, *sorted({refusal.code for refusal in ruling.refusals}))


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def objects(registry):
    return sorted(path for path in (registry.path / "objects").rglob("*") if path.is_file())


def set_policy(registry, toml):
    (registry.path / "policy.toml").write_text(toml)
