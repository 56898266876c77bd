"""The names and the bytes of a bundle's files, where platforms differ and where a limit falls."""

import os
import runpy
import stat
import sys
from contextlib import nullcontext
from types import SimpleNamespace
from unittest import mock

import pytest

import vac
from refusals.archives import CONTAINERS, packed
from refusals.case import BOARD, pin, put, tree
from support import sites, write_files
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle import container
from vac_verifier.bundle.globs import Glob
from vac_verifier.bundle.paths import check_distinct, check_path, litter_hint
from vac_verifier.bundle.zips import BLOCK
from vac_verifier.refusals import Findings, Refused


def listing(folder):
    """Each file that is admitted, as None, and each entry that is refused, with the site."""
    with container.open_container(folder, Meter(Budget()), Findings(10)) as found:
        return dict.fromkeys(found.files) | {path: refused.refusal.site for path, refused in found.refused.items()}


def test_a_path_has_at_most_1024_bytes():
    check_path("é" * 512)
    with pytest.raises(Refused, match="path-characters"):
        check_path("é" * 512 + "x")


def test_a_glob_has_at_most_1024_characters():
    assert Glob("é" * 1024, "files").select(["é" * 1024]) == {"é" * 1024: {}}
    with pytest.raises(Refused, match="glob-syntax"):
        Glob("é" * 1025, "files")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems cannot make such a path")
def test_a_folder_of_the_longest_path_is_entered_and_one_beyond_it_is_not(tmp_path):
    longest, beyond = (("d" * 199 + "/") * 5 + "d" * size + "/x" for size in (22, 23))
    assert len(longest) == 1024
    write_files(tmp_path, {f"{longest}/file": "", f"{beyond}/file": ""})
    assert listing(tmp_path) == {f"{longest}/file": "path-characters", beyond: "path-characters"}


@pytest.mark.parametrize(
    ("tag", "site"),
    [(0xA0000003, "entry-not-regular"), (0x9000001A, None), (0x80000013, None)],
    ids=["junction", "onedrive", "deduplicated"],
)
def test_a_reparse_point_of_windows_is_refused_only_if_it_names_another_place(tag, site, tmp_path):
    status = SimpleNamespace(st_mode=stat.S_IFDIR if site else stat.S_IFREG, st_size=0, st_reparse_tag=tag)
    item = SimpleNamespace(name="entry", path="entry", stat=lambda **_: status)
    with mock.patch("os.scandir", side_effect=[nullcontext([item])]):
        assert listing(tmp_path) == {"entry": site}


def test_a_directory_is_read_where_the_system_lacks_the_flags_against_links_and_pipes(tmp_path):
    with mock.patch.dict(vars(os)):
        for flag in ("O_NOFOLLOW", "O_NONBLOCK"):
            vars(os).pop(flag, None)
        open_container = runpy.run_path(container.__file__)["open_container"]
    with open_container(write_files(tmp_path, {"a": "rows\r\n"}), Meter(Budget()), Findings(1)) as found:
        assert b"".join(found.blocks("a")) == b"rows\r\n"


@pytest.mark.parametrize("form", CONTAINERS)
def test_a_large_file_is_held_4_mib_at_a_time(form, tmp_path):
    path = packed(form)(write_files(tmp_path / "bundle", {"large": bytes(9 << 20)}))
    with container.open_container(path, Meter(Budget()), Findings(1)) as found:
        assert [len(block) for block in found.blocks("large")] == [4 << 20, 4 << 20, 1 << 20]


@pytest.mark.parametrize(
    ("path", "blamed"),
    [("__MACOSX/bundle/x", "macOS"), ("evidence/._x", "macOS"), ("._x/y", "A file"), ("evidence/__MACOSX", "A file")],
)
def test_the_hint_says_what_left_the_litter(path, blamed):
    assert litter_hint(path).startswith(blamed)


@pytest.mark.parametrize("tail", [b"\r\nend\r\n", b"\rend\r\n", b"\r"], ids=["split-crlf", "lone-cr", "last-cr"])
def test_converted_line_ends_are_named_when_a_block_ends_in_a_carriage_return(tail, tmp_path):
    converted = b"\r\n".ljust(BLOCK - 1, b".") + tail
    project = BOARD.but("[claim]", '[claim]\nattachments = "log"', files={"log": ""})
    bundle = project.bundle(tmp_path)
    pin("log", converted.replace(b"\r\n", b"\n"))(bundle)
    assert vac.verify(bundle)
    (bundle / "evidence/log").write_bytes(converted)
    assert sites(vac.verify(bundle)) == {"digest-line-ends"}


def test_an_unused_file_is_found_although_no_table_can_be_derived(tmp_path):
    bundle = BOARD.bundle(tmp_path)
    put("method.tables.board.require", {"never": tree("t > 9")})(bundle)
    pin("stray", "x")(bundle)
    assert "artifact-unused" in sites(vac.verify(bundle))


@pytest.mark.parametrize(("other", "expected"), [("a/A", ["path-collision"]), ("A/A", [])])
def test_a_folder_is_compared_with_a_folder_and_not_with_a_file_of_its_name(other, expected):
    check_distinct(["A/0", other], findings := Findings(9))
    assert [site for site, *_ in findings.refused] == expected
