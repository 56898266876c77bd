"""The verdict as a shields.io endpoint file."""

import json

from vac_verifier.report import Report


def badge(report: Report) -> str:
    """The JSON text of a shields.io endpoint. It holds no word of the publisher's."""
    color = "brightgreen" if report else "red"
    return json.dumps({"schemaVersion": 1, "label": "vac", "message": report.verdict, "color": color}) + "\n"
