"""Run a command with its output in a file, and print its exit code, seconds and peak bytes: `FILE COMMAND…`.

It is a small process of its own, since a child's peak memory starts from its parent's.
"""

import os
import sys
import time

output, *command = sys.argv[1:]
to_file = (os.POSIX_SPAWN_OPEN, 1, output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644)
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ, file_actions=[to_file]), 0)
seconds = time.perf_counter() - start
print(os.waitstatus_to_exitcode(status), seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
