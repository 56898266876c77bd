"""`vac audit`: edit a copy of a bundle as its publisher could, and see which edits still verify."""

from vac.auditing.model import AuditReport
from vac.auditing.run import audit

__all__ = ["AuditReport", "audit"]
