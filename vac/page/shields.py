"""The verdict as a shields.io endpoint file."""

import json

from vac_verifier.report import Report


def badge(report: Report) -> str:
    """The JSON text of a shields.io endpoint. It holds no word of the publisher's."""
    return endpoint(report.verdict, {"verified": "brightgreen", "refused": "red"}.get(report.verdict, "lightgrey"))


def endpoint(message: str, color: str) -> str:
    return json.dumps({"schemaVersion": 1, "label": "vac", "message": message, "color": color}) + "\n"
