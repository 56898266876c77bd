"""The headline of a report that is written for people."""

import re
from collections.abc import Callable

from vac.vac0.check import Check, Quantities
from vac.vac0.values import difference
from vac_verifier.values import shorten

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def check_headlines(
    check: Check, site: str, pattern: re.Pattern[str], form: str, derived: Quantities, read: Callable[[str, str], float]
) -> None:
    """Every occurrence must agree, and one must be visible. The pattern's groups are named for quantities."""
    if "render" not in check.spec:
        return
    path = check.spec["render"]
    with check.findings.attempt():
        text = check.files.text(path)
        if not pattern.search(_COMMENT.sub("\0", text)):
            check.refuse("vac0-headline-missing", path, f"It does not show the headline `{form}`.")
        line, counted = 1, 0
        for match in pattern.finditer(text):
            line, counted = line + text.count("\n", counted, match.start()), match.start()
            for name, numeral in match.groupdict().items():
                if read(name, numeral) != derived[name]:
                    check.refuse(site, f"{path}:{line} {name}", difference(shorten(numeral), derived[name]))
        check.leave_unverified(f"Only the headline of {path} is compared with the rows.")
