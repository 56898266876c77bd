"""File patterns, whose `{name}` parts label the rows of the files that they match."""

import re
from collections.abc import Iterable
from functools import cache

from vac_verifier.refusals import Refused

Labels = dict[str, str]
_TOKEN = re.compile(r"\{([A-Za-z_]\w*)\}|(\*+)|\[(!?)(\]?[^\]]*)\]|(.)", re.ASCII | re.DOTALL)
_LONGEST = 1024


class Segment:
    """The pattern of one file or folder name.

    Each wildcard takes all that it can, from the left. That is the same as taking the least that
    it can from the right, which needs no backtracking, so names are matched in reverse.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.names: list[str] = []
        runs, wildcards = [""], []
        for name, stars, negated, members, character in reversed(_TOKEN.findall(text)):
            if name or stars:
                self.names += [name] if name else []
                wildcards.append("(.+?)" if name else ".*?")
                runs.append("")
            elif character in ("{", "}") or not (character or members):
                raise ValueError("a brace must enclose one name, as in `{model}`, and `[]` some characters")
            elif members:
                runs[-1] += f"[{'^' * len(negated)}{'-'.join(map(re.escape, members.split('-')))}]"
            else:
                runs[-1] += "." if character == "?" else re.escape(character)
        runs[-1] += r"\Z"
        rest = "".join(f"(?>{wildcard}{run})" for wildcard, run in zip(wildcards, runs[1:], strict=True))
        self._reversed = re.compile(runs[0] + rest, re.DOTALL)
        self.literal = not re.search(r"[*?\[{]", text)

    def match(self, name: str) -> Labels | None:
        found = self._reversed.match(name[::-1])
        return found and {label: text[::-1] for label, text in zip(self.names, found.groups(), strict=True)}


class Glob:
    def __init__(self, text: str, where: str) -> None:
        parts = text.split("/")
        if {"", ".", ".."} & set(parts) or "\\" in text:
            message = f"The pattern `{text}` is absolute, or has a backslash or an empty, `.` or `..` segment."
            raise Refused("glob-escapes", where, message)
        try:
            if len(text) > _LONGEST or len(parts) > 100:
                raise ValueError("it is too long")
            self.segments = [Segment(part) for part in ([*parts, "*"] if parts[-1] == "**" else parts)]
            self.names = [name for segment in self.segments for name in reversed(segment.names)]
            if len(set(self.names)) < len(self.names):
                raise ValueError("a name occurs twice")
        except (ValueError, re.error) as error:
            raise Refused("glob-syntax", where, f"The pattern `{text}` cannot be read: {error}.") from error
        self.literal = all(segment.literal for segment in self.segments)

    def select(self, paths: Iterable[str]) -> dict[str, Labels]:
        return {path: labels for path in paths if (labels := self._match(path.split("/"))) is not None}

    def _match(self, names: list[str]) -> Labels | None:
        if self.segments[-1].match(names[-1]) is None:
            return None

        @cache
        def tail(at: int, start: int) -> Labels | None:
            if at == len(self.segments) or start == len(names):
                return {} if (at, start) == (len(self.segments), len(names)) else None
            if self.segments[at].text == "**":
                ends = range(len(names) - 1, start - 1, -1)
                return next((rest for end in ends if (rest := tail(at + 1, end)) is not None), None)
            here = self.segments[at].match(names[start])
            return None if here is None or (rest := tail(at + 1, start + 1)) is None else here | rest

        return tail(0, 0)
