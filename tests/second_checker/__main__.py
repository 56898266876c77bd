import json
import sys

from second_checker.command import answer
from second_checker.findings import Uncovered

try:
    report = answer(sys.argv[1:])
except (Uncovered, OSError) as reason:
    sys.stderr.write(f"No verdict: {reason}\n")
    sys.exit(2)
sys.stdout.write(json.dumps(report) + "\n")
sys.exit(report["verdict"] != "verified")
