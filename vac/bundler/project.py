"""The publisher's folder: which of its files a pattern may pick up."""

import os
from collections.abc import Iterator
from pathlib import Path

from vac.atomic import STAGING_PREFIX, real_path
from vac.bundler.git import ignored_by_git
from vac.bundler.output import is_archive, looks_like_bundle
from vac.recipe.translate import tidy_glob
from vac_verifier.bundle.globs import Glob, Segment
from vac_verifier.bundle.paths import LITTER, PROBE_RECORD
from vac_verifier.refusals import Refused, did_you_mean

_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")


class Project:
    def __init__(self, root: Path, out: Path | None = None) -> None:
        self.root = root.resolve()
        self._own_files = {os.path.normcase(path) for path in (out, self.root / PROBE_RECORD) if path}
        self._listings: dict[str, dict[str, os.DirEntry[str]]] = {}

    def find(self, pattern: str, where: str) -> list[str]:
        """The files that a source or an attachment names. There is at least one."""
        found = self._find(Glob(tidy_glob(pattern), where), follow_links=True)
        if not found:
            folder, _, name = tidy_glob(pattern).rpartition("/")
            siblings = list(self._listings.get(folder and folder + "/", []))
            hint = (
                "Write `[[]` for a literal bracket."
                if "[" in name and name in siblings
                else did_you_mean(name, siblings)
            )
            raise Refused("project-file-missing", where, f"No file matches `{pattern}`.", hint)
        return found

    def has_file(self, path: str) -> bool:
        """Whether this names a regular file within the folder."""
        inside = not os.path.isabs(path) and ".." not in path.split("/") and os.path.isfile(self.root / path)  # noqa: PTH113, PTH117 - these never raise
        return inside and (self.root / path).resolve().is_relative_to(self.root)

    def find_shown(self, pattern: str, where: str) -> dict[str, bool]:
        """The files to search for a template, and whether each was named outright."""
        glob = Glob(tidy_glob(pattern), where)
        if glob.literal:
            return dict.fromkeys(self.find(pattern, where), True)
        found = self._find(glob, follow_links=False)
        return dict.fromkeys(sorted(set(found) - ignored_by_git(self.root, found)), False)

    def _find(self, glob: Glob, *, follow_links: bool) -> list[str]:
        return sorted(set(self._descend("", glob.segments, follow_links=follow_links)))

    def _descend(self, folder: str, segments: list[Segment], *, follow_links: bool) -> Iterator[str]:
        segment, rest = segments[0], segments[1:]
        deep = segment.text == "**"
        if deep:
            yield from self._descend(folder, rest, follow_links=follow_links)
        for name, entry in self._listing(folder).items():
            path = folder + name
            if segment.match(name) is None or (entry.is_symlink() and not follow_links):
                continue
            if entry.is_dir() != bool(rest) or self._is_never_evidence(entry):
                continue
            if entry.is_symlink():
                target = real_path(Path(entry.path))
                if not target.is_relative_to(self.root):
                    raise Refused(
                        "project-link-outside", path, "This is a link to something outside the recipe's folder."
                    )
                inner = [target, *target.parents][: len(target.relative_to(self.root).parts)]
                # A link to a folder that the path has already been through would go round for ever.
                passed = [(self.root / parent).resolve() for parent in Path(path).parents]
                if any(map(self._is_never_evidence, inner)) or any(each.is_relative_to(target) for each in passed):
                    continue
            if rest:
                yield from self._descend(f"{path}/", segments if deep else rest, follow_links=follow_links)
            elif entry.is_file():
                yield path
            elif follow_links:
                raise Refused("project-file-special", path, "This is a broken link, or no regular file.")

    def _listing(self, folder: str) -> dict[str, os.DirEntry[str]]:
        if folder not in self._listings:
            with os.scandir(self.root / folder) as entries:
                self._listings[folder] = {entry.name: entry for entry in sorted(entries, key=lambda e: e.name)}
        return self._listings[folder]

    def _is_never_evidence(self, path: Path | os.DirEntry[str]) -> bool:
        if (
            os.path.normcase(path) in self._own_files
            or path.name == ".git"
            or path.name.startswith(STAGING_PREFIX)
            or LITTER.fullmatch(path.name)
        ):
            return True
        if path.is_dir():
            return looks_like_bundle(Path(path)) or any(os.path.lexists(Path(path, m)) for m in _ENVIRONMENT_MARKERS)
        return is_archive(path) and looks_like_bundle(Path(path))
