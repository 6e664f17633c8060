"""Emits mpi.h, its part without handles, and the list of predefined handles."""

from string import Template

from .model import Constants, Table


def values_header(template: str, constants: Constants) -> str:
    lines = [f"#define {name} {value if value >= 0 else f'({value})'}" for name, value in constants.integers.items()]
    lines += [f"#define {name} (({c_type}){value})" for name, (c_type, value) in constants.sentinels.items()]
    for name, members in constants.enums.items():
        body = ",\n".join(f"  {member} = {value}" for member, value in members.items())
        lines.append(f"typedef enum {name} {{\n{body}\n}} {name};")
    return Template(template).substitute(constants="\n".join(lines))


def mpi_header(template: str, values: str, constants: Constants, tables: list[Table]) -> str:
    handles = []
    for kind, members in constants.handles.items():
        handles.append(f"\ntypedef struct MPI_ABI_{kind}* MPI_{kind};")
        handles += [f"#define {name} ((MPI_{kind}){value:#05x})" for name, value in members.items()]
    handles += ["", *(f"#define {name} {meaning}" for name, meaning in constants.aliases.items())]
    prototypes = [f"{function.prototype(prefix)};"
                  for prefix in ("", "P") for table in tables for function in table.functions]
    return Template(template).substitute(values=values, handles="\n".join(handles), prototypes="\n".join(prototypes))


def constant_lists(constants: Constants) -> str:
    """X-macros for the code that needs constants by name."""
    def macro(name: str, members: list[str]) -> str:
        return " \\\n".join([f"#define {name}(X)", *(f"  X({member})" for member in members)]) + "\n"

    return "#pragma once\n" + "".join(
        macro(f"EACH_PREDEFINED_{kind.upper()}", [name for name in members if not name.endswith("_NULL")])
        for kind, members in constants.handles.items())
