"""A `rows-aggregate-v1` bundle becomes a recipe that derives, and binds, the same numbers."""

import pytest

import vac
from support import codes, write_files
from vac.vac0.recipe import write_recipe
from vac0.builders import GONE, certlab, rows


def convert(bundle, tmp_path):
    report = vac.bundle(write_recipe(bundle.write(tmp_path / "old")), tmp_path / "new")
    assert report.refusals == []
    return vac.verify(tmp_path / "new")


@pytest.mark.parametrize("version", ["0.1", "0.2"])
def test_the_recipe_gives_the_same_numbers_and_the_same_claim(tmp_path, version):
    old = rows(version).verify(tmp_path / "old")
    new = convert(rows(version), tmp_path)
    assert new.claim == old.claim
    unrounded = {row["name"]: float(row["unrounded"]) for row in old.tables["run.formulas"]}
    assert {name: float(value) for name, value in new.tables["run"][0].items()} == pytest.approx(unrounded, rel=1e-15)
    compared = [(cell.column, cell.shown) for cell in new.cells]
    assert sorted(compared) == sorted([*old.tables["run"][0].items(), ("accuracy", "0.67")])


@pytest.mark.parametrize(
    ("edits", "code"),
    [
        ({"run.json/cases/2/passed": True}, "surface-mismatch"),
        ({"summary/accuracy": 0.9}, "surface-mismatch"),
        ({"run.json/cases/2/id": "a"}, "duplicate-row"),
        ({"run.json/cases/2": GONE}, "population-short"),
    ],
)
def test_the_recipe_binds_the_declared_numbers_and_the_population(tmp_path, edits, code):
    recipe = write_recipe(rows().write(tmp_path / "old"))
    rows().edit(edits).write(tmp_path / "old")
    assert code in codes(vac.bundle(recipe, tmp_path / "new"))


@pytest.mark.parametrize(
    ("prose", "shown"),
    [
        ("GPT-4 gets 2/3 (67%), in ½ s.", "GPT-4 gets `2/3` `(67%)`, in `½` s."),
        ('It has {braces}, "quotes",\n`3 spans`, \\ \x7f and 😀.', None),
        ("A stray ` before 5.", "A stray ' before `5`."),
    ],
)
def test_any_prose_bundles(tmp_path, prose, shown):
    new = convert(rows().edit({"/claim/capability": prose, "/subject/id": prose, "/claim/scope": prose}), tmp_path)
    assert (new.claim.title, new.claim.statement, new.claim.scope) == (shown or prose, shown or prose, prose)
    assert any(note.startswith("claim.statement says") for note in new.not_verified)


def test_names_and_paths_that_a_recipe_cannot_spell(tmp_path):
    path = "evidence/1 [a]{b}*.dat"
    recompute = {
        "pass@1": {"op": "rate_true", "field": "is ok?"},
        "pass_1": {"op": "sum", "field": "in"},
        "in": {"op": "max", "field": "in"},
        "id": {"op": "count"},
    }
    other = {"profile": "rows-aggregate-v1", "artifact": path, "recompute": recompute}
    other["expect"] = {"pass@1": 0.5, "pass_1": 0.30000000000000004, "in": 0.2, "id": 2}
    bundle = rows().attach(path, [{"is ok?": True, "in": 0.1, "id": 1}, {"is ok?": False, "in": 0.2, "id": 1}])
    new = convert(bundle.set("/results/checks", lambda checks: [*checks, other, checks[0]]), tmp_path)
    assert len(new.tables) == 3
    assert [sorted(map(float, table[0].values())) for table in new.tables.values()].count([0.2, 0.3, 0.5, 2]) == 1


@pytest.mark.parametrize(("places", "declared", "compared"), [(-1, 0, False), (20, 0.5833333333333334, True)])
def test_rounding_that_places_cannot_express(tmp_path, places, declared, compared):
    new = convert(rows().edit({"check/recompute/average/round": places, "check/expect/average": declared}), tmp_path)
    assert any(cell.column == "average" for cell in new.cells) == compared
    assert ("`average` is not compared" in (tmp_path / "old/vac.toml").read_text(encoding="utf-8")) != compared


def test_an_unread_file_becomes_an_attachment_and_an_unlisted_one_stays_behind(tmp_path):
    new = convert(rows().attach("notes.md", "Hello").set("README", "Hi"), tmp_path)
    assert [artifact.path for artifact in new.artifacts] == [
        f"evidence/{n}" for n in ("notes.md", "run.json", "vac.json")
    ]


@pytest.mark.parametrize(
    ("bundle", "why"),
    [
        (certlab(), "uses certlab-bundle-v1"),
        (rows().set("check/expect/n", 4), "summary-mismatch at results.checks"),
        (rows().set("/vac_version", GONE), "not the folder of a VAC"),
    ],
)
def test_what_cannot_be_converted_says_why(tmp_path, bundle, why):
    with pytest.raises(vac.VacError, match=why):
        write_recipe(bundle.write(tmp_path))
    assert not (tmp_path / "vac.toml").exists()


def test_a_recipe_is_never_overwritten(tmp_path):
    write_files(rows().write(tmp_path), {"vac.toml": "mine"})
    with pytest.raises(vac.VacError, match="exists already"):
        write_recipe(tmp_path)
    assert (tmp_path / "vac.toml").read_bytes() == b"mine"
