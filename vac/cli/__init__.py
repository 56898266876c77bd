"""The `vac` command. Each module here but `common` is the command of its name, and loads little until it runs."""

import gc
import os
import pkgutil
import signal
import sys
from importlib import import_module

import click

from vac.cli.common import COULD_NOT_RUN, could_not_run
from vac.errors import VacError

_NAMES = [module.name for module in pkgutil.iter_modules(__path__) if module.name != "common"]


@click.group(
    commands=[getattr(import_module(f"vac.cli.{name}"), name) for name in _NAMES],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="vac-evidence")
def commands() -> None:
    """Bundle evaluation results with their evidence, and verify them offline.

    Exit 0: verified. 1: refused. 2: the command could not run.
    """


def main() -> None:
    """Whatever goes wrong, the exit code is never that of a verdict."""
    # So that a polite kill unwinds, and leaves no half-made bundle behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Arrow loads these wherever they are installed, which takes longer than a small bundle does.
    for unused in ("numpy", "pandas"):
        sys.modules.setdefault(unused, None)  # type: ignore[arg-type]
    # pydantic would search every installed package for plugins, and let them see each bundle.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # Rows make millions of objects and no cycles, and the collector would search them again and again.
    gc.set_threshold(1_000_000)
    try:
        commands.main(prog_name="vac", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(COULD_NOT_RUN)
    except (click.Abort, KeyboardInterrupt):
        sys.exit(could_not_run("Interrupted."))
    except (VacError, OSError) as error:
        sys.exit(could_not_run(str(error)))
    except MemoryError:
        sys.exit(could_not_run("This machine ran out of memory."))
    except Exception as error:  # noqa: BLE001 - a fault of ours must not exit as a refusal does
        sys.exit(could_not_run(f"A fault in vac itself, which says nothing about the bundle: {error!r}"))
    finally:
        # Or Python would search every object for cycles again as it exits.
        gc.freeze()
