"""`vac diff`: what changed between two bundles, with method, population, numbers and prose kept apart."""

from vac.diffing.model import Diff
from vac.diffing.run import diff

__all__ = ["Diff", "diff"]
