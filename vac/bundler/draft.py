"""From a recipe and its folder to a staged manifest that lacks only its results."""

from vac.bundler.project import Project
from vac.bundler.settle import encoding_of, settle
from vac.bundler.stage import Stage, read_blocks
from vac.probes.protected import protected_paths
from vac.recipe import model as recipe
from vac.recipe.translate import draft_method
from vac_verifier.budget import Budget, Meter
from vac_verifier.bundle.evidence import joined
from vac_verifier.bundle.manifest import FORMAT, Claim, Manifest
from vac_verifier.bundle.method import Method, SurfaceFile, Table
from vac_verifier.bundle.paths import PROBE_RECORD
from vac_verifier.checks.claim import ClaimCheck
from vac_verifier.checks.matching import Matcher
from vac_verifier.checks.surfaces import plan_surfaces
from vac_verifier.checks.text_surface import TextCheck
from vac_verifier.derive.plan import TablePlan, make_plan
from vac_verifier.refusals import Findings


class Drafter:
    def __init__(
        self, given: recipe.Recipe, project: Project, stage: Stage, budget: Budget, findings: Findings
    ) -> None:
        self._given, self._project, self._stage, self._budget, self._findings = given, project, stage, budget, findings

    def draft(self) -> Manifest | None:
        """None if anything is refused."""
        findings, meter = self._findings, Meter(self._budget)
        if (method := draft_method(self._given, findings)) is None:
            return None
        claim, method = self._claim(), self._with_settled_sources(method)
        of_method = findings.fresh()
        plan = make_plan(method, meter, of_method)
        findings.merge(of_method)
        if of_method:
            return None
        surfaces = list(method.surfaces)
        for index, check in plan_surfaces(plan, meter, findings).items():
            if isinstance(check, TextCheck):
                surfaces[index] = surfaces[index].model_copy(update={"files": self._shown_in(index, check.matcher)})
        if findings:
            with findings.attempt():
                ClaimCheck(claim, plan, meter, findings)
            return None
        tables = {name: _with_types(table) for name, table in plan.tables.items()}
        method = method.model_copy(update={"tables": tables, "surfaces": surfaces})
        return Manifest(format=FORMAT, claim=claim, artifacts=self._stage.artifacts, method=method, results={})

    def _copy(self, globs: list[str], where: str) -> list[str]:
        paths: set[str] = set()
        for glob in globs:
            with self._findings.attempt():
                found = self._project.find(glob, where)
                self._stage.copy(found, self._findings)
                paths.update(found)
        return sorted(paths)

    def _claim(self) -> Claim:
        given, protected = self._given.claim, protected_paths(self._given, self._project, self._findings)
        has_probes = any(assumption.probe for assumption in self._given.assumptions.values())
        record = [PROBE_RECORD] if has_probes and self._project.has_file(PROBE_RECORD) else []
        with self._findings.attempt():
            self._stage.copy([*protected, *record], self._findings)
        return Claim(
            subject=sorted(given.subject.items()),
            attachments=self._copy(given.attachments, "claim.attachments"),
            protected=protected,
            **given.model_dump(include={"title", "statement", "scope", "limitations", "publisher", "replay"}),
        )

    def _with_settled_sources(self, method: Method) -> Method:
        sources = {}
        for name, draft in method.sources.items():
            paths = self._copy([pattern.glob for pattern in draft.files], f"sources.{name}.files")
            sources[name] = settle(self._given.sources[name], draft, paths, self._stage, self._budget, self._findings)
        return method.model_copy(update={"sources": sources})

    def _shown_in(self, index: int, matcher: Matcher) -> list[SurfaceFile]:
        """Each file with an occurrence. One that is named outright is pinned regardless, and so must have one."""
        given, named, files = self._given.surfaces[index], dict[str, bool](), []
        for glob in given.files:
            with self._findings.attempt():
                found = self._project.find_shown(glob, f"surfaces[{index}].files")
                named |= {path: outright or named.get(path, False) for path, outright in found.items()}
        for path, outright in sorted(named.items()):
            meter = Meter(self._budget)
            data = joined(read_blocks(self._project.root / path), meter, "document_bytes", path)
            encoding = given.encoding or encoding_of(data)
            if outright or next(matcher.search(data, encoding, meter, path), None):
                files.append(SurfaceFile(path=path, encoding=encoding))
        with self._findings.attempt():
            self._stage.copy([file.path for file in files], self._findings)
        return files


def _with_types(table: TablePlan) -> Table:
    columns = [column.model_copy(update={"type": table.columns[column.name].type}) for column in table.spec.columns]
    return table.spec.model_copy(update={"columns": columns})
