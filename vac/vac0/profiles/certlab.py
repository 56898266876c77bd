"""`certlab-bundle-v1`: how many seeded defects an agent fixed."""

import re
from collections import Counter

from vac.vac0.check import Check, Outcome, require_flags, require_some
from vac.vac0.headlines import check_headlines
from vac.vac0.values import is_text, listing

_FLAGS = "fixed", "policy_ok", "tests_ok"
_HEADLINE = re.compile(r"\*\*(?P<fixed>\d++)/(?P<verdicts>\d++) seeded defects fixed\*\*")
_FORM = "**N/M seeded defects fixed**"


def run(check: Check) -> Outcome:
    path, document = check.spec["artifact"], check.document("artifact")
    verdicts = check.rows(document.get("verdicts"), f"{path} verdicts")
    require_some(len(verdicts), path, "verdict")
    for at, row in enumerate(verdicts):
        where = f"{path} verdicts[{at}]"
        require_flags(row, _FLAGS, where)
        derived = {"fixed": row["policy_ok"] and row["tests_ok"]}
        check.compare("vac0-certlab-row", where, row, derived, "`policy_ok` and `tests_ok` give")
    counts = {"verdicts": len(verdicts)} | {flag: sum(row[flag] for row in verdicts) for flag in _FLAGS}
    modes = Counter(mode for row in verdicts if is_text(mode := row.get("failure_mode")) and mode not in counts)
    outcome = Outcome(counts, pooled=[*counts.items(), *modes.items()])
    if modes:
        outcome.tables["failure_modes"] = [{"failure_mode": mode, "rows": count} for mode, count in modes.items()]
        check.leave_unverified(f"These names are the issuer's labels for rows of {path}: {listing([*modes])}.")
    check.expect(outcome)
    for key in ("taskset_hash", "prompt_hash"):
        check.optional_stamp(key, document, path)
    check.commit_stamp("harness_commit", document, path)
    check_headlines(check, "vac0-certlab-headline", _HEADLINE, _FORM, counts, lambda _, numeral: float(numeral))
    return outcome
