"""Run any verifier on the conformance vectors: `python spec/conformance.py -- vac verify --json`.

This file needs only the standard library, and the folder `vectors` beside it. README.md gives the protocol.
"""

import argparse
import base64
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

VECTORS = Path(__file__).parent / "vectors"
FLAGS = ("budget", "charges", "posix", "bomb")
_EXIT_CODES = {"verified": 0, "refused": 1}


@dataclass(frozen=True)
class Vector:
    name: str
    about: str
    flags: list[str]
    bundle: dict[str, Any]
    options: dict[str, Any]
    verdict: str
    codes: list[str]
    obligations: list[str]
    twin: str | None

    def write(self, folder: Path) -> list[str]:
        """Put its files in a folder, and give the arguments for a verifier."""
        arguments = [str(_write_bundle(self.bundle, folder / "new")), "--at", self.options["at"]]
        if "signers" in self.options:
            (folder / "allowed_signers").write_bytes(self.options["signers"].encode())
            arguments += ["--signers", str(folder / "allowed_signers")]
        if "method" in self.options:
            arguments += ["--method", self.options["method"]]
        if "since" in self.options:
            arguments += ["--since", str(_write_bundle(self.options["since"], folder / "old"))]
        for limit, ceiling in self.options.get("limits", {}).items():
            arguments += ["--limit", f"{limit}={ceiling}"]
        return arguments

    def fault(self, status: int, output: str | bytes, *, obligations: bool = False) -> str | None:
        """What is wrong with a verifier's answer, if anything is."""
        try:
            report = json.loads(output)
            verdict, refusals = report["verdict"], report["refusals"]
            codes = sorted({refusal["code"] for refusal in refusals})
            broken = sorted({refusal["obligation"] for refusal in refusals}) if obligations else self.obligations
            if status != _EXIT_CODES[verdict]:
                return f"no verdict: it said {verdict}, but exited with {status}"
        except (ValueError, LookupError, TypeError):
            return f"no verdict: it exited with {status}, and printed no report"
        if verdict != self.verdict:
            return f"wrong verdict: {verdict} {codes or ''}".rstrip()
        if (codes, broken) != (self.codes, self.obligations):
            return f"wrong reasons: {codes + broken * obligations}, not {self.codes + self.obligations * obligations}"
        return None


def load_vectors(folder: Path = VECTORS) -> list[Vector]:
    """By the index, so that a lost file is an error and not one vector less."""
    names = [json.loads(line)["name"] for line in (folder / "index.jsonl").read_bytes().splitlines()]
    return [Vector(name=name, **json.loads((folder / f"{name}.json").read_bytes())) for name in names]


def _write_bundle(bundle: dict[str, Any], folder: Path) -> Path:
    for entry in bundle["entries"]:
        path = folder / entry["path"]
        path.parent.mkdir(parents=True, exist_ok=True)
        if entry["kind"] == "folder":
            path.mkdir(exist_ok=True)
        elif entry["kind"] == "link":
            path.symlink_to(entry["text"])
        elif entry["kind"] == "pipe":
            os.mkfifo(path)
        else:
            path.write_bytes(entry["text"].encode() if "text" in entry else base64.b64decode(entry["base64"]))
    return folder / str(bundle["path"])


def run(command: Sequence[str], vector: Vector, seconds: float, *, obligations: bool) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        arguments = [*command, *vector.write(Path(folder))]
        try:
            done = subprocess.run(
                arguments, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds, check=False
            )
        except subprocess.TimeoutExpired:
            return f"no verdict: it did not end within {seconds:g} s"
    return vector.fault(done.returncode, done.stdout, obligations=obligations)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", nargs="*", help="the verifier, after `--`")
    parser.add_argument("--only", default="*", metavar="GLOB", help="the names of the vectors to run")
    parser.add_argument("--skip", action="append", default=[], choices=FLAGS, help="leave out vectors with this flag")
    parser.add_argument("--expect-failures", type=Path, metavar="FILE", help="names, one a line, that have to fail")
    parser.add_argument("--obligations", action="store_true", help="compare the refusals' obligations too")
    parser.add_argument("--timeout", type=float, default=60, metavar="SECONDS", help="for each vector")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--write", type=Path, metavar="DIR", help="only unpack the vectors, and print their arguments")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options, every = parser.parse_args(arguments), load_vectors()
    vectors = [v for v in every if fnmatchcase(v.name, options.only) and not set(v.flags) & set(options.skip)]
    if not vectors or not (options.command or options.write):
        parser.error("give a verifier after `--`" if vectors else "no vector is selected")
    try:
        if options.write:
            options.write.mkdir(parents=True)
            for vector in vectors:
                print(json.dumps({"name": vector.name, "arguments": vector.write(options.write / vector.name)}))
            return 0
        known = set(options.expect_failures.read_text("utf-8-sig").split()) if options.expect_failures else set()
        with ThreadPoolExecutor(options.jobs) as pool:
            faults = list(
                pool.map(lambda v: run(options.command, v, options.timeout, obligations=options.obligations), vectors)
            )
    except (OSError, ValueError) as error:
        parser.error(str(error))
    surprises = dict.fromkeys(sorted(known - {vector.name for vector in every}), "there is no such vector")
    for vector, fault in zip(vectors, faults, strict=True):
        if (fault is not None) != (vector.name in known):
            surprises[vector.name] = fault or "it passes, but is listed as a failure"
    for name, surprise in surprises.items():
        print(f"{name}: {surprise!a}")
    passed = faults.count(None)
    print(f"{passed} passed, {len(vectors) - passed} failed, {len(every) - len(vectors)} not run.")
    return 1 if surprises else 0


if __name__ == "__main__":
    sys.exit(main())
