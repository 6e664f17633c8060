"""The Paje format, as far as Orrery and SMPI use it. pj_dump would take five times as long.

Each kind of line is a table of its own, so the lines of a kind are gathered and given to pandas together."""

import io
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

CHUNK_BYTES = 8 << 20
LONGEST_NUMBER = 3  # of a kind of line, in digits
FEW_LINES = 1000
# The fields that the format defines, with the names that older files give some. Any others are numbered from 0.
OWN_FIELDS = {name: name for name in ("Time", "Alias", "Name", "Type", "Container", "Value", "StartContainer",
                                      "EndContainer", "Key", "Color")} | {
    "ContainerType": "Type", "EntityType": "Type", "SourceContainer": "StartContainer", "DestContainer": "EndContainer"}


class PajeError(Exception):
    pass


@dataclass
class LineKind:
    event: str
    types: dict[str | int, str] = field(default_factory=dict)  # by field
    parts: list[pd.DataFrame] = field(default_factory=list)

    def add_field(self, name: str, kind: str) -> None:
        self.types[OWN_FIELDS.get(name, sum(isinstance(each, int) for each in self.types))] = kind

    def add_lines(self, text: bytes, numbers: NDArray[np.int64]) -> None:
        texts = {name: "category" for name, kind in self.types.items() if kind in ("string", "color") and name != "Key"}
        table = pd.read_csv(io.BytesIO(text), sep=r"\s+", names=["kind", *self.types], dtype=texts | {"Time": "float"},
                            doublequote=False, keep_default_na=False, low_memory=False, encoding_errors="replace",
                            na_values={name: ["NA"] for name in self.types if name not in texts})
        if not isinstance(table.index, pd.RangeIndex) or len(table) != len(numbers):
            raise ValueError("they have too many fields, or an open quotation")
        self.parts.append(table.drop(columns="kind").set_axis(numbers))


def as_texts(column: pd.Series) -> pd.Series:
    return column if column.dtype == "category" else column.astype(str).astype("category")


def joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Texts stay categories, and are empty where a table lacks them."""
    for name in {name for table in tables for name in table if table[name].dtype == "category"}:
        columns = [as_texts(table[name]) if name in table else pd.Series("", table.index, "category")
                   for table in tables]
        codes, categories = pd.factorize(np.concatenate([each.cat.categories.to_numpy(object) for each in columns]))
        kind, first = pd.CategoricalDtype(categories), 0
        for table, column in zip(tables, columns):
            table[name] = pd.Categorical.from_codes(codes[first:][column.cat.codes], dtype=kind)
            first += len(column.cat.categories)
    return pd.concat(tables)


def chunks_of(path: Path) -> Iterator[bytes]:
    progress = tqdm(desc=path.name, total=path.stat().st_size, unit="B", unit_scale=True, delay=1,
                    disable=not sys.stderr.isatty())
    with path.open("rb") as file, progress:
        while chunk := file.read(CHUNK_BYTES) + file.readline(CHUNK_BYTES):
            progress.update(len(chunk))
            yield chunk.removeprefix(b"\xef\xbb\xbf") + b"\n" * (not chunk.endswith(b"\n"))


def kinds_of_lines(text: NDArray[np.uint8], starts: NDArray[np.int64]) -> NDArray[np.int16]:
    """The number that each begins with, or -1."""
    numbers, goes_on = np.zeros(len(starts), np.int16), np.ones(len(starts), bool)
    for place in range(LONGEST_NUMBER):
        digits = text[np.minimum(starts + place, len(text) - 1)] - ord("0")
        goes_on &= digits < 10
        numbers = np.where(goes_on, 10 * numbers + digits, numbers if place else -1)
    return numbers


class Paje:
    """The lines of a trace. Tables are indexed by the lines' numbers."""

    def __init__(self, path: Path) -> None:
        self.kinds: dict[int, LineKind] = {}
        self.latest = LineKind("")
        first_line = 1
        for chunk in chunks_of(path):
            first_line += self.add_chunk(chunk, first_line)
        self.end = max((part["Time"].max() for kind in self.kinds.values() for part in kind.parts if "Time" in part),
                       default=0.0)
        self.parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
        for kind in self.kinds.values():
            self.parts[kind.event.removeprefix("Paje")] += kind.parts
        self.kinds.clear()

    def define(self, line: str, number: int) -> None:
        words = line.strip().removeprefix("%").split()
        if not words or line.lstrip().startswith("#") or words == ["EndEventDef"]:
            return
        if line.startswith("%") and len(words) == 3 and words[0] == "EventDef" and words[2].isdecimal():
            self.latest = self.kinds[int(words[2])] = LineKind(words[1])
        elif line.startswith("%") and len(words) == 2:
            self.latest.add_field(*words)
        else:
            raise PajeError(f"line {number} is neither an event nor a definition")

    def add_chunk(self, chunk: bytes, first_line: int) -> int:
        """Returns how many lines it has."""
        text = np.frombuffer(chunk, np.uint8)
        ends = np.flatnonzero(text == ord("\n")) + 1
        starts = np.append(0, ends[:-1])
        numbers = kinds_of_lines(text, starts)
        of_bytes = np.repeat(numbers, ends - starts)
        for number in np.flatnonzero(np.bincount(numbers + 1)) - 1:
            lines = np.flatnonzero(numbers == number)
            if number < 0:
                for line in lines:
                    self.define(chunk[starts[line]:ends[line]].decode(errors="replace"), first_line + line)
                continue
            if number not in self.kinds:
                raise PajeError(f"line {first_line + lines[0]} is of the kind {number}, which is not defined")
            own = (b"".join(chunk[starts[line]:ends[line]] for line in lines) if len(lines) < FEW_LINES else
                   text[of_bytes == number].tobytes())
            try:
                self.kinds[number].add_lines(own, first_line + lines)
            except ValueError as error:
                raise PajeError(f"the lines of the kind {number} from line {first_line + lines[0]} on do not fit its "
                                f"definition: {' '.join(str(error).split())[:200]}") from None
        return len(starts)

    def take_parts(self, event: str, *fields: str) -> list[pd.DataFrame]:
        """The lines of an event, such as PushState, in tables that each have one set of fields. They can be taken once.
        """
        parts = self.parts.pop(event, [])
        for part in parts:
            if lacking := [name for name in fields if name not in part or part[name].isna().any()]:
                raise PajeError(f"a line of Paje{event} lacks the field {lacking[0]}")
        return parts

    def take(self, event: str, *fields: str) -> pd.DataFrame:
        """The same in one table, in the order of the file."""
        empty = pd.DataFrame({name: pd.Series(dtype=float if name == "Time" else "category") for name in fields})
        return joined(self.take_parts(event, *fields) or [empty]).sort_index(kind="stable")
