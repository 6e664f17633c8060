"""Reads the constants, the kinds and the .api tables."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from .model import Constants, Function, Kind, Parameter, Table, TableError

FORMS = ("blocking", "nonblocking", "persistent")
TRAITS = {"local", "anytime", "polls", "traced", "bare", "small", "legacy", "c_only", "frequent"}
ENTRY = re.compile(r"(?P<names>\S+)(?P<parameters>[^=]*)= (?P<delegate>\w+(\(.*\))?)( \[(?P<traits>[^]]*)\])?")
PARAMETER = re.compile(r"(?P<name>\w+)(:(?P<kind>\w+))?(\((?P<references>\S*)\))?(\?(?P<guard>\w+))?(@(?P<form>\w+))?")


def read_constants(path: Path) -> Constants:
    return Constants(**tomllib.loads(path.read_text()))


def for_each_handle(text: str, constants: Constants) -> list[str]:
    """Text that mentions <Handle>, <handle> or <HANDLE> stands for one copy for each type of handle."""
    if "<handle>" not in text.lower():
        return [text]
    return [text.replace("<Handle>", name).replace("<handle>", name.lower()).replace("<HANDLE>", name.upper())
            .replace("<Prefix>", name.removeprefix("Data").capitalize()) for name in constants.handles]


class Vocabulary:
    """The kinds and guards of all files in a folder."""

    def __init__(self, folder: Path, constants: Constants) -> None:
        self.kinds: dict[str, Kind] = {}
        self.guards: dict[str, str] = {}
        for path in sorted(folder.glob("*.toml")):
            for text in for_each_handle(path.read_text(), constants):
                self.add(path, text)

    def add(self, path: Path, text: str) -> None:
        definitions = tomllib.loads(text)
        self.guards |= definitions.pop("guards", {})
        for name, fields in definitions.items():
            if name in self.kinds:
                raise TableError(f"{path}: the kind {name} is defined twice")
            like = fields.get("like")
            if like and like not in self.kinds:
                raise TableError(f"{path}: {name} is like {like}, which is not defined before it")
            self.kinds[name] = replace(self.kinds[like], name=name, **fields) if like else Kind(name, **fields)

    def parameter(self, word: str) -> Parameter:
        match = PARAMETER.fullmatch(word)
        if not match or (match["form"] and match["form"] not in FORMS):
            raise TableError(f"cannot read the parameter {word}")
        try:
            return Parameter(match["name"], self.kinds[match["kind"] or match["name"]],
                             tuple(match["references"].split(",")) if match["references"] else (),
                             self.guards[match["guard"]] if match["guard"] else "", match["form"] or "")
        except KeyError as unknown:
            raise TableError(f"{word}: no kind or guard is called {unknown}") from None


def statements(path: Path) -> Iterator[tuple[int, str]]:
    """Yields each statement with its line number. An indented line continues the one before it."""
    text = re.sub(r"#.*", "", path.read_text())
    for match in re.finditer(r"^\S.*(\n[ \t]+.*)*", text, re.MULTILINE):
        yield text.count("\n", 0, match.start()) + 1, " ".join(match[0].split())


def read_entry(text: str, section: list[str], vocabulary: Vocabulary) -> Iterator[Function]:
    entry = ENTRY.fullmatch(text)
    if not entry or not section:
        raise TableError("expected NAME PARAMETERS = DELEGATE [TRAITS], after a section line")
    words, _, returns = (entry["traits"] or "").partition("returns ")
    traits = frozenset(section[1:] + words.split())
    if traits - TRAITS:
        raise TableError(f"unknown trait {' '.join(traits - TRAITS)}")
    parameters = [vocabulary.parameter(word) for word in entry["parameters"].split()]
    names = entry["names"].split("|")
    for name, form in zip(names, FORMS if len(names) > 1 else [""]):
        if name == "-":
            continue
        own = [parameter for parameter in parameters if parameter.form in ("", form)]
        if form in FORMS[1:]:
            own.append(vocabulary.parameter(f"request:new_request@{form}"))
        function = Function(name, tuple(own), entry["delegate"], section[0], traits, returns or "int", form)
        yield function
        if "small" not in traits and any(parameter.kind.large for parameter in own):
            yield replace(function, large=True)


def read_table(path: Path, vocabulary: Vocabulary, constants: Constants) -> Table:
    table = Table(path.stem)
    section: list[str] = []
    for line, text in statements(path):
        keyword, *rest = text.split()
        if keyword == "include":
            table.includes += rest
        elif keyword == "section":
            section = rest
        else:
            try:
                for entry in for_each_handle(text, constants):
                    table.functions += read_entry(entry, section, vocabulary)
            except TableError as error:
                raise TableError(f"{path}:{line}: {error}") from None
    return table
