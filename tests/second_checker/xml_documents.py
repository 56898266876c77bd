"""Section 7: the document of an XML file."""

from xml.parsers import expat

from second_checker import budget
from second_checker.findings import demand, refusing
from second_checker.strict_json import DEEPEST


def xml_document(data):
    def start(tag, attributes):
        demand(len(open_elements) <= DEEPEST, "SRC-23")
        siblings = open_elements[-1][0].setdefault(tag, [])
        demand(isinstance(siblings, list), "SRC-22")
        siblings.append(attributes)
        open_elements.append((attributes, []))

    def characters(text):
        open_elements[-1][1].append(text)

    def end(_):
        element, texts = open_elements.pop()
        if text := "".join(texts).strip(" \t\r\n"):
            element["#text"] = text

    budget.charge("document_bytes", len(data))
    top, parser = {}, expat.ParserCreate()
    open_elements = [(top, [])]
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = characters
    parser.StartDoctypeDeclHandler = lambda *_: demand(False, "SRC-21")
    with refusing("SRC-20", expat.ExpatError, ValueError, LookupError):
        parser.Parse(data, True)
    [[root]] = top.values()
    return root
