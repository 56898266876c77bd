"""The published VAC 0.1 and 0.2 formats. docs/vac0.md gives their rules."""

from vac.vac0.steps import verify

__all__ = ["verify"]
