"""Each later bundle is honest in itself. Only the earlier one shows what it left out."""

from refusals.case import BOARD, RUNS, Case, pin, runs, untouched
from support import jsonl

MORE = [*RUNS, {"model": "b", "t": 3, "acc": 0.5, "rel": 1}]
KEYLESS = BOARD.but('key = ["model", "t"]', "key = []")


def becomes(project):
    return lambda bundle: project.bundle(bundle.with_name("later"))


def with_rows(text):
    return becomes(BOARD.but(files={"runs.jsonl": text}))


def case(site, flaw, earlier=BOARD.bundle, **more):
    return Case(
        site,
        flaw,
        twin=with_rows(jsonl(MORE)),
        options={"since": earlier},
        twin_options={"since": BOARD.bundle},
        **more,
    )


def forged_earlier(folder):
    pin("runs.jsonl", runs(0, acc=1))(BOARD.bundle(folder))
    return folder


CASES = {
    "history-rewritten": [
        case("earlier-refused", untouched, forged_earlier, says="results.tables.board"),
        case("earlier-other-method", becomes(BOARD.but("floor = 0.5", "floor = 0.05"))),
        case("history-keyless", becomes(KEYLESS), KEYLESS.bundle),
        case("history-unreadable", pin("runs.jsonl", jsonl(RUNS * 2)), also=("key-repeated",)),
        case("row-dropped", with_rows(jsonl(MORE[1:])), says="model=a, t=1"),
        case("row-dropped", with_rows(jsonl(RUNS[:3])), name="excluded-row", says="model=b, t=2"),
        case("row-changed", with_rows(runs(0, acc=0.6)), says="had acc=0.5, and now has acc=0.6"),
        case("row-changed", with_rows(runs(3, rel=0.2)), name="excluded-row"),
    ]
}
