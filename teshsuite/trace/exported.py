"""Prints the hosts, sized slices and flows of Chrome trace JSON. Usage: exported.py FILE"""

import json
import sys

events = json.load(open(sys.argv[1]))["traceEvents"]
print([event["args"]["name"] for event in events if event["name"] == "process_name"])
for event in events:
    if event["name"] in ("MPI_Recv", "PTP"):
        print(event["ph"], event["name"], event["tid"], event["ts"], event.get("dur"), event.get("args"))
