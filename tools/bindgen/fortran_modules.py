"""Emits what Fortran programs see: mpif.h, and the source of the modules mpi and mpi_f08."""

import re
from collections import defaultdict
from pathlib import Path
from string import Template

from .fortran_model import Argument, Routine
from .model import Constants

KINDS = {"MPI_INTEGER_KIND": 4, "MPI_ADDRESS_KIND": 8, "MPI_OFFSET_KIND": 8, "MPI_COUNT_KIND": 8}
STATUS_FIELDS = ("SOURCE", "TAG", "ERROR")
COMPARISONS = {"equal": "==", "unequal": "/="}


def constant(name: str, value: int, fortran_type: str = "INTEGER") -> str:
    """In the fixed form's columns."""
    return f"      {fortran_type} {name}\n      PARAMETER ({name}={value})"


def integers(constants: Constants) -> str:
    """The limits on strings count no final null, and the fields of a status count from 1."""
    values = KINDS | {name: value - name.startswith("MPI_MAX_") for name, value in constants.integers.items()
                      if not name.startswith(("MPI_T_", "MPI_F_"))}
    values["MPI_STATUS_SIZE"] = constants.integers["MPI_F_STATUS_SIZE"]
    values |= {f"MPI_{field}": constants.integers[f"MPI_F_{field}"] + 1 for field in STATUS_FIELDS}
    offsets = [constant(name, value, "INTEGER(MPI_OFFSET_KIND)")
               for name, (c_type, value) in constants.sentinels.items() if c_type == "MPI_Offset"]
    return "\n".join([*(constant(name, value) for name, value in values.items()), *offsets])


def handles(constants: Constants) -> list[tuple[str, str, int]]:
    """The type, name and value of each predefined handle."""
    return [(kind, name, members[constants.aliases.get(name, name)])
            for kind, members in constants.handles.items() for name in [*members, *constants.aliases]
            if name.startswith("MPI_") and constants.aliases.get(name, name) in members]


def handle_type(kind: str) -> str:
    operators = "".join(f"\n  interface operator({sign})\n    module procedure {kind}_{name}\n  end interface"
                        f"\n  private :: {kind}_{name}" for name, sign in COMPARISONS.items())
    return f"  type, bind(c) :: MPI_{kind}\n    integer(MPI_INTEGER_KIND) :: MPI_VAL\n  end type{operators}"


def comparisons(kind: str) -> str:
    return "\n".join(f"  elemental logical function {kind}_{name}(a, b)\n    type(MPI_{kind}), intent(in) :: a, b\n"
                     f"    {kind}_{name} = a%MPI_VAL {sign} b%MPI_VAL\n  end function"
                     for name, sign in COMPARISONS.items())


def declaration(argument: Argument, routine: Routine) -> list[str]:
    """MPICH's module checks no routine with a buffer, and programs mix scalars and arrays of integers in those."""
    role = argument.role
    takes_any_rank = (role.type == "integer" and (role.shape == "(*)" or argument.c_type == "MPI_Datatype")
                      and any(other.role.choice for other in routine.arguments))
    if role.choice or role.unchecked or takes_any_rank:
        return [f"!GCC$ attributes no_arg_check :: {argument.name}", f"type(*) :: {argument.name}(*)"]
    return [f"{role.type} :: {argument.name}{role.shape.format(*argument.parameter.references)}"]


def type_f08(argument: Argument) -> tuple[str, str]:
    """With its shape."""
    role = argument.role
    if role.choice:
        return "type(*)", "(..)"
    shape = role.shape if role.shape_f08 is None else role.shape_f08
    return role.type_f08 or role.type, shape.format(*argument.parameter.references)


def declaration_f08(argument: Argument, routine: Routine) -> list[str]:
    fortran_type, shape = type_f08(argument)
    is_nonblocking = any(other.c_type == "MPI_Request*" for other in routine.arguments)
    attributes = ", intent(in)" * argument.is_input + ", asynchronous" * (argument.role.choice and is_nonblocking)
    return [f"{fortran_type}{attributes} :: {argument.name}{shape}"]


def interface_body(routine: Routine, name: str, f08: bool) -> str:
    names = [argument.name for argument in routine.present] + ["ierror"] * routine.has_ierror
    arrays_last = sorted(routine.present, key=lambda argument: bool(argument.role.shape))
    lines = [line for argument in arrays_last
             for line in (declaration_f08(argument, routine) if f08 else declaration(argument, routine))]
    lines += [f"integer{', optional' if f08 else ''}, intent(out) :: ierror"] * routine.has_ierror
    lines += [f"{routine.result} :: {name}"] * bool(routine.result)
    unit = "function" if routine.result else "subroutine"
    return "\n".join([f"    {unit} {name}({', '.join(names)})", *(f"      {line}" for line in ["import", *lines]),
                      f"    end {unit}"])


def interfaces(routines: list[Routine]) -> str:
    return "\n".join(["  interface", *(interface_body(routine, prefix + routine.name, False)
                                       for prefix in ("", "P") for routine in routines if routine.in_mpif),
                      "  end interface"])


def signature(routine: Routine) -> list[str]:
    """What tells the routines of one generic name apart. The three wide kinds of integer are one."""
    return [re.sub(r"MPI_\w+_KIND", "8", type_f08(argument)[0]) for argument in routine.present]


def interfaces_f08(routines: list[Routine]) -> str:
    """A large-count form shares the generic name of the plain one, unless nothing would tell them apart."""
    generics: dict[str, list[Routine]] = defaultdict(list)
    for routine in (routine for routine in routines if routine.in_f08):
        plain = routine.name.removesuffix("_c")
        clashes = any(signature(other) == signature(routine) for other in generics[plain])
        generics[routine.name if clashes else plain].append(routine)
    return "\n".join(line for prefix in ("", "P") for name, members in generics.items()
                     for line in [f"  interface {prefix}{name}",
                                  *(interface_body(routine, prefix + routine.name_f08, True) for routine in members),
                                  "  end interface"])


def repeat_blocks(text: str) -> str:
    """The lines from "!for Comm Type" to "!end for" stand for one copy for each prefix."""
    def copies(block: re.Match[str]) -> str:
        return "".join(block[2].replace("<Prefix>", prefix).replace("<Handle>", prefix.replace("Type", "Datatype"))
                       for prefix in block[1].split())

    return re.sub(r"^ *!for (.*)\n((?:.*\n)*?) *!end for\n", copies, text, flags=re.MULTILINE)


def integer_handles(constants: Constants) -> str:
    return "\n".join(constant(name, value) for _, name, value in handles(constants))


def mpif_header(folder: Path, constants: Constants, routines: list[Routine]) -> str:
    functions = [f"      {declared} {prefix}{routine.name}".upper() for routine in routines if routine.result
                 for prefix in ("", "P") for declared in (routine.result, "external")]
    return Template((folder / "mpif.h.in").read_text()).substitute(
        constants=f"{integers(constants)}\n{integer_handles(constants)}",
        sentinels=(folder / "sentinels.inc").read_text().rstrip(), functions="\n".join(functions))


def modules(folder: Path, constants: Constants, routines: list[Routine]) -> str:
    return Template(repeat_blocks((folder / "modules.f90.in").read_text())).substitute(
        integers=integers(constants), sentinels=(folder / "sentinels.inc").read_text(),
        handle_types="\n".join(map(handle_type, constants.handles)),
        comparisons="\n".join(map(comparisons, constants.handles)), integer_handles=integer_handles(constants),
        typed_handles="\n".join(f"  type(MPI_{kind}), parameter :: {name} = MPI_{kind}({value})"
                                for kind, name, value in handles(constants)),
        interfaces=interfaces(routines), interfaces_f08=interfaces_f08(routines))
