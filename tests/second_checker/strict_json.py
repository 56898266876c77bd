"""JSON as MAN-1, MAN-2 and SRC-11 to SRC-13 have it, and the ids of section 4."""

import hashlib
import json
import re

from naive import Refusal, canonical
from second_checker.findings import demand, refusing

DEEPEST = 200


def everything(value, depth=0):
    """Each value in a document, and how many arrays and objects it is within."""
    pending = [(value, depth)]
    while pending:
        value, depth = pending.pop()
        yield value, depth
        if isinstance(value, dict | list):
            pending += [(item, depth + 1) for item in (value.values() if isinstance(value, dict) else value)]


def parse(text, invalid, repeated, deep, **hooks):
    def members(pairs):
        demand(len(dict(pairs)) == len(pairs), repeated)
        return dict(pairs)

    with refusing(invalid, ValueError), refusing(deep, RecursionError):
        document = json.loads(text, object_pairs_hook=members, **hooks)
    for value, depth in everything(document):
        demand(depth <= DEEPEST, deep)
        if isinstance(value, str | dict):
            demand(not re.search("[\ud800-\udfff]", "".join(value)), invalid)
    return document


def parse_bytes(data, invalid, repeated=None):
    def constant(_):
        raise Refusal(invalid)

    with refusing(invalid, UnicodeError):
        return parse(data.decode(), invalid, repeated or invalid, invalid, parse_constant=constant)


def digest(data):
    return hashlib.sha256(data).hexdigest()


def id_of(text):
    return "sha256:" + digest(text.encode())


def same(one, other):
    """Unlike `==`, this tells true from 1."""
    return canonical(one) == canonical(other)
