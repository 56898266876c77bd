"""Every field, replaced in turn by each other JSON type, gives a report."""

import pytest

from support import write_files
from vac.vac0.manifest import MEMBERS
from vac0.builders import BUILDERS, GONE, rows, verify

pytestmark = pytest.mark.usefixtures("own_prose")

VALUES = [None, True, 7, 0.5, "text", [[]], {"key": {}}, GONE]


def paths(value, path):
    """Of an array, only the first item."""
    yield path
    members = value.items() if isinstance(value, dict) else enumerate(value[:1]) if isinstance(value, list) else ()
    for key, member in members:
        yield from paths(member, [*path, key])


def sweep(build, version, roots, folder):
    honest = build(version)
    on_disk = {}
    for path in (path for root in roots for path in paths(honest.get(*root), root)):
        for value in VALUES:
            if type(value) is type(honest.get(*path)) or (value is GONE and len(path) == 1):
                continue
            contents = build(version).set(path, value).contents()
            write_files(folder, {name: data for name, data in contents.items() if on_disk.get(name) != data})
            on_disk = contents
            yield path, value, verify(folder)


@pytest.mark.parametrize("version", ["0.1", "0.2"])
def test_a_manifest_member_of_the_wrong_type_is_refused(tmp_path, version):
    roots = [["vac.json", key] for key in rows().get("vac.json")]
    refused = set()
    for path, value, report in sweep(rows, version, roots, tmp_path):
        if (path[1:], value) == (["vac_version"], GONE):
            assert report is None
        elif (name := ".".join(map(str, path[1:]))) in MEMBERS:
            assert report.verdict == "refused", (path, value)
            refused.add(name)
        else:
            assert report.model_dump_json()
    assert refused == MEMBERS.keys()


@pytest.mark.parametrize("build", BUILDERS)
def test_any_field_of_a_check_or_an_artifact_gives_a_report(tmp_path, build):
    roots = [["vac.json", "results"], ["vac.json", "protocol", "hashes"]]
    roots += [[name] for name in build().files if name != "vac.json"]
    reports = [report for _, _, report in sweep(build, "0.2", roots, tmp_path)]
    assert all(report.model_dump_json() for report in reports)
    assert sum(not report for report in reports) > 0.8 * len(reports) > 100
