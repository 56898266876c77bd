"""An audit in which `naive.py` judges every copy that verifies."""

import json
import re
import unicodedata
from fractions import Fraction
from functools import lru_cache
from unittest import mock

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from naive_rows import label_names, read_rows

import naive
import vac
from vac.auditing import run
from vac.auditing.sampling import in_turn

NUMERAL = re.compile(r"[-+]?(\d*)(?:\.(\d+))?(?:[eE]([-+]?\d+))?")


@lru_cache(maxsize=8)
def derived(question, shown):
    """The results, and the tables that are `shown`, published or not."""
    method, rows, childless = json.loads(question)
    for source in method["sources"].values():
        source["columns"] |= {name: {"type": "text"} for name in label_names(source)}
    results = naive.derive(method, rows, childless)
    assert isinstance(results, dict), f"the rows give {results}"
    if shown <= results["tables"].keys():
        return results, results["tables"]
    return results, naive.derive(method | {"publish": list(shown)}, rows, childless)["tables"]


def agrees(cell, places):
    """A numeral may be off by half a unit of its last place, or of the place that a summary declares."""
    if cell["shown"] is None or cell["exact"] is None:
        return cell["exact"] is None and not re.search(r"\d", str(cell["shown"]))
    text = unicodedata.normalize("NFKC", str(cell["shown"])).replace("−", "-").replace(",", "")
    shown, scale = NUMERAL.fullmatch(text.rstrip("\\% ")), 100 if text.endswith("%") else 1
    if not (shown and NUMERAL.fullmatch(str(cell["exact"]))):
        return True
    exact, unit = Fraction(cell["exact"]) * scale, Fraction(10) ** (int(shown[3] or 0) - len(shown[2] or ""))
    return abs(Fraction(shown[0]) - exact) <= max(unit / 2, Fraction(1, 2 * 10**places), abs(exact) / 10**9)


def judge(folder, report):
    """Raises AssertionError unless every number of the report, and of the manifest, is what the rows give."""
    manifest, report = json.loads((folder / "vac.json").read_bytes()), report.model_dump()
    method = manifest["method"]
    read = {name: read_rows(source, folder / "evidence") for name, source in method["sources"].items()}
    rows, childless, passed_over = ({name: each[part] for name, each in read.items()} for part in range(3))
    shown = frozenset(cell["table"] for cell in report["cells"] if cell["table"])
    results, tables = derived(json.dumps([method, rows, childless]), shown)
    sources = {
        name: entry | naive.unless_empty(passed_over=passed_over[name])
        for name, entry in results["ledger"]["sources"].items()
    }
    results = results | {"ledger": results["ledger"] | {"sources": sources}}
    # As text, or true would equal 1.
    assert naive.canonical({name: report[name] for name in results}) == naive.canonical(results), "the report differs"
    assert naive.canonical(manifest["results"]) == naive.canonical(results), "the manifest differs"
    places = {
        (surface["table"], column): count
        for surface in method.get("surfaces", [])
        for column, count in surface.get("places", {}).items()
    }
    for cell in report["cells"]:
        holders = tables[cell["table"]] if cell["table"] else [results["values"]]
        (value,) = (row[cell["column"]] for row in holders if cell["key"].items() <= row.items())
        assert isinstance(value, list) or cell["exact"] == value, f"the exact value differs: {cell}"
        assert agrees(cell, places.get((cell["table"], cell["column"]), 50)), f"the shown value differs: {cell}"


def judged_audit(bundle, **options):
    """The audit's report, and the oracle's objections."""
    examine, judged, objections = run.examine_bundle, [], []

    def watched(path, *arguments, **keywords):
        examined = examine(path, *arguments, **keywords)
        if examined.report and path != bundle:
            judged.append(path)
            try:
                judge(path, examined.report)
            except AssertionError as error:
                objections.append(str(error).partition("\n")[0])
        return examined

    with mock.patch.object(run, "examine_bundle", watched):
        report = vac.audit(bundle, **options)
    assert report.crashes == []
    assert len(judged) == len(report.survivors) + 1, "each survivor is judged, and the copy before any edit"
    return report, objections


def only(monkeypatch, wanted):
    """Keep the search to some edits, so that all of those can be tried."""
    monkeypatch.setattr(run, "in_turn", lambda *given: filter(wanted, in_turn(*given)))


def make_key(folder):
    """A private key, and a list of signers that trusts it."""
    key, form = Ed25519PrivateKey.generate(), serialization
    (folder / "key").write_bytes(key.private_bytes(form.Encoding.PEM, form.PrivateFormat.OpenSSH, form.NoEncryption()))
    public = key.public_key().public_bytes(form.Encoding.OpenSSH, form.PublicFormat.OpenSSH)
    (folder / "signers").write_bytes(b"publisher@example.org " + public + b"\n")
    return folder / "key", folder / "signers"
