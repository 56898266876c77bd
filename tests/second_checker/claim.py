"""Section 11: the claim has no number but those of its placeholders."""

import re
from unicodedata import category

from second_checker.findings import demand
from second_checker.occurrences import JOINING
from second_checker.templates import bound_template, placeholders

# A manifest has no lone surrogate, so one can stand for a placeholder.
HOLE = "\ud800"


def check_words(parts):
    text = "".join(part if isinstance(part, str) else HOLE for part in parts)
    text = "".join(character for character in text if category(character) != "Cf")
    text = re.sub("`[^`]*`", " ", text)
    demand(not re.search(rf"{HOLE}(?:[eE][-+−]?\d|[{JOINING}]?{HOLE})", text), "SUR-16")
    for word, hole in re.findall(rf"([^\s{HOLE}]+)({HOLE}?)", text):
        kinds = "".join(category(character)[0] for character in word)
        demand(not re.match("[^L]*N", kinds) and not (hole and kinds.endswith("N")), "SUR-16")


class Claim:
    def __init__(self, claim, method, headings):
        self.templates = [bound_template(claim[name], method, headings) for name in ("title", "statement")]
        self.placeholders = [part for parts in self.templates for part in placeholders(parts)]
        demand(not any(part.is_wildcard for part in self.placeholders), "SUR-15")
        self.reads = {part.table for part in self.placeholders} - {None}

    def compare(self, relations, *_):
        for placeholder in self.placeholders:
            placeholder.fixed_value(relations)
        return 0
