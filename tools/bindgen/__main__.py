"""Usage: python3 -m bindgen SRC/bindings BUILD"""

import sys
from pathlib import Path

from .entry_points import entry_points
from .header import constant_lists, mpi_header, values_header
from .model import TableError
from .reader import Vocabulary, read_constants, read_table


def write(path: Path, text: str) -> None:
    """Leaves an unchanged file alone, so that what depends on it is not rebuilt."""
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def generate(bindings: Path, build: Path) -> None:
    constants = read_constants(bindings / "api/constants.toml")
    vocabulary = Vocabulary(bindings / "kinds", constants)
    tables = [read_table(path, vocabulary, constants) for path in sorted(bindings.glob("api/*.api"))]
    values = values_header((bindings / "api/mpi_values.h.in").read_text(), constants)
    write(build / "include/mpi.h", mpi_header((bindings / "api/mpi.h.in").read_text(), values, constants, tables))
    write(build / "generated/mpi_values.h", values)
    write(build / "generated/predefined_lists.h", constant_lists(constants))
    for table in tables:
        write(build / f"generated/{table.name}_api.c", entry_points(table))


if __name__ == "__main__":
    try:
        generate(Path(sys.argv[1]), Path(sys.argv[2]))
    except TableError as error:
        sys.exit(str(error))
