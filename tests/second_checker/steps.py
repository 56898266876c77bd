"""Section 2: the steps of verification."""

from dataclasses import dataclass, field
from pathlib import Path

from naive import Limit, Time
from second_checker import budget, results
from second_checker.assumptions import RECORD, check_assumptions, probes
from second_checker.claim import Claim, check_words
from second_checker.container import ENVELOPE, MANIFEST, Evidence, content, list_files
from second_checker.findings import Findings, demand
from second_checker.history import check_history
from second_checker.manifest import all_nodes, all_steps, each, is_draft, method_id, read_manifest, source_columns
from second_checker.method import check_method
from second_checker.signatures import signing_keys
from second_checker.signers import trusted_keys
from second_checker.sources import artifacts_of
from second_checker.strict_json import digest
from second_checker.summaries import Summary
from second_checker.templates import parse_template, placeholders
from second_checker.text_surfaces import TextSurface


@dataclass
class Demands:
    now: Time | None = None
    signers: str | None = None
    method_id: str | None = None
    earlier: Path | None = None


@dataclass
class Run:
    """What is known so far. `displays` are the claim and the surfaces."""

    findings: Findings = field(default_factory=Findings)
    bundle_id: str | None = None
    method_id: str | None = None
    manifest: dict | None = None
    keys: set = field(default_factory=set)
    headings: dict | None = None
    displays: list = field(default_factory=list)
    relations: dict = field(default_factory=dict)


def size_of(method):
    listed = sum(len(each(method, member)) for member in ("sources", "tables", "surfaces", "assumptions"))
    return len(all_nodes(method) + all_steps(method) + source_columns(method)) + listed


def bind(run):
    claim, method = run.manifest["claim"], run.manifest["method"]
    with run.findings.step():
        found = placeholders(parse_template(claim["title"]) + parse_template(claim["statement"]))
        run.method_id = method_id(run.manifest, [part.text for part in found])
    budget.charge("expression_nodes", size_of(method))
    run.headings = check_method(method)
    with run.findings.step():
        run.displays.append(Claim(claim, method, run.headings))
        for parts in run.displays[0].templates:
            check_words(parts)
    for surface in each(method, "surfaces"):
        with run.findings.step():
            run.displays.append((TextSurface if "text" in surface else Summary)(surface, method, run.headings))
    shown = sum(len(placeholders(parts)) for display in run.displays for parts in display.templates)
    budget.charge("expression_nodes", size_of(method) + shown)


def check_numbers(run, evidence):
    run.relations, ledger = results.derive(run.manifest["method"], run.headings, evidence, run.findings)
    with run.findings.step():
        results.compare(run.manifest, run.headings, run.relations, ledger, run.findings)
    shown = 0
    for display in run.displays:
        if display.reads <= run.relations.keys():
            with run.findings.step():
                shown += display.compare(run.relations, evidence, run.findings)
    budget.charge("published_rows", shown)


def check_uses(run, evidence):
    claim, method = run.manifest["claim"], run.manifest["method"]
    used = {*each(claim, "attachments"), *each(claim, "protected")}
    run.findings.note(used <= evidence.pins.keys(), "MAN-12")
    used |= {file["path"] for surface in each(method, "surfaces") for file in each(surface, "files")}
    if method["sources"].keys() <= run.relations.keys():
        used.update([RECORD] if probes(method) else [], *(artifacts_of(s, evidence) for s in each(method, "sources")))
        demand(evidence.pins.keys() <= used, "MAN-13")


def check_bundle(run, path, now):
    files, findings = list_files(path, run.findings), run.findings
    data = content(files, MANIFEST)
    run.bundle_id = "sha256:" + digest(data)
    run.manifest = read_manifest(data)
    findings.note(not is_draft(run.manifest), "MAN-11")
    if ENVELOPE in files:
        with findings.step():
            run.keys = signing_keys(content(files, ENVELOPE), data)
    evidence = Evidence(files, run.manifest["artifacts"])
    evidence.check_listing(findings)
    with findings.step():
        bind(run)
        check_numbers(run, evidence)
    with findings.step():
        check_assumptions(run.manifest, evidence, now, findings)
    if run.headings:
        with findings.step():
            check_uses(run, evidence)
    for artifact in evidence.pins:
        with findings.step():
            evidence.read(artifact)


def check_demands(run, demands):
    run.findings.note(demands.method_id in {None, run.method_id}, "MAN-14")
    if demands.signers is not None:
        run.findings.note(run.keys & trusted_keys(demands.signers, demands.now), "SIG-6" if run.keys else "SIG-5")
    if demands.earlier:
        check_history(verify(demands.earlier, Demands()), run, run.findings)


def verify(path, demands):
    run = Run()
    try:
        with run.findings.step():
            check_bundle(run, path, demands.now)
    except Limit as limit:
        run.findings.update(limit.args)
    with run.findings.step():
        check_demands(run, demands)
    return run
