"""Section 11: whether what is shown agrees with the exact value, and which rows are shown."""

from fractions import Fraction

import naive
from second_checker.findings import distinct

UNREADABLE = object()


def agrees(shown, exact, type_, places, spelled=0):
    """`spelled` is the number of places that the shown text has."""
    if shown is UNREADABLE or shown is None or exact is None or type_ not in {"int", "number"}:
        return shown == exact
    shown, exact = Fraction(shown), Fraction(exact)
    must_equal = type_ == "int" or shown.denominator == exact.denominator == 1
    is_close = abs(shown - exact) <= (0 if must_equal else abs(exact) / 10**9)
    if places is None:
        return is_close
    if not is_close:
        significant = -naive.decimal(shown, 6).normalize().as_tuple().exponent
        places = max(places, min(9, max(spelled, significant)))
    return abs(shown - exact) <= Fraction(1, 2 * 10**places)


def tells_apart(table, names, identity):
    return distinct(identity(row, names) for row in table.unmarked())


def shown_rows(surface, table, names, identity, shown, findings):
    """The row of the table that each shown row names, or None."""
    identities = [identity(row, names) for row in shown]
    rows = {identity(row, names): row for row in table.unmarked()}
    findings.note("partial" in surface or set(identities) <= rows.keys(), "SUR-12")
    return [rows.get(each) for each in identities]


def check_all_shown(table, rows, findings):
    findings.note(len({id(row) for row in rows if row}) == len(table.unmarked()), "SUR-13")
