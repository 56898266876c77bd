"""SPEC.md, section 7: which files a pattern matches, and the labels that it gives them."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refusals.case import one_source
from support import build
from vac_verifier.bundle.globs import Glob
from vac_verifier.refusals import Refused


def labels(pattern, path):
    return Glob(pattern, "here").select([path]).get(path)


@pytest.mark.parametrize(
    ("pattern", "matches", "others"),
    [
        ("a.csv", ["a.csv"], ["A.csv", "axcsv", "d/a.csv", "a.csv/x", "a.csv\n"]),
        ("*.csv", ["a.csv", ".csv", ".a.csv"], ["d/a.csv", "a.csv.bak"]),
        ("?", ["a", "😀"], ["ab"]),
        ("{name}.csv", ["a.csv"], [".csv"]),
        ("**/a", ["a", "d/a", "d/e/a"], ["da", "a/b"]),
        ("d/**", ["d/a", "d/e/a"], ["d", "e/d/a"]),
        ("d/**/**/d", ["d/d", "d/e/d"], ["d"]),
        ("a**b", ["ab", "axb"], ["a/b"]),
        ("[a-c]", ["a", "b", "c"], ["d", "-"]),
        ("[!a-c]", ["d", "!"], ["b"]),
        ("[^a]", ["^", "a"], ["b"]),
        ("[a-]", ["a", "-"], ["b"]),
        ("[+--]", ["+", ",", "-"], ["."]),
        ("[]]", ["]"], ["a"]),
        ("[[][{]a[}]", ["[{a}"], ["a"]),
        ("a[b", ["a[b"], ["ab"]),
        ("(a|b)+$", ["(a|b)+$"], ["a"]),
    ],
)
def test_what_matches(pattern, matches, others):
    assert list(Glob(pattern, "here").select([*matches, *others])) == matches


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("{model}-{seed}.csv", "gpt-4-mini-7.csv", {"model": "gpt-4-mini", "seed": "7"}),
        ("{a}{b}", "xyz", {"a": "xy", "b": "z"}),
        ("*_{task}", "a_b_c", {"task": "c"}),
        ("**/{run}/**", "a/b/c/d", {"run": "c"}),
        ("{top}/**/{name}.csv", "a/b/模型:8b.csv", {"top": "a", "name": "模型:8b"}),
    ],
)
def test_each_wildcard_takes_all_it_can_from_the_left(pattern, path, expected):
    assert labels(pattern, path) == expected


@pytest.mark.parametrize(
    ("site", "pattern"),
    [
        *(("glob-escapes", each) for each in ["", "/a", "a/", "a//b", "./a", "a/../b", "a\\b"]),
        *(("glob-syntax", each) for each in ["{", "a}", "{}", "{1}", "{é}", "{a,b}", "{a}/{a}", "[!]", "[z-a]"]),
        pytest.param("glob-syntax", "a" * 1025, id="long"),
        pytest.param("glob-syntax", "a/" * 100 + "a", id="deep"),
    ],
)
def test_what_is_no_pattern(site, pattern):
    with pytest.raises(Refused) as caught:
        Glob(pattern, "here")
    assert caught.value.refusal.site == site


@pytest.mark.parametrize("longest", ["a" * 1024, "a/" * 99 + "a"], ids=["long", "deep"])
def test_the_longest_patterns(longest):
    assert labels(longest, longest) == {}


PIECES = {"a": "a", "b": "b", "?": "[^/]", "[!a]": "[^a/]", "*": "[^/]*", "{}": "(?P<{}>[^/]+)"}
SEGMENT = st.lists(st.sampled_from(list(PIECES)), min_size=1, max_size=3).filter(lambda s: "**" not in "".join(s))
PATH = st.lists(st.text("ab", min_size=1, max_size=4), min_size=1, max_size=5).map("/".join)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.none() | SEGMENT, max_size=4), SEGMENT, st.lists(PATH, min_size=5, max_size=10))
def test_it_agrees_with_a_backtracking_matcher(folders, name, paths):
    segments = [*folders, name]
    names = [f"n{n}" for n in range(15)]
    pattern = "/".join("**" if s is None else "".join(s) for s in segments).format(*(f"{{{n}}}" for n in names))
    oracle = "".join("(?:[^/]+/)*" if s is None else "".join(map(PIECES.get, s)) + "/" for s in segments).format(*names)
    expected = {path: found.groupdict() for path in paths if (found := re.fullmatch(oracle, path + "/"))}
    assert Glob(pattern, "here").select(paths) == expected


def test_labels_become_columns_and_a_file_is_read_once(tmp_path):
    recipe = one_source("FILES", "").recipe.replace('"FILES"', '["{m}/*.csv", "{m}/a.*"]')
    files = {"p/a.csv": "x\n1\n", "p/b.csv": "x\n1\n", "q/a.csv": "x\n1\n", "q/deeper/a.csv": "x\n1\n"}
    report = build(tmp_path, recipe.replace("by = []", 'by = ["m"]'), files)
    assert report.tables == {"t": [{"m": "p", "n": 2}, {"m": "q", "n": 1}]}
