"""A copy of a bundle as a folder, for the commands that must rewrite or run it. No verifier needs one."""

from pathlib import Path

from vac.errors import VacError
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.container import open_container
from vac_verifier.refusals import Findings, Refused


def unpack(bundle: Path, folder: Path, budget: Budget) -> None:
    """Only what the core's own listing admits is written: regular files with safe paths."""
    try:
        with open_container(bundle, Meter(budget), Findings(1)) as container:
            for path in container.files:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                with (folder / path).open("xb") as file:
                    file.writelines(container.blocks(path))
    except Refused as refused:
        raise VacError(f"{bundle} cannot be copied: {refused.refusal.message}") from refused
