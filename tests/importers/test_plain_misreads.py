"""Plain files that could be read in a wrong way give the right number, or none."""

import pytest
from publishing import STATED, bundled, verified

import vac
from refusals.credentials import TOKEN
from support import codes, write_files
from vac.importers import init


def test_every_group_of_a_nested_file_is_read(tmp_path):
    scores = {"go": [0, 0], "js": [1, 1, 1]}
    groups = {
        k: {"n": len(v), "details": [{"name": f"t{i}", "s": s} for i, s in enumerate(v)]} for k, v in scores.items()
    }
    statement = verified(tmp_path / "p", {"a.json": {"languages": groups}}).claim.statement
    assert statement == "There are 5 rows. The mean of s is 0.6000."


def test_what_is_left_out_is_in_the_claim(tmp_path):
    rows = [{"id": 1, "s": 1}, {"id": 2, "s": 0}]
    report = verified(tmp_path / "p", {"a.json": {"v": 1, "kept": rows, "lost": rows[:1]}, "b.jsonl": '{"id": 1'})
    assert report.claim.limitations[-1].endswith("not counted: doc.lost[i] of a.json, b.jsonl.")


@pytest.mark.parametrize(
    "text",
    [
        '"model","score"\n"1","a",0.5\n"2","b",0.25\n"3","c",1\n',
        "model,task,result\na,t1,pass,\na,t2,fail,\nb,t1,pass,\n",
        "model,score\na,0,5\nb,0,25\n",
        "a,0.5\nb,0.25\nc,1\n",
        "Results, March run\nmodel,score\na,1\nb,0\n",
        "Autor;Labor\nStand;15.03.2026\n\nModell;Punkte\na;0,5\nb;1\n",
    ],
)
def test_an_unclear_header_is_never_guessed(text, tmp_path):
    assert verified(tmp_path / "honest", {"a.csv": "Results, March\nmodel,task,score\na,x,N/A\nb,x,1\n"})
    with pytest.raises(vac.VacError, match="title_rows"):
        init(write_files(tmp_path / "p", {"a.csv": text}), **STATED)


def test_another_column_does_not_settle_a_thousands_mark(tmp_path):
    init(write_files(tmp_path / "p", {"a.csv": 'model,latency,heat\nA,"1,234",0.7\nB,"2,500",0.7\n'}), **STATED)
    assert codes(bundled(tmp_path / "p")) == {"row-invalid"}


@pytest.mark.parametrize(
    ("rows", "mean"),
    [("Summe,4", 2), (",4", 2), ("Total,4\nAverage,2", 2), ("Total,4\nC,1\nD,1\nTotal,2", 1.5), ("sum,5", 3)],
)
def test_a_total_is_told_by_its_value(rows, mean, tmp_path):
    report = verified(tmp_path / "p", {"a.csv": f"model,score\nA,1\nB,3\n{rows}\n"})
    assert report.claim.statement.endswith(f"is {mean:.4f}.")


def test_a_legacy_encoding_is_named_and_then_read(tmp_path):
    folder = write_files(tmp_path / "p", {"a.csv": "model;score\nbéta;0,5\nb;1\n".encode("cp1252")})
    with pytest.raises(vac.VacError, match="--encoding"):
        init(folder, **STATED)
    init(folder, encoding="cp1252", **STATED)
    assert bundled(folder).claim.statement.endswith("is 0.7500.")


def test_a_note_holds_no_credential(tmp_path):
    text = "id,s\n" + "".join(f"{n},0.{n}\n" for n in range(30)) + f"31,{TOKEN}\n"
    notes = " ".join(init(write_files(tmp_path / "p", {"a.csv": text}), **STATED).notes)
    assert "[a credential]" in notes
    assert TOKEN[-10:] not in notes


def test_a_disabled_test_has_not_passed(tmp_path):
    cases = '<testcase name="a" status="run"/><testcase name="b" status="notrun"/>'
    report = verified(tmp_path / "p", {"a.xml": f'<testsuite tests="2" failures="0" skipped="0">{cases}</testsuite>'})
    assert report.claim.statement.startswith("Of 2 tests, 1 passed")
