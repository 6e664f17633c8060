"""The reader of Paje finds the states and links that pj_dump does. Usage: against_pj_dump.py BUILD TRACE..."""

import csv
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, f"{sys.argv[1]}/share/orrery/python")

import pandas as pd  # noqa: E402
from orrery.traces import paje, trace  # noqa: E402

paje.CHUNK_BYTES, paje.FEW_LINES = 20000, 50

for path in sys.argv[2:]:
    dump = subprocess.run(["pj_dump", "--out-of-core", "--float-precision=9", path], capture_output=True, text=True,
                          check=True)
    rows = list(csv.reader(dump.stdout.splitlines(), skipinitialspace=True))
    own = trace.read_trace(Path(path))
    states = pd.concat([own.states, own.thread_states])
    assert sorted((f"rank-{each.rank}" + f"-thread-{each.thread}" * (each.thread > 0), f"{each.start:.9f}",
                   f"{each.end:.9f}", each.depth, each.call) for each in states.itertuples()) == sorted(
        (row[1], row[3], row[4], float(row[6]), trace.call_name(row[7])) for row in rows if row[0] == "State")
    assert sorted((f"{each.start:.9f}", f"{each.end:.9f}", each.kind, f"rank-{each.source}", f"rank-{each.target}")
                  for each in own.links.itertuples()) == sorted(
        (row[3], row[4], *row[6:9]) for row in rows if row[0] == "Link")
    print("agrees" if len(states) and len(own.links) else "is empty")
