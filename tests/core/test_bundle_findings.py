"""Which refusals are listed and which are counted, and how a hint picks a name."""

import pytest

from vac_verifier.refusals import Findings, OverBudget, did_you_mean


def places(findings):
    return [refused.refusal.where for refused in findings.refused.values()]


@pytest.mark.parametrize(("most", "listed", "unlisted"), [(0, "a", 3), (1, "a", 3), (2, "ab", 2), (4, "abcd", 0)])
def test_the_first_refusals_are_listed_once_and_the_rest_are_counted(most, listed, unlisted):
    findings = Findings(most)
    assert not findings
    for where in "abcda":
        findings.add("file-missing", where, "Gone.")
    assert (places(findings), findings.unlisted) == (list(listed), unlisted)


def test_the_limit_that_ends_a_run_is_listed_although_there_is_no_room():
    findings = Findings(1)
    findings.add("file-missing", "a", "Gone.")
    findings.record(OverBudget("limit-steps", "b", "Spent."))
    assert (places(findings), findings.unlisted) == (["a", "b"], 0)


@pytest.mark.parametrize(("offenders", "listed", "unlisted"), [("a", "a", 0), ("abc", "abc", 0), ("abcde", "abc", 2)])
def test_offenders_beyond_the_room_are_counted(offenders, listed, unlisted):
    findings = Findings(3)
    assert (findings.listed(offenders), findings.unlisted) == (listed, unlisted)


def test_a_hint_gives_the_nearest_name_or_else_the_first_twenty():
    assert did_you_mean("scor", ["scores", "score", "@scor", "scorer"]) == "Did you mean `score`?"
    numbers = [str(number) for number in range(21)]
    assert did_you_mean("score", numbers) == f"Known here: {', '.join(numbers[:-1])}."
    assert did_you_mean("score", []) == ""


def test_a_hint_looks_at_the_first_200_names():
    assert did_you_mean("scor", ["x"] * 199 + ["score"]) == "Did you mean `score`?"
    assert did_you_mean("scor", ["x"] * 200 + ["score"]).startswith("Known here")


def test_a_hint_compares_the_five_names_with_the_most_alike_characters():
    scrambled = ["fedcba", "fedcab", "fedbca", "efdcba", "fdecba"]
    assert did_you_mean("abcdef", [*scrambled[:4], "abcdefg"]) == "Did you mean `abcdefg`?"
    assert did_you_mean("abcdef", [*scrambled, "abcdefg"]).startswith("Known here")


def test_a_hint_looks_at_the_first_100_characters_of_the_name():
    stem = "a" * 99
    assert did_you_mean(stem + "bc", [stem + "bc", stem + "b", stem]) == f"Did you mean `{stem}b`?"
    for rival in (stem, stem + "bc"):
        assert did_you_mean(stem + "bc", [rival] * 5 + [stem + "b"]) == f"Did you mean `{stem}b`?"


def test_a_hint_shows_the_first_200_characters_of_a_known_name():
    known = "abc" * 100
    assert did_you_mean(known[:100], [known]) == f"Did you mean `{known[:200]}`?"
