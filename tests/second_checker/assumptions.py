"""Section 16."""

import re

from naive import canonical
from second_checker.findings import demand
from second_checker.manifest import TABLE_NAME, each, protected
from second_checker.strict_json import id_of, parse_bytes
from second_checker.values import time_of

RECORD = "vac.probes.json"
ID = "sha256:[0-9a-f]{64}"
ENTRY = {"probe": ID, "at": r"[2-8]\d{3}-\d\d-\d\dT\d\d:\d\d:\d\dZ", "output": "(?s:.*)", "control": ID}


def probes(method):
    return {name: found["probe"] for name, found in method.get("assumptions", {}).items() if "probe" in found}


def read_record(data):
    record = parse_bytes(data, "ASM-2")
    demand(isinstance(record, dict) and record.keys() == {"format", "probes"}, "ASM-2")
    demand(record["format"] == "vac-probes/1" and isinstance(record["probes"], dict), "ASM-2")
    demand(all(re.fullmatch(TABLE_NAME, name) for name in record["probes"]), "ASM-2")
    for entry in record["probes"].values():
        demand(isinstance(entry, dict) and entry.keys() == ENTRY.keys(), "ASM-2")
        for name, value in entry.items():
            is_text = isinstance(value, str) and re.fullmatch(ENTRY[name], value)
            demand(is_text or (name, value) == ("control", None), "ASM-2")
        demand(time_of(entry["at"]), "ASM-2")
    return record["probes"]


def check_probe(probe, entry, manifest, now, findings):
    demand(entry, "ASM-3")
    demand(entry["probe"] == id_of(canonical([probe, protected(manifest)])), "ASM-4")
    findings.note(entry["output"] == probe["expect"], "ASM-5")
    findings.note(entry["control"] not in {None, id_of("")}, "ASM-6")
    findings.note(entry["control"] != id_of(probe["expect"].strip()), "ASM-7")
    if now:
        age = now.nanoseconds - time_of(entry["at"]).nanoseconds
        findings.note(age >= 0, "ASM-8")
        findings.note(age <= probe["ttl"] * 10**9, "ASM-9")


def check_assumptions(manifest, evidence, now, findings):
    """With no time, ASM-8 and ASM-9 are set aside."""
    method = manifest["method"]
    findings.note(all(found.keys() & {"probe", "unbound"} for found in each(method, "assumptions")), "ASM-1")
    entries = read_record(evidence.read(RECORD)) if probes(method) and RECORD in evidence.pins else {}
    for name, probe in probes(method).items():
        with findings.step():
            check_probe(probe, entries.get(name), manifest, now, findings)
