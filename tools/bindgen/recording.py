"""Emits what the recorders and the replay know of each call, from src/recording/fields.toml."""

import re
import tomllib
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from .model import Constants, Function, Kind, Parameter, TableError
from .reader import for_each_handle

# What a recording has beside MPI's calls, in the order of OwnCall in format/calls.h.
OWN_CALLS = ["start node_ranks:i sharers:i", "exit status:i", "execute seconds:f", "compute flops:f", "sleep seconds:f",
             "thread_start thread:i", "thread_end", "signal counter:i", "await counter:i more:i kind:i sleeps:i",
             "team size:i", "phase level:i",
             "file kind:i interface:i flags:i slot:i offset:i size:i path:s old_path:s"]
# The roles that are stored, with the letters of their encodings.
ENCODINGS = {"integer": "i", "address": "i", "source": "i", "wildcard_tag": "i", "in_place": "i", "node": "i",
             "text": "s", "file_name": "s", "integers": "a", "handle": "h", "new_handle": "h",
             "addressed_handle": "h", "freed_handle": "h", "handles": "l", "new_handles": "l", "completed": "l",
             "inspected": "l"}
# What a replay passes for the roles that only the recorder needs.
STAND_INS = {"flag": "UNUSED_RESULT", "index": "UNUSED_RESULT", "indices": "NULL", "outcount": "NULL",
             "statuses": "NULL", "reorder": "0"}
BIT_SETS = {"assertion", "amode"}


@dataclass(frozen=True)
class Field:
    parameter: Parameter
    role: str  # "none" if nothing is kept
    details: tuple[str, ...] = ()
    stand_in: str = ""


@dataclass(frozen=True)
class Rules:
    unrecorded: list[str]
    unreplayable: list[str]
    kinds: dict[str, str]
    parameters: dict[str, str]
    enumerations: dict[str, list[str]]
    instead: dict[str, str]


class RecordedCall:
    def __init__(self, function: Function, rules: Rules, kinds: dict[str, Kind]) -> None:
        self.function, self.rules, self.kinds = function, rules, kinds
        self.names = [parameter.name for parameter in function.parameters]
        written = [self.rule_for(parameter) for parameter in function.parameters]
        self.is_replayable = "never" not in written and function.name not in rules.unreplayable
        gives_handles = any(rule.startswith("new_handle") for rule in written)
        self.is_recorded = function.name not in rules.unrecorded and (
            "local" not in function.traits or self.is_replayable and (gives_handles or not function.is_query))
        self.fields = []
        if self.is_recorded and self.is_replayable:
            self.fields = [self.field(parameter, rule) for parameter, rule in zip(function.parameters, written)]

    def rule_for(self, parameter: Parameter) -> str:
        named = self.rules.parameters
        rule = named.get(f"{self.function.name}.{parameter.name}", named.get(parameter.name, ""))
        kind = parameter.kind
        while kind.name not in self.rules.kinds and kind.like:
            kind = self.kinds[kind.like]
        return rule or self.rules.kinds.get(kind.name, "")

    def field(self, parameter: Parameter, rule: str) -> Field:
        if not rule:
            raise TableError(f"fields.toml does not say how to record {parameter.name} of {self.function.symbol}")
        if rule.startswith("= "):
            return Field(parameter, "none", stand_in=rule[2:])
        role, *details = re.findall(r"[\w=]+", rule.format(*parameter.references))
        if role == "flag" and "polls" not in self.function.traits:
            return Field(parameter, "none", stand_in=STAND_INS[role])
        if role in ("source", "wildcard_tag") and self.function.form == "persistent":  # each start matches anew
            role = "integer"
        return Field(parameter, role, tuple(details), STAND_INS.get(role, ""))

    def blocks_of(self, parameter: Parameter) -> list[str]:
        """The rule for an array that describes the blocks of some buffer."""
        buffer = next(other for other in self.function.parameters if parameter.name in other.references[:3])
        comm, layout = buffer.references[3:]
        rule = next((word for word in ("SOURCES", "DESTINATIONS") if word in layout),
                    "PEERS_OF_ROOT" if "MPI_ROOT" in buffer.guard else "PEERS")
        return [rule, comm, buffer.name, *(["root"] if rule == "PEERS_OF_ROOT" else [])]

    def initialiser(self, field: Field) -> str:
        declaration = field.parameter.declaration(self.function.large)
        is_narrow = re.match(r"(const )?int\b", declaration) and field.role not in ("in_place", "address")
        members = [f"FIELD_{field.role.upper()}", f".width = {4 if is_narrow else 8}"]
        rule, others = "", []
        for detail in field.details:
            name, _, other = detail.partition("=")
            if detail == "blocks":
                rule, *others = self.blocks_of(field.parameter)
            elif other or detail in self.names:
                rule, others = rule or (other and name.upper()), [*others, other or detail]
            else:
                constant = detail.replace("ENUM_", "VALUES_") if "ENUM_" in detail else f"HANDLE_{detail}"
                members.append(f".detail = {constant}")
        members += [f".length = LENGTH_{rule}"] if rule else []
        members += [f".of = {{{', '.join(str(self.names.index(other)) for other in others)}}}"] if others else []
        return f'{{.role = {", ".join(members)}, .name = "{field.parameter.name}"}}'

    @property
    def polls(self) -> bool:
        return "polls" in self.function.traits and any(field.role in ("flag", "outcount") for field in self.fields)

    def row(self) -> str:
        signature = " ".join([self.function.symbol, *(f"{field.parameter.name}:{ENCODINGS[field.role]}"
                                                      for field in self.fields if field.role in ENCODINGS)])
        roles = {field.role for field in self.fields}
        traits = [name for name, holds in [("UNREPLAYABLE", not self.is_replayable),
                                           ("POLLS", self.polls),
                                           ("MATCHES", "source" in roles), ("LOCAL", "local" in self.function.traits)]
                  if holds]
        fields = ",\n    ".join(self.initialiser(field) for field in self.fields)
        return (f'  {{"{self.function.symbol}", "{signature}", {" | ".join(f"RECORDED_{t}" for t in traits) or 0}, '
                f'{len(self.fields)}, {f"(const Field[]){{{fields}}}" if fields else "NULL"}}},')

    def replay(self) -> str:
        lines = []
        for index, field in enumerate(self.fields):
            is_number = re.fullmatch(r"(int|MPI_(Aint|Count|Offset)) \w+", field.parameter.declaration(False))
            c_type = "intptr_t" if is_number else "void*"
            value = field.stand_in.replace("DATA", f"replay_data({index})") or f"arguments[{index}]"
            lines.append(f"  UNUSED {c_type} {field.parameter.name} = ({c_type}){value};")
        call = self.rules.instead.get(self.function.name, f"P{self.function.symbol}({', '.join(self.names)})")
        return "\n".join([f"REPLAY_BODY int replay_{self.function.symbol}(UNUSED const intptr_t* arguments)", "{",
                          *lines, f"  return {call};", "}"])


def value_tables(calls: list[RecordedCall], patterns: dict[str, list[str]], constants: Constants) -> dict[str, str]:
    """For each set of constants that the calls use, its members in the MPI at hand and in the standard ABI."""
    used = {detail.removeprefix("ENUM_").lower() for call in calls for field in call.fields for detail in field.details
            if detail.startswith("ENUM_")}
    values = constants.integers | {name: value for name, (_, value) in constants.sentinels.items()}
    tables = {}
    for name in sorted(used):
        members = [f"{{{member}, {value}}}" for member, value in values.items()
                   if any(fnmatchcase(member, pattern) for pattern in patterns[name])]
        tables[name] = f"{{{str(name in BIT_SETS).lower()}, {len(members)}, (const Value[]){{{', '.join(members)}}}}}"
    return tables


def predefined_handles(constants: Constants) -> list[str]:
    """Open MPI defines the markers that MPI 3.0 removed as errors."""
    lines = ["void predefined_handles_list(void (*note)(HandleKind kind, intptr_t handle, int standard))", "{"]
    for kind, members in constants.handles.items():
        for name, value in members.items():
            lines += [f"#if defined {name}{' && !defined OPEN_MPI' if name in ('MPI_LB', 'MPI_UB') else ''}",
                      f"  note(HANDLE_{kind.upper()}, (intptr_t){name}, {value:#x});", "#endif"]
    lines += ["}\n\nconst uint8_t handle_sizes[HANDLE_KINDS] = {"]
    for kind in constants.handles:
        lines += [f"#ifdef MPI_{kind.upper()}_NULL", f"  [HANDLE_{kind.upper()}] = sizeof(MPI_{kind}),", "#endif"]
    return [*lines, "};"]


def recording_files(source: Path, constants: Constants, kinds: dict[str, Kind],
                    functions: list[Function]) -> dict[str, str]:
    """The texts of the generated files, by their names. Only the last needs Orrery's own mpi.h."""
    rules = Rules(**tomllib.loads((source / "recording/fields.toml").read_text()))
    rules = replace(rules, kinds={kind: rule for pattern in rules.kinds.items() for text in
                                  for_each_handle(" ".join(pattern), constants) for kind, rule in [text.split(" ", 1)]}
                    | {kind: rule for kind, rule in rules.kinds.items() if "<" not in kind})
    calls = [RecordedCall(function, rules, kinds) for function in functions if "bare" not in function.traits]
    # The most frequent calls get the numbers that take one byte.
    calls = sorted((call for call in calls if call.is_recorded),
                   key=lambda call: (call.function.large, call.function.category not in ("messages", "one_sided")))
    layers = tomllib.loads((source / "bindings/layers/constants.toml").read_text())
    values = value_tables(calls, layers["enumerations"] | rules.enumerations, constants)
    numbered = list(enumerate(calls, len(OWN_CALLS)))
    header = [
        "#pragma once\n",
        f"typedef enum HandleKind {{ {', '.join(f'HANDLE_{kind.upper()}' for kind in constants.handles)}, "
        "HANDLE_KINDS } HandleKind;",
        f"enum {{ VALUES_NONE, {', '.join(f'VALUES_{name.upper()}' for name in values)} }};",
        f"enum {{ CALL_TYPES = {len(OWN_CALLS) + len(calls)}, "
        f"MOST_FIELDS = {max(len(call.names) for call in calls)} }};",
        f"enum {{ {', '.join(f'CALL_{call.function.symbol} = {number}' for number, call in numbered)} }};",
        " \\\n".join(["#define EACH_RECORDED_CALL(X)", *(
            f"  X({call.function.symbol}, {'POLL' if call.polls else 'ALL'})" for call in calls)]),
        " \\\n".join(["#define EACH_FORTRAN_NAME(X)", *(f"  X({call.function.symbol.lower()})" for call in calls
                                                        if not call.function.large)]), ""]
    types = ['#include "recording/format/calls.h"\n\n#include <mpi.h>\n\nconst CallType call_types[CALL_TYPES] = {',
             *(f'  {{"{signature.split()[0]}", "{signature}", 0, 0, NULL}},' for signature in OWN_CALLS),
             *(call.row() for call in calls), "};\n\nconst ValueSet value_sets[] = {\n  {false, 0, NULL},",
             *(f"  {table}," for table in values.values()), "};\n", *predefined_handles(constants), ""]
    replays = ['#include "recording/replay/stand_ins.h"\n', *(call.replay() for call in calls if call.is_replayable),
               "\nint (*const replay_functions[CALL_TYPES])(const intptr_t* arguments) = {",
               *(f"  [{number}] = replay_{call.function.symbol}," for number, call in numbered if call.is_replayable),
               "};", ""]
    return {"recorded_calls.h": "\n".join(header), "recorded_calls.c": "\n".join(types),
            "replayed_calls.c": "\n".join(replays)}
