"""Zip and tar files at the edges of BOX-2, and the plain .tar of the 0.x formats."""

import io
import runpy
import struct
import sys
import tarfile
from unittest import mock

import pytest

from refusals.archives import Entry, gzipped, tarred, zipped
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle import zips
from vac_verifier.bundle.container import open_container
from vac_verifier.refusals import Findings, Refused

ENTRIES = [Entry("vac.json", b"{}"), Entry("evidence/a", b"rows")]
FILES = {entry.name: entry.data for entry in ENTRIES}


@pytest.fixture
def unpack(tmp_path):
    def files(data, *, legacy=False, **limits):
        (tmp_path / "archive").write_bytes(data)
        with open_container(tmp_path / "archive", Meter(Budget(**limits)), Findings(1), legacy=legacy) as container:
            return {path: b"".join(container.blocks(path)) for path in container.files}

    return files


def moved(data, by):
    """The zip, with its end record saying that the directory starts further on."""
    return data[:-6] + struct.pack("<IH", struct.unpack("<I", data[-6:-2])[0] + by, 0)


def with_descriptor(size):
    """One member that says that a data descriptor follows it, and so many bytes after it."""
    before, mark, directory = zipped(ENTRIES[:1]).partition(b"PK\1\2")
    flagged = before[:6] + b"\x08" + before[7:] + bytes(size) + mark + directory[:4] + b"\x08" + directory[5:]
    return moved(flagged, size)


def test_a_data_descriptor_has_one_of_its_four_sizes(unpack):
    """APPNOTE 4.3.9: a checksum and two sizes of four or eight bytes, with or without a signature."""
    sizes = {signature + 4 + 2 * width for signature in (0, 4) for width in (4, 8)}
    for size in range(30):
        if size in sizes:
            assert unpack(with_descriptor(size)) == {"vac.json": b"{}"}
        else:
            with pytest.raises(Refused, match=r"archive-damaged.*data follows the members"):
                unpack(with_descriptor(size))


def test_a_zip_may_end_with_a_comment_and_nothing_else(unpack):
    commented = zipped(ENTRIES)[:-2] + struct.pack("<H", 7) + b"comment"
    assert unpack(commented) == FILES
    with pytest.raises(Refused, match="archive-damaged"):
        unpack(commented + b"!")


def test_a_member_cannot_start_before_the_zip():
    assert len(zips.Zip(io.BytesIO(moved(zipped(ENTRIES), 0))).members) == 2
    with pytest.raises(ValueError, match="outside the archive"):
        zips.Zip(io.BytesIO(moved(zipped(ENTRIES), 1)))


@pytest.mark.parametrize(("minor", "library"), [(13, "backports.zstd"), (14, "compression.zstd")])
def test_the_backport_of_zstandard_is_needed_only_before_python_3_14(minor, library):
    libraries = {name: mock.Mock() for name in ("backports.zstd", "compression.zstd")}
    with mock.patch.dict(sys.modules, libraries), mock.patch.object(sys, "version_info", (3, minor, 0, "final", 0)):
        loaded = runpy.run_path(zips.__file__)
    assert loaded["ZstdError"] is libraries[library].ZstdError


def test_a_tar_has_at_most_16_global_fields(unpack):
    def with_fields(count):
        return gzipped(tarred(ENTRIES, pax_headers={f"field{number}": "x" for number in range(count)}))

    assert unpack(with_fields(16)) == FILES
    with pytest.raises(Refused, match=r"archive-damaged.*too many fields"):
        unpack(with_fields(17))


def after_header(**fields):
    """A .tar.gz that starts with an empty file of these properties."""
    member = tarfile.TarInfo("first")
    for name, value in fields.items():
        setattr(member, name, value)
    return gzipped(member.tobuf(tarfile.PAX_FORMAT if member.pax_headers else tarfile.GNU_FORMAT) + tarred(ENTRIES))


def test_an_extended_header_has_at_most_64_kib(unpack):
    def of_size(size):
        return after_header(pax_headers={"comment": "x" * (size - len(f"{size} comment=\n"))})

    assert unpack(of_size(64 * 1024)) == FILES | {"first": b""}
    with pytest.raises(Refused, match=r"archive-damaged.*too large"):
        unpack(of_size(64 * 1024 + 1))


def test_a_tar_member_has_no_negative_size(unpack):
    assert unpack(after_header(size=0)) == FILES | {"first": b""}
    with pytest.raises(Refused, match="archive-damaged"):
        unpack(after_header(size=-1))


def test_zeros_after_the_last_member_count_as_bytes_read(unpack):
    padded = gzipped(tarred(ENTRIES) + bytes(5 << 20))
    assert unpack(padded, bytes_read=6 << 20) == FILES
    with pytest.raises(Refused, match="limit-bytes-read"):
        unpack(padded, bytes_read=3 << 20)


def test_only_the_older_formats_may_be_a_plain_tar(unpack):
    for data in (tarred(ENTRIES), gzipped(tarred(ENTRIES)), zipped(ENTRIES)):
        assert unpack(data, legacy=True) == FILES
    with pytest.raises(Refused, match="container-unknown"):
        unpack(tarred(ENTRIES))


def test_a_plain_tar_whose_first_name_starts_as_a_zip_does_is_still_a_tar(unpack):
    assert unpack(tarred([Entry("PKG-INFO", b"x"), *ENTRIES]), legacy=True) == FILES | {"PKG-INFO": b"x"}
