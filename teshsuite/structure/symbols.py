"""Prints every way in which the library's symbols are wrong. Usage: symbols.py BUILD"""

import re
import subprocess
import sys
from pathlib import Path

build = Path(sys.argv[1])
listing = subprocess.check_output(["nm", "-DC", build / "lib/libmpi_abi.so.1"], text=True)
symbols = {line[19:]: line[17] for line in listing.splitlines()}
declared = set(re.findall(r"^\w+ (MPI_\w+)\(", (build / "include/mpi.h").read_text(), re.MULTILINE))

for name, kind in symbols.items():
    if kind == "U" and re.search(r"(?i)smpi|^p?mpi_", name):
        print(f"{name} would come from SMPI")
for name in sorted(declared):
    if symbols.get(name) != "W" or symbols.get("P" + name) != "T":
        print(f"{name} is not a weak alias of its PMPI twin")
print(len(declared), "functions")
