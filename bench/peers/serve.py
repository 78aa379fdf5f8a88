"""Runs the other scripts of this folder in one process, so that each library is imported once.

Each line of input is a command line, as a JSON list. Each script prints one line.
"""

import json
import runpy
import sys
import time

for line in sys.stdin:
    sys.argv = json.loads(line)
    runpy.run_path(sys.argv[0], run_name="__main__")
    time.sleep(0.2)  # Idle BLAS threads spin for about this long, which would slow whatever is timed next.
    sys.stdout.flush()
