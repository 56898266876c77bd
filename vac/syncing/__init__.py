"""`vac sync`: text surfaces, rewritten to the derived values."""

from vac.syncing.model import SyncReport
from vac.syncing.run import sync

__all__ = ["SyncReport", "sync"]
