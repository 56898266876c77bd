"""Section 11: summaries."""

from naive import pick
from second_checker import budget
from second_checker.comparison import agrees, check_all_shown, shown_rows, tells_apart
from second_checker.findings import demand
from second_checker.typing_rules import check_matched


class Summary:
    templates = ()

    def __init__(self, surface, method, headings):
        demand(surface["from"] in headings and surface["table"] in method["tables"], "MET-3")
        shown, table = headings[surface["from"]], headings[surface["table"]]
        both = shown.columns.keys() & table.columns.keys()
        self.surface, self.reads = surface, {surface["from"], surface["table"]}
        self.keys, self.compared = [name for name in table.key if name in both], both - set(table.key)
        for name in both:
            check_matched(shown.columns[name], table.columns[name])
        demand(all(table.columns[name].from_rows for name in self.compared), "MET-16")
        demand(any(shown.origins[name] != table.origins[name] for name in self.compared), "SUR-9")
        numbers = {name for name in self.compared if table.columns[name].type in {"int", "number"}}
        demand(surface.get("places", {}).keys() <= numbers, "SUR-10")

    def compare(self, relations, _, findings):
        """The number of rows shown."""
        summary, table = relations[self.surface["from"]].unmarked(), relations[self.surface["table"]]
        budget.charge("published_rows", len(table.unmarked()))
        demand(tells_apart(table, self.keys, pick), "SUR-11")
        rows = shown_rows(self.surface, table, self.keys, pick, summary, findings)
        check_all_shown(table, rows, findings)
        for shown, row in zip(summary, rows, strict=True):
            for name in self.compared if row else []:
                places = self.surface.get("places", {}).get(name)
                findings.note(agrees(shown[name], row[name], table.types[name], places), "SUR-14")
        return len(summary)
