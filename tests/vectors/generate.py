"""Each vector's expectation comes from its case, and never from what the verifier says."""

import base64
import json
import os
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from refusals import all_cases
from refusals.archives import packed
from refusals.case import NOW
from support import forge, jsonl
from vac import Budget
from vac_verifier.sites import SITES
from vac_verifier.verify import Demands, examine
from vectors.awkward import AWKWARD

LARGEST_LOOSE_FILE = 50_000
LEFT_TO_THE_VERIFIER = {"bytes_read", "column_bytes", "steps"}


def entry_of(path, root):
    entry = {"path": path.relative_to(root).as_posix()}
    if path.is_symlink():
        return entry | {"kind": "link", "text": os.fspath(path.readlink())}
    if not path.is_file():
        return entry | {"kind": "folder" if path.is_dir() else "pipe"}
    try:
        return entry | {"kind": "file", "text": path.read_bytes().decode()}
    except UnicodeDecodeError:
        return entry | {"kind": "file", "base64": base64.b64encode(path.read_bytes()).decode()}


def bundle_of(path):
    if path.is_dir() and any(each.lstat().st_size > LARGEST_LOOSE_FILE for each in path.rglob("*")):
        path = packed("zip")(path)
    paths = sorted(path.rglob("*")) if path.is_dir() else [path]
    implied = {each.parent for each in paths}
    return {"path": path.name, "entries": [entry_of(each, path.parent) for each in paths if each not in implied]}


def options_of(given, folder):
    options = {"at": NOW}
    for name, value in given.items():
        if name == "budget":
            options["limits"] = {k: ceiling for k, ceiling in vars(value).items() if ceiling != vars(Budget())[k]}
        elif name == "signers":
            options[name] = value(folder / name).read_bytes().decode()
        else:
            options[name] = bundle_of(value(folder / "earlier")) if name == "since" else value
    return options


def flags_of(name, bundle, options, obligations):
    entries, limits = bundle["entries"], options.get("limits", {})
    needs_posix = {"BOX-4", "BOX-6", "BOX-7", "BOX-8"} & set(obligations) or any(":" in e["path"] for e in entries)
    flags = {
        "budget": limits,
        "charges": LEFT_TO_THE_VERIFIER & limits.keys() or {"LIM-3", "LIM-6", "LIM-13"} & set(obligations),
        "posix": needs_posix and entries[0]["path"] != bundle["path"],
        "bomb": "bomb" in name,
    }
    return [flag for flag, applies in flags.items() if applies]


def vector(name, about, path, given, sites=(), twin=None):
    bundle, options = bundle_of(path), options_of(given, path.parent)
    codes, obligations = (sorted({SITES[site][part] for site in sites}) for part in (0, 1))
    return {
        "about": about,
        "flags": flags_of(name, bundle, options, obligations),
        "options": options,
        "verdict": "refused" if sites else "verified",
        "codes": codes,
        "obligations": obligations,
        "twin": twin,
        "bundle": bundle,
    }


def make_consistent(bundle, site, board):
    """Give the manifest the results that a verifier without this one check derives, as a forger would."""
    board.off, examined = site, None
    with suppress(Exception):
        examined = examine(bundle, Demands(now=None), Budget())
    board.off = None
    if not examined or {refusal.obligation[:3] for refusal in examined.report.refusals} != {"RES"}:
        return

    def edit(manifest):
        manifest["results"] = examined.report.model_dump(include={"values", "tables", "ledger"})
        for name, table in manifest["method"]["tables"].items():
            for column in table.get("columns", []):
                column["type"] = examined.plan.tables[name].columns[column["name"]].type

    forge(bundle, edit)


def all_vectors(scratch, board):
    vectors, twins = {}, {}
    for _, case in all_cases():
        # JSON cannot give a directory a name that is not UTF-8. The same flaw is there in a tar file.
        if case.in_recipe or case.id == "path-characters.not-utf8.directory":
            continue
        obligation = SITES[case.site][1]
        name, about = f"{obligation}.{case.id}", f"{case.id.replace('.', ': ', 1)}".replace("-", " ")
        path = case.write(scratch / "honest" / name, honest=True)
        honest = vector("", f"The honest twin of {name}.", path, case.twin_options)
        twin = twins.setdefault(json.dumps([honest["bundle"], honest["options"]]), f"honest.{case.id}")
        vectors.setdefault(twin, honest)
        path, sites = case.write(scratch / name), [case.site, *case.also]
        if path.is_dir() and obligation[:3] not in ("MAN", "RES", "LIM"):
            make_consistent(path, case.site, board)
        vectors[name] = vector(name, f"Breaks {obligation} ({about}).", path, case.options, sites, twin)
    for name, (about, project) in AWKWARD.items():
        path = project.bundle(scratch / name / "bundle")
        vectors[f"awkward.{name}"] = vector("", about, path, {"method": project.method_id})
    return dict(sorted(vectors.items()))


def vector_files(board):
    with TemporaryDirectory() as scratch:
        vectors = all_vectors(Path(scratch), board)
    index = jsonl({"name": name, "verdict": each["verdict"]} for name, each in vectors.items())
    return {"index.jsonl": index} | {
        f"{name}.json": json.dumps(each, indent=1) + "\n" for name, each in vectors.items()
    }
