"""The dates of probes. A stored report leaves them unjudged, so that it holds at any time."""

from collections.abc import Iterator

from vac.registry.rulings import refusal
from vac_verifier.report import Refusal, Report
from vac_verifier.values import NANOSECONDS, plain, read_time, write


def moment(text: str | None) -> int:
    return read_time(text or "") or 0


def written(now: int) -> str:
    return plain(write(now - now % NANOSECONDS, "time"))


def has_passed(expires: str | None, now: int) -> bool:
    return expires is not None and now > moment(expires)


def first_expiry(report: Report) -> str | None:
    return min((each.expires for each in report.assumptions if each.expires), key=moment, default=None)


def untimely_probes(report: Report, now: int) -> Iterator[Refusal]:
    for each in (each for each in report.assumptions if each.status == "attested"):
        where = f"assumptions.{each.name}"
        if moment(each.probed) > now:
            yield refusal("probe-postdated", where, f"Its probe is dated {each.probed}, after {written(now)}.")
        if has_passed(each.expires, now):
            yield refusal("probe-lapsed", where, f"Its probe of {each.probed} held until {each.expires}.")
