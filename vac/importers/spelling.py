"""Text from users and their files, spelled so that a recipe takes it as text and nothing more."""

import json
import re
import unicodedata
from collections.abc import Iterable

from vac.terminal.escape import escape

_OPERATORS = ("and", "or", "not", "in", "is", "if", "else")


def identifier(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text.replace("@", "_at_")).encode("ascii", "ignore").decode()
    name = re.sub(r"[^a-z0-9]+", "_", plain.lower()).strip("_")[:60] or "unnamed"
    return f"_{name}" if name[0].isdigit() or name in _OPERATORS else name


class Names:
    """Identifiers that are distinct within one scope."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._last = dict.fromkeys(taken, 1)

    def new(self, wish: str) -> str:
        name = stem = identifier(wish)
        while name in self._last:
            self._last[stem] += 1
            name = f"{stem}_{self._last[stem]}"
        self._last[name] = 1
        return name


def path(start: str, *keys: str | int) -> str:
    dotted = (isinstance(key, str) and key.isascii() and key.isidentifier() for key in keys)
    return start + "".join(
        f".{key}" if dot else f"[{json.dumps(key, ensure_ascii=False)}]" for key, dot in zip(keys, dotted, strict=True)
    )


def glob(name: str) -> str:
    """The pattern that matches this name alone."""
    return re.sub(r"[*?\[{}]", r"[\g<0>]", name)


def prose(text: str) -> str:
    """For a title or a statement, where a brace starts a placeholder and a bare numeral is refused."""
    parts = re.split(r"(`[^`]*`)", escape(" ".join(text.split())).replace("{", "{{").replace("}", "}}"))
    parts[::2] = (re.sub(r"\S+", _set_aside, part.replace("`", "'")) for part in parts[::2])
    return "".join(parts)


def _set_aside(word: re.Match[str]) -> str:
    kinds = (unicodedata.category(character)[0] for character in word[0])
    if next((kind for kind in kinds if kind in "LN"), "L") == "L":
        return word[0]
    bare = word[0].rstrip(".,:;")
    return f"`{bare}`{word[0][len(bare) :]}"


def placeholder(table: str, column: str, keys: Iterable[str] = (), style: str = "") -> str:
    quoted = (key if re.fullmatch(r"[\w-]+", key) else '"' + re.sub(r'["\\]', r"\\\g<0>", key) + '"' for key in keys)
    return "{" + table + "".join(f"[{key}]" for key in quoted) + f".{column}{':' * bool(style)}{style}" + "}"
