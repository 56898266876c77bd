"""File patterns, whose `{name}` parts label the rows of the files that they match."""

import re
from collections.abc import Collection, Iterable

from vac_verifier.refusals import Refused

Labels = dict[str, str]
_TOKEN = re.compile(r"\{([A-Za-z_]\w*)\}|(\*+)|\[(!?)(\]?[^\]]*)\]|(.)", re.ASCII | re.DOTALL)
_RANGE = re.compile(r"(.)(?:-(.))?", re.DOTALL)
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
                ranges = (f"{re.escape(low)}-{re.escape(high or low)}" for low, high in _RANGE.findall(members))
                runs[-1] += f"[{'^' * len(negated)}{''.join(ranges)}]"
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
        self._runs: list[list[Segment]] = [[]]
        for segment in self.segments:
            if segment.text == "**":
                self._runs.append([])
            else:
                self._runs[-1].append(segment)

    def cost(self, paths: Collection[str]) -> int:
        """The most steps that `select` takes. After a `**`, a segment may be tried on every name in a path."""
        tries = len(paths) + (sum(path.count("/") for path in paths) if self._runs[1:] else 0)
        return tries * len(self.segments) + sum(map(len, paths)) * sum(len(s.text) for s in self.segments) // 256

    def select(self, paths: Iterable[str]) -> dict[str, Labels]:
        return {path: labels for path in paths if (labels := self._match(path.split("/"))) is not None}

    def _match(self, names: list[str]) -> Labels | None:
        """As within a segment: each run between two `**` goes as far right as it can, and stays there."""
        labels, end = Labels(), len(names)
        for place, run in reversed(list(enumerate(self._runs))):
            latest = end - len(run)
            earliest = max(latest, 0) if place == len(self._runs) - 1 else 0
            starts = range(latest if place else min(latest, 0), earliest - 1, -1)
            fits = ((start, found) for start in starts if (found := _match_run(run, names, start)) is not None)
            if (fit := next(fits, None)) is None:
                return None
            end, labels = fit[0], fit[1] | labels
        return labels


def _match_run(run: list[Segment], names: list[str], start: int) -> Labels | None:
    labels = Labels()
    for at, segment in enumerate(run, start):
        if (found := segment.match(names[at])) is None:
            return None
        labels |= found
    return labels
