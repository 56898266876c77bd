import json
import sys
import tomllib
import types

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from publishing import STATED, bundled, verified

from support import codes, run_vac, write_files
from vac import VacError
from vac.importers import init, toml_text

FILES = {"a.csv": "id,score\n1,0.5\n2,1\n"}


def test_init_and_then_bundle(tmp_path):
    write_files(tmp_path, {"a\u202e.jsonl": '{"id": 1, "score": 1}\n', "b\x1b[2J.json": "{"})
    done = run_vac("init", "--title", "T", "--scope", "S", "--limitation", "A", "--limitation", "B", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Candidate keys: id" in done.stdout
    assert not {"\x1b", "\u202e"} & set(done.stdout)
    assert bundled(tmp_path).claim.limitations[:-1] == ["A", "B"]


def test_a_recipe_is_never_overwritten(tmp_path):
    done = run_vac("init", write_files(tmp_path, FILES | {"vac.toml": "mine"}))
    assert (done.returncode, (tmp_path / "vac.toml").read_text()) == (2, "mine")
    assert "exists already" in done.stderr


@pytest.mark.parametrize("template", [None, "drift-board"])
@pytest.mark.parametrize("left_out", STATED)
def test_what_only_a_person_can_say_is_not_invented(tmp_path, left_out, template):
    stated = {key: text for key, text in STATED.items() if key != left_out}
    assert init(write_files(tmp_path / "p", FILES), template=template, **stated).unfinished == [left_out]
    assert codes(bundled(tmp_path / "p")) == {"draft-incomplete"}


@pytest.mark.parametrize(
    ("title", "shown"),
    [
        ("GPT-4 at {temperature} }", "GPT-4 at {temperature} }"),
        ("Run 7, 2026: 95% (8B)", "Run `7`, `2026`: `95%` `(8B)`"),
        ('`3 shots` of a"b\\c\n[x]` ½', "`3 shots` of a\"b\\c [x]' `½`"),
    ],
)
def test_a_title_is_plain_text(tmp_path, title, shown):
    assert verified(tmp_path / "p", FILES, title=title).claim.title == shown


@settings(max_examples=100, deadline=None, database=None)
@given(st.text())
def test_no_text_escapes_its_string_or_its_comment(text):
    keys = {"a": text, "b": {text: [text]}}
    assert tomllib.loads(toml_text.section("[t]", keys, text)) == {"t": keys}


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"notes.txt": ""}, {}, "has no rows"),
        ({"a.jsonl": '{"a": 1}\n{'}, {}, "a.jsonl:2: This is not valid JSON"),
        ({"a.eval": "no zip"}, {}, "cannot be read as a zip file"),
        ({"a.parquet": "no"}, {}, "cannot be read as Parquet"),
        ({"a.csv": "a,b\né,1\n".encode("cp1252")}, {}, "not UTF-8"),
        ({"a.csv": "1,2\n3,4\n"}, {}, "no rows with named columns"),
        ({}, {}, "is not a folder"),
        (FILES, {"template": "../x"}, "agent-cost or drift-board"),
        (FILES, {"scope": " "}, "must not be blank"),
        (FILES, {"title": "\udcff"}, "valid Unicode"),
    ],
)
def test_bad_input_is_an_error_and_writes_nothing(tmp_path, files, options, message):
    with pytest.raises(VacError, match=message):
        init(write_files(tmp_path / "p", files), **options)
    assert not (tmp_path / "p/vac.toml").exists()


def test_bundles_hidden_folders_and_installed_packages_are_passed_over(tmp_path):
    others = (".cache/b.csv", "node_modules/b.csv", "env/b.csv", "env/pyvenv.cfg", "old/vac.json", "old/evidence/b.csv")
    report = verified(tmp_path / "p", FILES | dict.fromkeys(others, "x\n1\n"))
    assert [artifact.path for artifact in report.artifacts] == ["evidence/a.csv"]


def test_an_earlier_bundle_goes_to_its_own_converter(tmp_path, monkeypatch):
    converter = types.SimpleNamespace(write_recipe=lambda folder: folder / "converted.toml")
    monkeypatch.setitem(sys.modules, "vac.vac0.recipe", converter)
    write_files(tmp_path, FILES | {"vac.json": json.dumps({"vac_version": "0.1"})})
    assert init(tmp_path).recipe == tmp_path / "converted.toml"
