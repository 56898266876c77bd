"""Every refusal of a 0.x bundle: its permanent site id, its code, its rule in docs/vac0.md, and the next step."""

from typing import NamedTuple

from vac_verifier.refusals import Refused
from vac_verifier.report import Kind, Refusal

_CODES: dict[Kind, str] = {
    "contradicted": "sha256-mismatch issuer-commit-mismatch raw-aggregate-mismatch summary-mismatch stamp-mismatch "
    "summary-outruns-checks",
    "incomplete": "missing-manifest draft-incomplete empty-limitations missing-issuer-commit missing-artifact "
    "check-artifact-not-listed evidence-unchecked",
    "malformed": "unsafe-archive invalid-json schema-violation duplicate-artifact unknown-profile unsafe-bundle "
    "unlisted-file artifact-unparsable unscopable-check",
    "untrusted": "signer-unknown method-changed history-rewritten",
}
KINDS: dict[str, Kind] = {code: kind for kind, codes in _CODES.items() for code in codes.split()}


class Site(NamedTuple):
    code: str
    rule: str
    hint: str
    kind: Kind | None = None
    """Where the format's code is broader than what this site knows."""


_SCHEMA = "schema-violation"
_UNPARSABLE = "artifact-unparsable"
_MISMATCH = "raw-aggregate-mismatch"
_OUTRUNS = "summary-outruns-checks"
_EMIT = "The issuer has to write this file again from the rows, and pin the new hash."
_ROW = "The issuer has to correct the row, and all that is counted from it."
_CONVERT = "Ask the issuer for a vac-bundle/1 bundle, or verify this one without that demand."
_FLOOR = "The issuer has to publish the floor, as `rel_floor` in a 0.2 bundle."

SITES: dict[str, Site] = {
    "vac0-archive": Site("unsafe-archive", "FILES", "Archive the bundle's folder alone, with regular files only."),
    "vac0-entry": Site("unsafe-bundle", "FILES", "A bundle holds regular files only, under portable names."),
    "vac0-file-missing": Site("missing-artifact", "FILES", "Fetch the whole bundle, from one commit."),
    "vac0-file-unlisted": Site("unlisted-file", "FILES", "Move the file out of the bundle's folder."),
    "vac0-digest": Site("sha256-mismatch", "FILES", "Fetch it again, with no conversion of line ends."),
    "vac0-file-changed": Site("sha256-mismatch", "FILES", "Let nothing write to a bundle while it is verified."),
    "vac0-manifest-json": Site("invalid-json", "JSON", "Write plain UTF-8 JSON, with no repeated key and no NaN."),
    "vac0-artifact-depth": Site("invalid-json", "JSON", "Flatten the file, and pin the new hash."),
    "vac0-artifact-json": Site(_UNPARSABLE, "JSON", "Write plain UTF-8 JSON, with no repeated key and no NaN."),
    "vac0-artifact-text": Site(_UNPARSABLE, "JSON", "Save the file as UTF-8, and pin the new hash."),
    "vac0-draft": Site("draft-incomplete", "MANIFEST", "The issuer has to replace the marker."),
    "vac0-member": Site(_SCHEMA, "MANIFEST", "The issuer has to correct this member of vac.json."),
    "vac0-limitations": Site("empty-limitations", "MANIFEST", "The issuer has to say what the claim does not cover."),
    "vac0-listed-twice": Site("duplicate-artifact", "MANIFEST", "List each file once."),
    "vac0-profile": Site("unknown-profile", "MANIFEST", "Name one of the seven profiles."),
    "vac0-replay-commit": Site("missing-issuer-commit", "MANIFEST", "Name the commit that the replay starts from."),
    "vac0-commits-differ": Site("issuer-commit-mismatch", "MANIFEST", "Both have to name the commit that was run."),
    "vac0-check-member": Site(_SCHEMA, "CHECKS", "Remove it: it would look checked, and is not."),
    "vac0-reference": Site("check-artifact-not-listed", "CHECKS", "List the file under `evidence`, spelt alike."),
    "vac0-scope": Site("unscopable-check", "CHECKS", "Give each check's first file a plain name of its own."),
    "vac0-unchecked": Site(
        "evidence-unchecked", "CHECKS", "The issuer has to name each in a check that reads it, or leave it out."
    ),
    "vac0-shape": Site(_UNPARSABLE, "CHECKS", "The issuer has to write the file in the shape that its profile reads."),
    "vac0-denominator": Site(_UNPARSABLE, "CHECKS", "Publish the rows: a score of none says nothing.", "incomplete"),
    "vac0-expect-shape": Site(_SCHEMA, "CHECKS", "Declare at least one of the profile's quantities."),
    "vac0-expect-name": Site("summary-mismatch", "CHECKS", "Declare only quantities that the profile computes."),
    "vac0-expect-value": Site("summary-mismatch", "CHECKS", "The issuer has to declare what the rows give."),
    "vac0-stamp": Site("stamp-mismatch", "CHECKS", "The manifest and the file have to come from the same run."),
    "vac0-headline-missing": Site(_UNPARSABLE, "CHECKS", "The report has to show its headline.", "incomplete"),
    "vac0-summary-value": Site(_OUTRUNS, "SUMMARY", "The issuer has to declare what the rows give."),
    "vac0-summary-name": Site(_OUTRUNS, "SUMMARY", "Declare only numbers that a check computes.", "incomplete"),
    "vac0-summary-type": Site(_OUTRUNS, "SUMMARY", "Write it as a JSON number, so that it is compared.", "malformed"),
    "vac0-certlab-row": Site(_MISMATCH, "CERTLAB", _ROW),
    "vac0-certlab-headline": Site(_MISMATCH, "CERTLAB", _EMIT),
    "vac0-fleet-line": Site(_MISMATCH, "FLEET", _ROW),
    "vac0-fleet-line-twice": Site(_MISMATCH, "FLEET", _ROW),
    "vac0-fleet-row-extra": Site(_MISMATCH, "FLEET", _EMIT),
    "vac0-fleet-row-missing": Site(_MISMATCH, "FLEET", _EMIT),
    "vac0-fleet-statistic": Site(_MISMATCH, "FLEET", _EMIT),
    "vac0-evalmut-polarity": Site(_MISMATCH, "EVALMUT", _ROW),
    "vac0-evalmut-tally": Site(_MISMATCH, "EVALMUT", _EMIT),
    "vac0-evalmut-score": Site(_MISMATCH, "EVALMUT", _EMIT),
    "vac0-evalmut-holes": Site(_MISMATCH, "EVALMUT", _EMIT),
    "vac0-evalmut-fixtures-version": Site("unknown-profile", "EVALMUT", "Only version 1 of this file is defined."),
    "vac0-evalmut-case-count": Site(_MISMATCH, "EVALMUT", _EMIT),
    "vac0-evalmut-case-unknown": Site(_MISMATCH, "EVALMUT", "Publish the fixtures that the run used."),
    "vac0-evalmut-operator-unknown": Site(_MISMATCH, "EVALMUT", "Publish the catalog that the run used."),
    "vac0-evalmut-operator": Site(_MISMATCH, "EVALMUT", "Publish the catalog that the run used."),
    "vac0-evalmut-headline": Site(_MISMATCH, "EVALMUT", _EMIT),
    "vac0-battery-flag": Site(_MISMATCH, "BATTERY", _ROW),
    "vac0-battery-metric": Site(_MISMATCH, "BATTERY", _EMIT),
    "vac0-battery-kind": Site(_MISMATCH, "BATTERY", _EMIT),
    "vac0-battery-key": Site(_SCHEMA, "BATTERY", "Name the key of `protocol.hashes` that stamps this battery."),
    "vac0-variance-row": Site(_MISMATCH, "VARIANCE", _ROW),
    "vac0-variance-metric": Site(_MISMATCH, "VARIANCE", _EMIT),
    "vac0-variance-runs": Site(_MISMATCH, "VARIANCE", "Publish the same number of runs for every task."),
    "vac0-rows-recipe": Site(_SCHEMA, "ROWS", "A recipe has `op`, and may have `field` and `round`."),
    "vac0-rows-field": Site(_MISMATCH, "ROWS", "Give every row this field, with that type."),
    "vac0-rows-overflow": Site(_MISMATCH, "ROWS", "Publish the rows in a larger unit."),
    "vac0-drift-tasks": Site(_MISMATCH, "DRIFT", "List each task once, and count them in `tasks`."),
    "vac0-drift-point": Site(_MISMATCH, "DRIFT", _ROW),
    "vac0-drift-accuracy": Site(_MISMATCH, "DRIFT", _ROW),
    "vac0-drift-floor": Site(_SCHEMA, "DRIFT", "Declare the reliability below which a run is left out."),
    "vac0-drift-floor-differs": Site(_MISMATCH, "DRIFT", "State one floor in the check, the metrics and the table."),
    "vac0-drift-standings-head": Site(_MISMATCH, "DRIFT", _EMIT),
    "vac0-drift-standing": Site(_MISMATCH, "DRIFT", _EMIT),
    "vac0-drift-table": Site(_MISMATCH, "DRIFT", _EMIT),
    "vac0-drift-flips": Site(_MISMATCH, "DRIFT", _EMIT),
    "vac0-drift-narrative": Site(_MISMATCH, "DRIFT", _EMIT),
    "vac0-floor-standing": Site(_MISMATCH, "FLOOR", _FLOOR, "incomplete"),
    "vac0-floor-table": Site(_MISMATCH, "FLOOR", _FLOOR, "incomplete"),
    "vac0-floor-expect": Site("summary-mismatch", "FLOOR", _FLOOR, "incomplete"),
    "vac0-floor-summary": Site(_OUTRUNS, "FLOOR", _FLOOR, "incomplete"),
    "vac0-demand-signers": Site("signer-unknown", "DEMANDS", _CONVERT),
    "vac0-demand-method": Site("method-changed", "DEMANDS", _CONVERT),
    "vac0-demand-since": Site("history-rewritten", "DEMANDS", _CONVERT),
}


class Reason(Refused):
    """A refusal in the terms of the 0.x formats. Raising one ends the check that it is raised in."""

    @property
    def refusal(self) -> Refusal:
        # A file name that is not UTF-8 arrives with lone surrogates, which no report can hold.
        name, where, message, hint = (text.encode(errors="backslashreplace").decode() for text in self.args)
        site = SITES[name]
        return Refusal(
            code=site.code,
            kind=site.kind or KINDS[site.code],
            obligation=f"VAC0-{site.rule}",
            site=name,
            where=where,
            message=message,
            hint=hint or site.hint,
        )
