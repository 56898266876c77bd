"""A registry of 10,000 entries beside one of 1,000: `registry_scale.py`.

Every entry is a signed bundle with rows of its own. The two registries take the timed submissions in turn,
so that whatever else the machine is doing falls on both alike. Exits 1 if the larger is over twice as slow per entry.
"""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

import vac

RECIPE = Path(__file__).parents[1] / "bundles/first/vac.toml"


class Publisher:
    def __init__(self, folder: Path) -> None:
        self._project, self._key, self._out = folder / "project", folder / "key", folder / "bundle"
        self._project.mkdir()
        (self._project / "vac.toml").write_bytes(RECIPE.read_bytes())
        form = serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
        self._key.write_bytes(Ed25519PrivateKey.generate().private_bytes(*form))

    def bundle(self, number: int) -> Path:
        rows = "".join(f"q{bit},{'true' if number >> bit & 1 else 'false'}\n" for bit in range(20))
        (self._project / "answers.csv").write_text("question,correct\n" + rows)
        if not vac.bundle(self._project, self._out, key=self._key):
            sys.exit("a bundle was refused")
        return self._out


def submit(registry: vac.Registry, bundle: Path, number: int) -> None:
    decision = registry.submit(bundle, f"entry-{number}")
    if not decision or decision.cached:
        sys.exit(f"entry {number} was not derived and accepted")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=1000)
    parser.add_argument("--large", type=int, default=10_000)
    parser.add_argument("--samples", type=int, default=200, help="timed submissions")
    options = parser.parse_args()
    sizes = options.small, options.large
    with tempfile.TemporaryDirectory() as scratch:
        publisher = Publisher(Path(scratch))
        registries = [vac.Registry.init(Path(scratch, name)) for name in ("small", "large")]
        for number in range(options.large):
            bundle = publisher.bundle(number)
            for registry, size in zip(registries, sizes, strict=True):
                if number < size:
                    submit(registry, bundle, number)

        def each(work: Callable[[vac.Registry], object]) -> list[float]:
            return [seconds(partial(work, registry)) / size for registry, size in zip(registries, sizes, strict=True)]

        runs = {"list": [each(vac.Registry.entries) for _ in range(7)], "check": [each(vac.Registry.check)]}
        runs["site"] = [each(lambda registry: registry.site(registry.path.with_suffix(".site")))]
        runs["submit"] = []
        for number in range(options.large, options.large + options.samples):
            bundle = publisher.bundle(number)
            runs["submit"].append([seconds(partial(submit, registry, bundle, number)) for registry in registries])
    print(f"| Per entry | At {sizes[0]:,} | At {sizes[1]:,} | Ratio |\n" + "|---" * 4 + "|")
    ratios = {}
    for name in ("submit", "list", "check", "site"):
        small, large = map(statistics.median, zip(*runs[name], strict=True))
        ratios[name] = large / small
        print(f"| `{name}` | {small * 1000:.3g} ms | {large * 1000:.3g} ms | {ratios[name]:.2f} |")
    sys.exit(max(ratios["submit"], ratios["list"]) > 2)


if __name__ == "__main__":
    main()
