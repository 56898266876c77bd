"""From a folder of logs to a verdict, as a publisher who edits nothing would go."""

import json

import pytest

import vac
from support import codes, write_files
from vac.importers import init

STATED = {"title": "A title", "scope": "A scope.", "limitations": ["A limitation."]}


def bundled(folder):
    return vac.bundle(folder, folder.parent / f"{folder.name}-bundle")


def published(folder, files=None, **options):
    """The report on a folder that `init` has just written the recipe for."""
    write_files(folder, {name: as_content(content) for name, content in (files or {}).items()})
    init(folder, **STATED | options)
    return bundled(folder)


def verified(folder, files=None, **options):
    report = published(folder, files, **options)
    assert report, [f"{each.code} {each.where} {each.message}" for each in report.refusals]
    return report


def as_content(content):
    return content if isinstance(content, str | bytes) else json.dumps(content)


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def assert_mismatch(report):
    assert codes(report) == {"surface-mismatch"}


def only_row(report, table):
    (row,) = report.tables[table]
    return row


def about(expected):
    """Equal to a number as a report writes it."""

    class About:
        __hash__ = None

        def __eq__(self, written):
            return float(written) == pytest.approx(expected)

        def __repr__(self):
            return f"about({expected})"

    return About()


def underived(report):
    """The names of the harness's numbers that are listed as not verified."""
    return {line.split("`")[1].partition(".")[2] for line in report.not_verified if "nothing derives it" in line}
