"""SPEC.md, section 14: flaws that only a recipe, or the folder around it, can have."""

import os

import vac
from refusals.case import BOARD, Case, one_source, runs
from support import write_files


def case(site, flaw, project=BOARD, **rest):
    return Case(site, flaw, project, in_recipe=True, **rest)


def recipe(old, new):
    return BOARD.but(old, new).write


def expression(name, text, says=""):
    return case("recipe-expression", recipe("mean(acc)", text), name=name, says=says)


def file(name, content):
    return lambda folder: write_files(folder, {name: content})


def linked_to(target):
    def change(folder):
        (folder / "runs.jsonl").rename(folder / target)
        (folder / "runs.jsonl").symlink_to(target)

    return change


def replaced_by(make):
    def change(folder):
        (folder / "runs.jsonl").unlink()
        make(folder / "runs.jsonl")

    return change


def bundled(then=None):
    def change(folder):
        assert vac.bundle(folder, folder.parent / "out")
        write_files(folder.parent, then or {})

    return change


def outdated(name, flaw):
    check = {"check": True}
    return case("bundle-out-of-date", flaw, name=name, twin=bundled(), options=check, twin_options=check)


CASES = {
    "recipe-invalid": [
        case("recipe-syntax", recipe("floor = 0.5", "floor = "), says="line 8"),
        case(
            "recipe-syntax", file("vac.toml", b"# \xe9"), twin=file("vac.toml", "\ufeff" + BOARD.recipe), name="bytes"
        ),
        case("recipe-unknown-key", recipe("order =", "ordr ="), says="Did you mean `order`"),
        case("recipe-shape", recipe('key = ["model"]\n', ""), name="no-key", says="key = []"),
        case("recipe-shape", recipe('by = ["model"]', 'by = "model"'), name="no-list", says="square brackets"),
        case("recipe-shape", recipe('t = "int"', 't = "integer"'), name="type", says="'int'"),
        case("recipe-value", recipe("floor = 0.5", "floor = nan"), name="nan"),
        case("recipe-value", recipe("floor = 0.5", 'floor = [1, "a"]'), name="mixed"),
        case("recipe-value", recipe("floor = 0.5", "floor = { a = 1 }"), name="table"),
        case("recipe-path", recipe('t = "int"', 't = { type = "int", at = "t" }'), name="root"),
        case("recipe-path", recipe('t = "int"', 't = { type = "int", at = "row.t[" }'), name="step"),
        expression("syntax", "mean(acc"),
        expression("unbalanced", "mean(acc)) + (1"),
        expression("empty", "", "empty"),
        expression("function", "men(acc)", "Did you mean `mean`"),
        expression("attribute", "mean(acc.real)", "`at`"),
        expression("power", "mean(acc) ** 2"),
        expression("deep", "count()" + " + 1" * 91, "deep"),
        expression("very-deep", "-" * 100_000 + "count()"),
    ],
    "missing-file": [
        case("project-file-missing", recipe("runs.jsonl", "run.jsonl"), says="Did you mean `runs.jsonl`"),
        case("project-file-missing", recipe("publish =", 'protected = "*.py"\npublish ='), name="protected"),
    ],
    "unsafe-path": [
        case("project-link-outside", linked_to("../rows"), twin=linked_to("rows")),
        case("project-file-special", replaced_by(lambda path: path.symlink_to("nothing")), name="broken-link"),
        case("project-file-special", replaced_by(lambda path: os.mkfifo(path, 0o600)), name="pipe"),
    ],
    "row-invalid": [
        case(
            "csv-decimal-ambiguous",
            file("s.csv", "x;y\n1,234;a\n"),
            one_source("s.csv", "x;y\n1,234;a\n0,5;b\n", 'x = "number"'),
        ),
        case(
            "time-ambiguous",
            file("s.csv", "x\n03/04/2026\n"),
            one_source("s.csv", "x\n03/04/2026\n13/04/2026\n", 'x = "time"'),
            says="%d/%m/%Y",
        ),
        case("csv-title-ambiguous", file("s.csv", "1,a\nx,y\n2,b\n"), one_source("s.csv", "Scores,\nx,y\n2,b\n")),
    ],
    "bundle-outdated": [
        outdated("new-rows", bundled({"project/runs.jsonl": runs(0, acc=0.4)})),
        outdated("damaged", bundled({"out/evidence/runs.jsonl": ""})),
        outdated("no-bundle", file("note.txt", "")),
    ],
}
