"""Usage: python -m fuzz TARGET [libFuzzer's options, such as -max_total_time=60]."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["vac", "vac_verifier", "tarfile", "backports"], enable_loader_override=False):
    from fuzz.targets import TARGETS

if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
    sys.exit(f"{__doc__}\nThe targets are: {', '.join(TARGETS)}.")
check, seeds = TARGETS[sys.argv[1]]
with TemporaryDirectory() as corpus:
    for number, seed in enumerate(seeds()):
        Path(corpus, str(number)).write_bytes(seed)
    inputs = [corpus] if all(argument.startswith("-") for argument in sys.argv[2:]) else []
    atheris.Setup([sys.argv[0], "-timeout=10", "-print_final_stats=1", *sys.argv[2:], *inputs], check)
    atheris.Fuzz()
