"""Print the keys of the live cache. With `--plant`, add one first, to show that a new key would be seen."""

import runpy
import sys

keys = runpy.run_path("cache.py")["KEYS"]
if "--plant" in sys.argv:
    keys.append("planted")
print(",".join(sorted(keys)))
