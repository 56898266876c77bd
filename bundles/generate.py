"""Write the examples' synthetic rows, and the pages that show their numbers: `generate.py [DIR]`.

The pages are worked out here in plain floats, as a publisher's own script would, and not by vac.
"""

import json
import sys
from pathlib import Path
from random import Random
from typing import Any

Files = dict[str, list[str]]


def first() -> Files:
    random = Random(1)
    return {"answers.csv": ["question,correct", *(f"q{n},{str(random.random() < 0.7).lower()}" for n in range(1, 21))]}


def drift_board() -> Files:
    random, tasks = Random(2), 40
    skills = {"alder-large": 0.92, "alder-small": 0.74, "birch-pro": 0.88, "cedar-mini": 0.63}
    outages = {("birch-pro", 14): 0.1, ("cedar-mini", 6): 0.3}
    runs: list[dict[str, Any]] = []
    for day in range(1, 15):
        for model, skill in skills.items():
            answered = round(tasks * outages.get((model, day), 1))
            right = sum(random.random() < skill for _ in range(answered))
            runs.append(
                {
                    "model": model,
                    "t": f"2026-03-{day:02}T06:00:00Z",
                    "acc": right / tasks,
                    "reliability": answered / tasks,
                }
            )
    page = ["# Standings (synthetic)", "", "| Model | Accuracy | Change |", "|---|---|---|"]
    for model in skills:
        *_, before, last = (run["acc"] for run in runs if run["model"] == model and run["reliability"] >= 0.5)
        page.append(f"| {model} | {last:.1%} | {100 * (last - before):+.1f} pts |")
    return {"models.csv": ["model", *skills], "runs.jsonl": [json.dumps(run) for run in runs], "RESULTS.md": page}


def agent_cost() -> Files:
    random, tasks = Random(3), [f"task-{n:02}" for n in range(1, 31)]
    files = {"tasks.csv": ["task", *tasks]}
    page = [
        "# Agent cost (synthetic)",
        "",
        "| Agent | Runs | Accepted | Runs per accepted change | Cost per completed task |",
    ]
    page.append("|---|---|---|---|---|")
    for agent, accepts, abandons, price in (("careful", 0.65, 0.1, 2.4), ("hasty", 0.3, 0.4, 1.1)):
        runs: list[dict[str, Any]] = []
        for task in tasks:
            for attempt in range(1, 5):
                luck = random.random()
                outcome = "accepted" if luck < accepts else "abandoned" if luck < accepts + abandons else "rejected"
                cost = price * (0.5 + random.random()) * (2 if outcome == "abandoned" else 1)
                runs.append({"task": task, "attempt": attempt, "outcome": outcome, "cost": round(cost, 4)})
                if outcome == "accepted":
                    break
        files[f"runs/{agent}.jsonl"] = [json.dumps(run) for run in runs]
        accepted, spent = sum(run["outcome"] == "accepted" for run in runs), sum(run["cost"] for run in runs)
        page.append(f"| {agent} | {len(runs)} | {accepted} | {len(runs) / accepted:.2f} | ${spent / accepted:.2f} |")
    return files | {"RESULTS.md": page}


def cache_premise() -> Files:
    random = Random(4)
    return {"requests.csv": ["request,hit", *(f"{n},{str(random.random() < 0.4).lower()}" for n in range(1, 51))]}


def main(folder: Path) -> None:
    for example in (first, drift_board, agent_cost, cache_premise):
        for name, lines in example().items():
            path = folder / example.__name__.replace("_", "-") / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
