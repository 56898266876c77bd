"""Projects of one source, `s`, and one published table, `t`."""

import json

from refusals.case import Project
from support import CLAIM, jsonl


def table_over(rows, types, table, key='["n"]', more=""):
    columns = ", ".join(f'{name} = "{type_}"' for name, type_ in ({"n": "int"} | types).items())
    source = f'[sources.s]\nfiles = "s.jsonl"\nkey = {key}\ncolumns = {{ {columns} }}\n'
    rows = jsonl({"n": n} | row for n, row in enumerate(rows))
    return Project(f'{CLAIM}publish = ["t"]\n{source}[tables.t]\nfrom = "s"\n{table}\n{more}\n', {"s.jsonl": rows})


def computing(*formulas, by="by = []"):
    return by + "\n" + "".join(f"columns.c{at} = {json.dumps(text)}\n" for at, text in enumerate(formulas))
