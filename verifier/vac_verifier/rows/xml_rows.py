"""XML, as maps: each attribute to its text, each child tag to an array, and `#text` to the rest."""

from collections.abc import Iterator
from typing import Any
from xml.parsers import expat

from vac_verifier.bundle.evidence import joined
from vac_verifier.refusals import Refused
from vac_verifier.rows.reading import Input, Records, Task, Wanted
from vac_verifier.values import quote

_DEEPEST = 200


def read_xml(file: Input, _: Wanted) -> Iterator[Task]:
    data = joined(file.blocks, file.meter, "document_bytes", file.name)
    # An element is a map, in an array under its tag, and each takes calls into Python.
    marks = data.count(b"<") + data.count(b"=")
    file.meter.hold(3 * marks, file.name)
    file.meter.charge("steps", 2 * marks, file.name)
    yield lambda _: Records([_parse(data, file.name)])


def _parse(data: bytes, name: str) -> dict[str, Any]:
    parser = expat.ParserCreate()
    top: dict[str, Any] = {}
    open_elements: list[tuple[dict[str, Any], list[str]]] = [(top, [])]

    def here() -> str:
        return f"{name}:{parser.CurrentLineNumber}"

    def start(tag: str, attributes: dict[str, str]) -> None:
        siblings = open_elements[-1][0].setdefault(tag, [])
        if not isinstance(siblings, list):
            raise Refused("xml-repeated-name", here(), f"{quote(tag)} is both an attribute and a child element.")
        if len(open_elements) > _DEEPEST:
            raise Refused("xml-too-deep", here(), f"Elements are nested deeper than {_DEEPEST}.")
        siblings.append(attributes)
        open_elements.append((attributes, []))

    def end(_: str) -> None:
        element, texts = open_elements.pop()
        if text := "".join(texts).strip(" \t\r\n"):
            element["#text"] = text

    def characters(text: str) -> None:
        open_elements[-1][1].append(text)

    def doctype(*_: object) -> None:
        raise Refused("xml-doctype", here(), "The file has a DOCTYPE, which could change what its text says.")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.StartDoctypeDeclHandler = start, end, doctype
    parser.CharacterDataHandler = characters
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise Refused("xml-syntax", here(), f"This is not well-formed XML: {error}.") from error
    root: dict[str, Any] = next(iter(top.values()))[0]
    return root
