"""The time, which the core takes as an argument."""

import time
from datetime import datetime

from vac.errors import VacError
from vac_verifier.values import instant, read_time


def nanoseconds(at: datetime | str | None) -> int:
    """Now, if no time is given. A time with no zone is in UTC."""
    if at is None:
        return time.time_ns()
    if (moment := instant(at) if isinstance(at, datetime) else read_time(at)) is None:
        raise VacError(f"`{at}` is not a time such as 2026-03-04 or 2026-03-04T09:30:00Z.")
    return moment
