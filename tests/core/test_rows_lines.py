"""Text files: where lines end, which line a refusal names, and how long a line may be."""

import pyarrow.csv
import pytest
from one_source import column, limit_passed, read, records, source, tasks

from vac_verifier.budget import MIB
from vac_verifier.rows.reading import LargeTask


def cut(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


def places(found):
    return [str(found.rows.frame.place(row)) for row in range(found.rows.frame.size)]


def csv_source(columns=None, **dialect):
    return source(columns, dialects=[{"file": "f.csv", **dialect}])


@pytest.mark.parametrize("size", [1, 2, 3, 5, 7, 11, 99])
def test_csv_rows_keep_their_lines_wherever_the_blocks_are_cut(size):
    text = 'A "title\r\nof\rthree lines\n"x","y"\n1,"a\n""b""\nc"\r\n\n , \n2,d\r"3","\n"\n4,e'
    found = read({"f.csv": cut(text, size)}, csv_source({"x": "int", "y": "text"}, title_rows=3))
    assert (found.values["x"], found.values["y"]) == ([1, 2, 3, 4], ['a\n"b"\nc', "d", "\n", "e"])
    assert places(found) == ["f.csv:5", "f.csv:10", "f.csv:11", "f.csv:13"]
    assert found.values["@row"] == [1, 2, 3, 4]
    assert found.rows.passed_over == {"title_rows": 3, "blank_rows": 2}


@pytest.mark.parametrize("size", [1, 4, 99])
@pytest.mark.parametrize("end", ["", "\n"])
def test_json_lines_keep_theirs(size, end):
    found = read({"f.jsonl": cut('\n{"x":1}\r\n \t\n{"x":2}\n{"x":3}' + end, size)})
    assert (found.values["x"], places(found)) == ([1, 2, 3], ["f.jsonl:2", "f.jsonl:4", "f.jsonl:5"])


@pytest.mark.parametrize(
    ("parts", "pieces"),
    [
        (["x\n", "1\n2", "\n3\n", "4\n"], [[2], [3, 4], [5]]),
        (["x\n", '"1"\n"2\n', '"\n"3"\n', "4\n"], [[2], [3, 5], [6]]),
        (["x\n", '\n"2\n', '"\n'], [[], [3]]),
        (["x\n", '"1', '"\n"2"', "\n", "3\n"], [[2], [3], [4]]),
    ],
)
def test_csv_is_held_only_until_a_record_ends(parts, pieces):
    assert [list(task(None).lines) for task in tasks("csv", parts)[1:]] == pieces


@pytest.mark.parametrize(
    ("name", "content", "site", "where", "words"),
    [
        ("f.csv", b"x\n1\r2\r\n\xff", "text-not-utf8", "f.csv:4", "the byte 0xFF."),
        ("f.csv", b"x\n1\xff\n2\n", "text-not-utf8", "f.csv:2", "the byte 0xFF."),
        ("f.csv", b"x\n\xff\n2\n", "text-not-utf8", "f.csv:2", "the byte 0xFF."),
        ("f.json", b'{\r"x":\n"\xfe\n"}', "text-not-utf8", "f.json:2", "the byte 0xFE."),
        ("f.jsonl", b'{"x":1}\n"\xfe"', "text-not-utf8", "f.jsonl:2", "the byte 0xFE."),
        ("f.json", '{\n"x":}', "json-syntax", "f.json", "at line 2 column 5."),
        ("f.json", '{"x":}', "json-syntax", "f.json", "at line 1 column 6."),
        ("f.jsonl", '{"x":1}\n{"x":}', "json-syntax", "f.jsonl:2", "value at column 6."),
        ("f.csv", 'x\n1\n"', "csv-quoting", "f.csv:3", "whole cell."),
        ("f.csv", 'x\n1\n"\n2\n', "csv-quoting", "f.csv:3", "whole cell."),
        ("f.csv", 'x\n1\n"a"b\n', "csv-quoting", "f.csv:3", "whole cell."),
        ("f.csv", "x,y\n1,2\n3\n", "csv-row-width", "f.csv:3", "The row has 1 cells, and the header 2."),
        ("f.csv", "x,y,y\n1,2,3\n", "csv-repeated-header", "f.csv:1", 'The header has "y" 2 times.'),
        ("f.csv", "y\n1\n", "csv-column-missing", "f.csv:1", 'The header lacks "x".'),
    ],
)
def test_a_refusal_names_its_line(name, content, site, where, words):
    ((*found, message),) = read({name: content}).said
    assert found == [site, where]
    assert message.endswith(words)


def test_a_header_need_not_have_what_may_be_null():
    found = read({"f.csv": "x,,\n1,,\n"}, source({"x": "int", "y": "int?", "z": "present"}))
    assert [found.values[name] for name in "xyz"] == [[1], [None], [False]]


def test_folded_headers():
    spec = {"run_id": "int"}
    assert read({"f.csv": "Run - ID\n1\n"}, csv_source(spec, headers="folded")).values["run_id"] == [1]
    assert read({"f.csv": "Run - ID\n1\n"}, csv_source(spec)).said[0][0] == "csv-column-missing"


def test_a_mark_is_dropped_only_at_the_start_of_a_file():
    for encoding in ("utf-8", "utf-16-le"):
        found = read({"f.csv": "\ufeffx\n\ufeffa\n".encode(encoding)}, csv_source({"x": "text"}, encoding=encoding))
        assert found.values["x"] == ["\ufeffa"]


@pytest.mark.parametrize("size", [1, 4, 99])
@pytest.mark.parametrize("end", ["", "\n", "\r\n"])
@pytest.mark.parametrize(("name", "text"), [("f.jsonl", '{"x":1}\n{"x":1234}'), ("f.csv", "x\n1\n1234567890")])
def test_the_end_of_a_line_is_no_part_of_its_length(name, text, end, size):
    files = {name: cut(text + end, size)}
    assert [limit_passed(files, document_bytes=most) for most in (10, 9)] == [None, "limit-document-bytes"]


@pytest.mark.parametrize(("format_", "start"), [("csv", "x\n"), ("jsonl", "")])
def test_only_a_line_of_more_than_two_blocks_is_parsed_before_the_next_is_read(format_, start):
    def is_large(size):
        return isinstance(tasks(format_, [start, b"1" * size])[-1], LargeTask)

    assert [is_large(8 * MIB), is_large(8 * MIB + 1)] == [False, True]


@pytest.mark.parametrize("rows", ["1,,\n,2,\n", "1,,", "1,,\n" * 9])
def test_ordinary_csv_is_not_split_record_by_record(rows):
    assert isinstance(records("csv", "x,y,z\n" + rows, source({"x": "int?", "y": "int?"})).lines, range)


def test_arrow_never_gives_cells_to_more_lines_than_could_have_them(monkeypatch):
    sizes, read_csv = [], pyarrow.csv.read_csv

    def watched(*given):
        sizes.append(len(table := read_csv(*given)))
        return table

    monkeypatch.setattr(pyarrow.csv, "read_csv", watched)
    assert read({"f.csv": "x,y,z\n1,,\n\n\n"}).values["x"] == [1]
    assert sizes == [1, 1]


def test_a_walk_over_a_csv_record_meets_every_header():
    found = read({"f.csv": "a,b\n1,2\n"}, source({"x": column("int", "row")}, "doc[k]"))
    assert (found.values["k"], found.values["x"]) == (["a", "b"], [1, 2])


@pytest.mark.parametrize(("headers", "name"), [("exact", "Run ID"), ("folded", "run_id")])
@pytest.mark.parametrize("blank", ["", "\n"])
def test_a_walk_meets_the_selected_headers_first(headers, name, blank):
    columns = {"x": column("int", "row"), "run": column("int", f'doc["{name}"]'), "same": column("int", "doc[k]")}
    spec = source(columns, "doc[k]", dialects=[{"file": "f.csv", "headers": headers}])
    values = read({"f.csv": f"Task A,Run ID,Task B\n{blank}1,2,3\n"}, spec).values
    assert values["k"] == [name, "Task A", "Task B"]
    assert (values["x"], values["same"], values["run"]) == ([2, 1, 3], [2, 1, 3], [2, 2, 2])


def test_a_block_that_lies_wholly_within_quotes_is_passed_at_once():
    found = read({"f.csv": ['x\n"a', "\nb\nc", '"\n']}, source({"x": "text"}), steps=1000)
    assert found.values["x"] == ["a\nb\nc"]


def test_the_header_must_have_the_first_key_of_a_path():
    found = read({"f.csv": "y\n1\n"}, source({"x": column("int", "row.x.y")}))
    assert found.said == [("csv-column-missing", "f.csv:1", 'The header lacks "x".')]


def test_a_longer_walk_meets_the_cells_that_no_column_names():
    found = read({"f.csv": "x,y\n,1\n"}, source({"x": column("int?", "doc.x")}, "doc[k][i]"))
    assert found.said == [("rows-wrong-container", "f.csv", "`doc[k]` is not an array here.")]
