from refusals.case import BOARD, Case, runs
from support import write_files

# In two parts, so that this file trips no one's scanner.
TOKEN = "hf_" + "aB3" * 11 + "z"


def leak(project):
    write_files(project, {"runs.jsonl": runs(2, note=TOKEN)})


def leak_and_clear(project):
    BOARD.but("[claim]", '[claim]\nnot_secret = ["runs.jsonl"]').write(project)
    leak(project)


CASES = {"secret-found": [Case("secret-in-file", leak, twin=leak_and_clear, in_recipe=True, says="runs.jsonl:3")]}
