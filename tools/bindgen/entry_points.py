"""Emits the C entry points: every one is the frame of src/bindings/frame.h around its delegate."""

import re

from .model import Function, Parameter, Table


class Names(str):
    """A parameter inside a template: itself, its converted `var`, and its name in quotes as `label`."""

    @property
    def var(self) -> str:
        return f"{self}_"

    @property
    def label(self) -> str:
        return f'"{self}"'


def expand(template: str, parameter: Parameter) -> str:
    own = Names(parameter.name)
    return template.format(*map(Names, parameter.references), name=own, var=own.var, label=own.label)


class EntryPoint:
    def __init__(self, function: Function) -> None:
        self.function = function
        absorbed = {name for p in function.parameters for name in p.references[:p.kind.absorbs]}
        self.parameters = [p for p in function.parameters if p.name not in absorbed]
        self.shown = [p for p in function.parameters if p.kind.shown]

    def passed(self, parameter: Parameter) -> str:
        return expand(parameter.kind.passed or ("{var}" if parameter.kind.local else "{name}"), parameter)

    def converted(self, expression: str) -> str:
        """The expression with each parameter's name replaced by what the delegate gets for it."""
        values = {parameter.name: self.passed(parameter) for parameter in self.parameters}
        values["LARGE"] = str(self.function.large).lower()
        return re.sub(r"(?<![\w.>])\w+\b(?!\()", lambda word: values.get(word[0], word[0]), expression)

    def delegation(self) -> str:
        name, parenthesis, written = self.function.delegate.partition("(")
        if parenthesis:
            arguments = [self.converted(written[:-1])]
        else:
            arguments = [self.passed(parameter) for parameter in self.parameters if not parameter.form]
        arguments += ["&request_"] if self.function.form else []
        return f"{name}({', '.join(filter(None, arguments))})"

    def step(self, parameter: Parameter, template: str, *conditions: str) -> list[str]:
        condition = " && ".join([*conditions, *([f"({self.converted(parameter.guard)})"] if parameter.guard else [])])
        return [f"{f'if ({condition}) ' if condition else ''}{expand(template, parameter)};"] if template else []

    def conversions(self) -> list[str]:
        """What a layer does first. A parameter that refers to others needs their native values."""
        lines = [f"  {parameter.name} = {expand(parameter.kind.foreign, parameter)};"
                 for parameter in sorted(self.function.parameters, key=lambda each: "{1}" in each.kind.foreign)
                 if parameter.kind.foreign]
        lines += [f"  arguments[{index}] = (intptr_t){parameter.name};" for index, parameter in enumerate(self.shown)
                  if "bare" not in self.function.traits]
        return ["Conversions* layer = NULL;", "if (UNLIKELY(frame_has_hooks)) {", "  layer = layer_begin();",
                "  if (layer_abi) {", *(f"  {line}" for line in lines), "  }", *self.recording(), "}"]

    def recording(self) -> list[str]:
        """The recorder gets the native arguments, and may put a status in place of MPI_STATUS_IGNORE."""
        if "bare" in self.function.traits:
            return []
        parameters = self.function.parameters
        values = "".join(f"(intptr_t){parameter.name}, " for parameter in parameters)
        return ["  if (frame_recorder) {", f"    intptr_t given[] = {{{values}0}};",
                f"    frame_recorder(layer, &frame, given, {len(parameters)});",
                *(f"    {parameter.name} = (MPI_Status*)given[{index}];" for index, parameter in enumerate(parameters)
                  if parameter.kind.name in ("status", "statuses")), "  }"]

    def bare_body(self) -> list[str]:
        if self.function.returns != "int":
            return [f"return ({self.function.returns}){self.delegation()};"]
        if not any(parameter.kind.foreign for parameter in self.parameters):
            return [f"return program_value_out({self.delegation()}, ENUM_ERROR);"]
        return [*self.conversions(), f"int error = {self.delegation()};",
                "return layer ? layer_end(layer, error) : error;"]

    def description(self) -> str:
        function = self.function
        frame_traits = sorted(function.traits & {"local", "anytime", "polls"}) + ["query"] * function.is_query
        traits = " | ".join(f"CALL_{trait.upper()}" for trait in frame_traits) or "0"
        state = f'{{"PMPI_{function.name}", CATEGORY_{function.category.upper()}, 0}}'
        shown = "".join(f'{{"{parameter.name}", {parameter.kind.shown}}}, ' for parameter in self.shown)
        return (f"static const Shown shown[] = {{{shown}{{0}}}};\n  "
                f'static Call call = {{{state}, shown, "{function.symbol}", NULL}};\n  '
                f"const unsigned traits = {traits};")

    def framed_body(self) -> list[str]:
        form = self.function.form
        values = "".join(f"(intptr_t){parameter.name}, " for parameter in self.shown)
        sizes = [expand(parameter.kind.size, parameter) for parameter in self.parameters if parameter.kind.size]
        size = " ".join([*(f"{size} ? {size} :" for size in sizes[:-1]), sizes[-1]]) if sizes else "NO_SIZE"
        lines = [self.description(), "Frame frame;"]
        lines += [f"intptr_t arguments[] = {{{values[:-2]}}};"] if values else []
        lines += [f"{expand(each.kind.local, each)};" for each in self.parameters if each.kind.local]
        lines += ["Request* request_ = NULL;"] if form == "blocking" else []
        shown = "arguments" if values else "NULL"
        lines += [f"frame_enter(&frame, &call, traits, {shown}, __builtin_return_address(0));", *self.conversions()]
        for parameter in sorted(self.parameters, key=lambda parameter: parameter.kind.stage):
            lines += self.step(parameter, parameter.kind.before, "!frame.error")
        work = [f"frame_trace_in(&frame, traits, {size});", f"frame.error = {self.delegation()};"]
        if form:
            outcome = [self.passed(parameter) for parameter in self.parameters if parameter.form == "blocking"]
            arguments = ["request_", *((outcome or ["NULL"]) if form == "blocking" else [])]
            work.append(f"if (!frame.error) frame.error = form_{form}({', '.join(arguments)});")
        work.append("frame_trace_out(&frame, traits);")
        for parameter in self.parameters:
            work += self.step(parameter, parameter.kind.after, "!frame.error")
            work += self.step(parameter, parameter.kind.always)
        return [*lines, "if (!frame.error) {", *(f"  {line}" for line in work), "}",
                "return layer ? layer_leave(layer, &frame) : frame_leave(&frame);"]

    def text(self) -> str:
        function = self.function
        body = self.bare_body() if "bare" in function.traits else self.framed_body()
        body.insert(0, f'__asm__(".weak {function.symbol}");')  # link-time optimisation would make the alias strong
        flattened = "frequent" in function.traits and not function.large and function.form != "persistent"
        return "\n".join([
            f"EXPORT {'FLATTENED ' * flattened}{function.prototype('P')}", "{", *(f"  {line}" for line in body), "}",
            f'EXPORT {function.prototype()} __attribute__((weak, alias("P{function.symbol}")));', ""])


def entry_points(table: Table) -> str:
    headers = ["bindings/arguments.h", "bindings/layers/arguments.h", *table.includes]
    includes = "".join(f'#include "{header}"\n' for header in headers)
    return "\n".join([f"/* Generated from {table.name}.api. */", includes,
                      *(EntryPoint(function).text() for function in table.functions)])
