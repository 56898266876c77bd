"""Committed answers that change only on purpose. `VAC_UPDATE=1` writes them anew, for review in the diff."""

import json
import os
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from spec import records
from vac_verifier.budget import Meter


class Snapshots:
    def __init__(self, name):
        self._path = Path(__file__).with_name(f"{name}.jsonl")
        self.records = records.read(self._path)

    def check(self, id_, **found):
        found = json.loads(json.dumps({"id": id_, **found}))
        if os.environ.get("VAC_UPDATE") and found != self.records.get(id_):
            self.records[id_] = found
            records.write(self._path, (self.records[each] for each in sorted(self.records)))
        assert found == self.records.get(id_), "if this is meant, run this file again with VAC_UPDATE=1 and -n 0"


@contextmanager
def charges():
    """Gives a Counter that then holds all that was charged to a running total."""
    totals, charge = Counter(), Meter.charge

    def watched(meter, limit, amount, where):
        with meter._lock:  # noqa: SLF001
            totals[limit] += amount
        charge(meter, limit, amount, where)

    with mock.patch.object(Meter, "charge", watched):
        yield totals


@contextmanager
def needs():
    """Gives a dict that then holds the least budget which the work within would have fitted."""
    most, check = {}, Meter.check

    def watched(meter, limit, amount, where):
        with meter._lock:  # noqa: SLF001
            most[limit] = max(most.get(limit, 0), amount)
        check(meter, limit, amount, where)

    with mock.patch.object(Meter, "check", watched):
        yield most
