"""Section 15: the keys that the reader's list trusts."""

import re
from datetime import UTC, datetime
from fnmatch import fnmatchcase

from second_checker.signatures import from_base64

FIELD = r'(?:"[^"]*"|[^\s"])+'
LINE = re.compile(rf"\s*(?!#){FIELD}\s+(?:({FIELD})\s+)??ssh-ed25519\s+([A-Za-z0-9+/]{{68}})(?:\s|$)")
SPELLINGS = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}


def allows(option, now):
    name, _, value = option.partition("=")
    name, value = name.lower(), value.strip('"')
    if name == "namespaces":
        found = [each for each in value.split(",") if fnmatchcase("vac", each.removeprefix("!").replace("[", "[[]"))]
        return bool(found) and not any(each.startswith("!") for each in found)
    digits = value.removesuffix("Z")
    try:
        moment = datetime.strptime(digits, SPELLINGS[len(digits)]).replace(tzinfo=None if digits == value else UTC)
        bound = int(moment.timestamp()) * 10**9
    except (KeyError, ValueError):
        return False
    return {"valid-after": bound <= now.nanoseconds, "valid-before": now.nanoseconds <= bound}.get(name, False)


def trusted_keys(text, now):
    lines = [match.groups("") for line in text.split("\n") if (match := LINE.match(line))]
    options = lambda field: re.findall(r'(?:"[^"]*"|[^,"])+', field)  # noqa: E731
    return {from_base64(key) for field, key in lines if all(allows(option, now) for option in options(field))}
