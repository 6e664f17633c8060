"""Prints calls for the program `caller`: for every function of the tables, each argument in turn is invalid.

A line is FUNCTION ARGUMENT CLASS VALUE...; the class is 0 where any will do. Usage: cases.py ROOT SEED
"""

import random
import re
import sys
from pathlib import Path

root = Path(sys.argv[1])
sys.path.insert(0, str(root / "tools"))
from bindgen.reader import Vocabulary, read_constants, read_table  # noqa: E402

draw = random.Random(int(sys.argv[2]))
constants = read_constants(root / "src/bindings/api/constants.toml")
vocabulary = Vocabulary(root / "src/bindings/kinds", constants)

RANKS = {"root": "ROOT", "leader": "RANK", "destination": "RANK", "source": "RANK", "target": "RANK"}
NUMBERS = {"count": "COUNT", "length": "COUNT", "large_count": "COUNT", "partition_count": "COUNT", "tag": "TAG",
           "wildcard_tag": "TAG", "memory_size": "SIZE", "displacement_unit": "DISP", "dimension_count": "DIMS"} | RANKS
HANDLE_CLASSES = {"Datatype": "TYPE", "Message": "REQUEST"}
MAY_BE_NULL = {"statuses", "prefix_blocks"}  # the result of an exclusive scan is not used on the only rank


def shape(parameter, large):
    """The type of handle if it is one, and whether it is passed by address."""
    declaration = parameter.declaration(large)
    handle = re.match(r"(const )?MPI_(\w+)\b", declaration)
    return handle[2] if handle and handle[2] in constants.handles else None, bool(re.search(r"[*[]", declaration))


def valid(parameter, large):
    handle, by_address = shape(parameter, large)
    if handle:
        return "&" * by_address + handle
    if by_address:
        return "int-ones" if re.match(r"(const )?int\b", parameter.declaration(large)) else "long-ones"
    if parameter.kind.name == "whence":
        return constants.integers["MPI_SEEK_SET"]
    return 0 if parameter.kind.name in RANKS else 1


def invalid(parameter, large, absorbed):
    """Yields values, each with the class that it should get or None."""
    handle, by_address = shape(parameter, large)
    kind = parameter.kind
    if not kind.before and not absorbed:
        return
    if by_address and kind.name not in MAY_BE_NULL:
        yield 0, "BUFFER" if kind.name.endswith(("_buffer", "_element", "_blocks")) else None
    if handle and not kind.name.startswith("new_") and not kind.name.endswith("_out"):
        wrong = HANDLE_CLASSES.get(handle, handle.upper())
        other = draw.choice([name for name in constants.handles if name != handle])
        for value in other, "stale", draw.randrange(1 << 32, 1 << 47):
            yield f"{'&' * by_address}{value}", wrong
        if not by_address and not kind.name.startswith(("optional_", "ignored_")):
            yield constants.handles[handle][f"MPI_{handle.upper()}_NULL"], wrong
    elif not handle and not by_address:
        yield -draw.randrange(5, 1 << 31), NUMBERS.get(kind.name)
        if kind.name in RANKS:
            yield draw.randrange(1, 1 << 31), RANKS[kind.name]


for path in sorted(root.glob("src/bindings/api/*.api")):
    for function in read_table(path, vocabulary, constants).functions:
        absorbed = {name for each in function.parameters for name in each.references[:each.kind.absorbs]}
        for parameter in function.parameters if "bare" not in function.traits else ():
            for value, wrong in invalid(parameter, function.large, parameter.name in absorbed):
                print(function.symbol, parameter.name, constants.integers[f"MPI_ERR_{wrong}"] if wrong else 0,
                      *(value if each is parameter else valid(each, function.large) for each in function.parameters))
