"""Section 7: which names a source's patterns match, and their labels."""

import re

from second_checker.findings import demand, refusing
from second_checker.manifest import NAME

TOKEN = re.compile(rf"\{{({NAME})\}}|\[(!?+)(\]?[^\]]*)\]|.", re.DOTALL)


def translate(token):
    if token[1]:
        return f"(?P<{token[1]}>[^/]+)"
    if token[3] is not None:
        demand(token[3], "SRC-2")
        ranges = re.findall(r"(.)(?:-(.))?", token[3], re.DOTALL)
        items = "".join(f"{re.escape(low)}-{re.escape(high or low)}" for low, high in ranges)
        return f"(?!/)[{'^' * len(token[2])}{items}]"
    demand(token[0] not in "{}", "SRC-2")
    return {"*": "[^/]*", "?": "[^/]"}.get(token[0], re.escape(token[0]))


def compiled(glob):
    """It matches a name with `/` after it."""
    segments = glob.split("/")
    demand("\\" not in glob and not {"", ".", ".."} & set(segments), "SRC-1")
    demand(len(glob) <= 1024 and len(segments) <= 100, "SRC-2")
    segments += ["*"] * (segments[-1] == "**")
    parts = [
        "(?:[^/]*/)*" if part == "**" else "".join(map(translate, TOKEN.finditer(part))) + "/" for part in segments
    ]
    with refusing("SRC-2", re.error):
        return re.compile("".join(parts))


def label_names(patterns):
    names = {tuple(sorted([*compiled(each["glob"]).groupindex, *each.get("labels", {})])) for each in patterns}
    demand(len(names) <= 1, "SRC-3")
    return list(next(iter(names), []))


def matching(patterns, names):
    """The labels of each name that matches, in order of name."""
    found = {}
    for pattern in patterns:
        glob = compiled(pattern["glob"])
        matches = {name: match for name in names if (match := glob.fullmatch(name + "/"))}
        demand(matches, "SRC-4")
        for name, match in matches.items():
            labels = match.groupdict() | pattern.get("labels", {})
            demand(found.setdefault(name, labels) == labels, "SRC-5")
    return dict(sorted(found.items()))
