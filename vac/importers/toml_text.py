"""Commented TOML. No text can end its string or its comment."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from vac.terminal.escape import escape

_WIDTH = 116
_SHORT_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}


def comment(text: str) -> str:
    """An indented line is one to copy, so it is not wrapped."""
    lines = [
        part
        for line in map(escape, text.split("\n"))
        for part in ([line] if line.startswith("  ") else textwrap.wrap(line, _WIDTH, break_on_hyphens=False))
    ]
    return "".join(f"# {line}\n" for line in lines)


def section(header: str, keys: Mapping[str, Any], about: str = "") -> str:
    """A key that is None or an empty table is left out."""
    lines = (line for key, given in keys.items() if given not in (None, {}) for line in assignment(_key(key), given))
    return comment(about) + "\n".join([header, *lines]) + "\n"


def assignment(key: str, given: Any) -> Iterator[str]:
    line = f"{key} = {value(given)}"
    is_long = len(line) > _WIDTH
    is_dotted = key in ("files", "exclude") or (is_long and (key == "columns" or key.startswith("files.")))
    if isinstance(given, dict) and is_dotted:
        for name, member in given.items():
            yield from assignment(f"{key}.{_key(name)}", member)
    elif isinstance(given, list) and is_long:
        lines = [""]
        for item in map(value, given):
            lines += [""] * bool(lines[-1] and len(lines[-1] + item) > _WIDTH - 4)
            lines[-1] += f" {item},"
        yield from (f"{key} = [", *(f"   {line}" for line in lines), "]")
    else:
        yield line


def value(given: Any) -> str:
    if isinstance(given, str):
        return _string(given)
    if isinstance(given, dict):
        return "{ " + ", ".join(f"{_key(key)} = {value(member)}" for key, member in given.items()) + " }"
    if isinstance(given, list):
        return f"[{', '.join(map(value, given))}]"
    return repr(given).lower()


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _string(name)


def _string(text: str) -> str:
    if '"' in text and "'" not in text and escape(text) == text:
        return f"'{text}'"
    return '"' + "".join(_SHORT_ESCAPES.get(c) or (c if escape(c) == c else f"\\U{ord(c):08X}") for c in text) + '"'
