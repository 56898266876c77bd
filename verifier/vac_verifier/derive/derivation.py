"""The one derivation. A bundler rehearses it for the results; a verifier runs it and compares."""

from dataclasses import dataclass, field

from vac_verifier.bundle.evidence import Evidence
from vac_verifier.bundle.method import Method
from vac_verifier.derive.ledger import publish, table_ledger
from vac_verifier.derive.plan import Plan, make_plan
from vac_verifier.derive.tables import derive_table
from vac_verifier.frame import Frame
from vac_verifier.refusals import Findings
from vac_verifier.report import Results
from vac_verifier.rows.population import check_population
from vac_verifier.rows.source import SourceRows, read_source


@dataclass
class Derivation:
    """A source or table that was refused, or not run, is in neither."""

    frames: dict[str, Frame] = field(default_factory=dict)
    results: Results = field(default_factory=Results)


def derive(plan: Plan, evidence: Evidence, findings: Findings) -> Derivation:
    derivation = Derivation()
    derivation.results.values.update((name, constant.value) for name, constant in sorted(plan.method.values.items()))
    _read_sources(plan, evidence, derivation, findings)
    _derive_tables(plan, evidence, derivation, findings)
    return derivation


class Rehearsal:
    """A derivation made before there is a manifest, so that a bundler's check of its own work need not repeat it."""

    def __init__(self, method: Method, evidence: Evidence) -> None:
        meter = evidence.meter
        self._made_from, self._findings = _inputs(method, evidence), Findings(meter.budget.refusals)
        plan = make_plan(method, meter, self._findings)
        before = meter.spent.copy()
        self.derivation = derive(plan, evidence, self._findings)
        self._opened, self._charges = evidence.opened, meter.spent - before
        self._charges["bytes_read"] -= sum(evidence.pinned(path).size for path in self._opened)

    def replay(self, plan: Plan, evidence: Evidence, findings: Findings) -> Derivation | None:
        """What `derive` would give and charge, with the same files read and hashed. None if it might differ."""
        if self._findings or self._made_from != _inputs(plan.method, evidence):
            return None
        for path in self._opened:
            with evidence.open(path):
                pass
        for limit, amount in self._charges.items():
            evidence.meter.charge(limit, amount, "sources")
        findings.merge(self._findings)
        return self.derivation


def _inputs(method: Method, evidence: Evidence) -> object:
    # As text, since equal dicts may differ in order, and `True` equals 1.
    return method.model_dump_json(), evidence.artifacts, evidence.meter.budget


def _read_sources(plan: Plan, evidence: Evidence, derivation: Derivation, findings: Findings) -> None:
    read: dict[str, SourceRows] = {}
    for name, source in sorted(plan.method.sources.items()):
        types = {column: found.type for column, found in plan.shapes[name].fields.items()}
        if rows := read_source(name, source, types, evidence, findings):
            read[name] = rows
    for name, rows in read.items():
        source, own = plan.method.sources[name], findings.fresh()
        roster = read.get(source.roster.of) if source.roster else None
        ledger = check_population(name, source, rows, roster.frame if roster else None, evidence.meter, own)
        findings.merge(own)
        if source.roster and not roster:
            findings.not_run(f"the roster of source `{name}`")
        elif not own:
            derivation.frames[name], derivation.results.ledger.sources[name] = rows.frame, ledger


def _derive_tables(plan: Plan, evidence: Evidence, derivation: Derivation, findings: Findings) -> None:
    frames, results, meter = derivation.frames, derivation.results, evidence.meter
    published = {}
    for name, table in plan.tables.items():
        where, own = f"tables.{name}", findings.fresh()
        if table.spec.input not in frames or (table.spec.lookup and table.spec.lookup.input not in frames):
            findings.not_run(f"table `{name}`")
            continue
        meter.progress(where, 0, 0)
        if derived := derive_table(table, frames, meter, own):
            output, is_published = derived.output, name in plan.method.publish
            meter.charge("published_rows", output.counted.true_count * is_published, where)
            ledger = table_ledger(table, derived, published=is_published, meter=meter, findings=own)
            if not own:
                frames[name], results.ledger.tables[name] = output, ledger
                if is_published:
                    names = [*dict.fromkeys([*output.key, *plan.shapes[name].fields])]
                    published[name] = publish(output, names, output.in_key_order(output.counted), meter, where)
        findings.merge(own)
    results.tables.update((name, published[name]) for name in plan.method.publish if name in published)
