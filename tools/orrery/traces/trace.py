"""A trace as tables of states, links and events."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import UserError
from .details import FIELDS, Details, Fields, event_table
from .paje import Paje, PajeError, joined

# For SMPI's traces and those of Orrery 0.1.0, which do not give a call's category: the first pattern that fits decides.
CATEGORIES = {
    "computing": r"computing",
    "messages": r"PMPI_(I?[sbr]?send|I?m?recv|I?m?probe|Wait|Test|Start|Cancel|Request|P(send|recv|ready|arrived)"
                r"|.*buffer).*",
    "one-sided": r"PMPI_(Win_.*|R?put|R?get|R?(get_)?accumulate|Fetch_and_op|Compare_and_swap)|waiting for lock",
    "I/O": r"PMPI_(File_.*|Register_datarep)",
    "collectives": r"PMPI_(I?(barrier|bcast|all|reduce|scan|exscan|gather|scatter|neighbor)"
                   r"|Comm_|Intercomm_|Cart_|Graph_|Dist_graph_).*",
    "sleeping": r"sleeping",
    "other": r".*",
}
LABELS = {"one_sided": "one-sided", "io": "I/O"}  # where a trace's word for a category is not the key above
FAULT_FIELDS = ["count", "kind", "rule", "first", "second", "detail", "advice"]
FILE_FIELDS = ["path", "interface", "ranks", "operations", "bytes", "seconds", "read_sizes", "write_sizes"]


def guess_category(name: str) -> str:
    return next(category for category, pattern in CATEGORIES.items() if re.fullmatch(pattern, name, re.I | re.S))


def call_name(state: str) -> str:
    return state.removeprefix("P") if state.startswith("PMPI_") else state


@dataclass(frozen=True)
class Measurement:
    """Seconds, summed over the ranks. All are 0 if the trace has no measured computation, or does not say."""

    seconds: float = 0
    noise: float = 0
    explained_wait: float = 0


@dataclass(frozen=True)
class Trace:
    name: str
    hosts: dict[int, str]  # by rank; empty texts if the trace does not name them
    end: float
    states: pd.DataFrame  # rank, thread (0), start, end, depth, call, category, size, location
    links: pd.DataFrame  # source, target, start, end, kind, size, key
    waits: pd.DataFrame  # rank, time (when its call ended), partner, came
    measurement: Measurement
    thread_states: pd.DataFrame  # the same, of threads other than main ones
    faults: pd.DataFrame  # the findings of smpirun -check: FAULT_FIELDS
    files: pd.DataFrame  # FILE_FIELDS, as texts
    details: Details

    @property
    def rank_count(self) -> int:
        return max(self.hosts) + 1


def names_by_alias(definitions: pd.DataFrame) -> dict[str, str]:
    return dict(zip(definitions["Alias"], definitions["Name"])) if "Alias" in definitions else {}


def translated(texts: pd.Series, names: dict[str, str]) -> pd.Series:
    """A line may give the name or the alias."""
    codes, categories = pd.factorize(np.array([names.get(text, text) for text in texts.cat.categories], object))
    return pd.Series(pd.Categorical.from_codes(codes[texts.cat.codes], categories), texts.index)


def extra(table: pd.DataFrame, number: int) -> pd.Series:
    """A field beyond those of the format; empty texts if there is none."""
    return table[number].astype(object).fillna("") if number in table else pd.Series("", table.index, object)


def sizes_of(table: pd.DataFrame, column: int | str = 0) -> pd.Series:
    sizes = pd.to_numeric(table[column], errors="coerce") if column in table else pd.Series(0.0, table.index)
    return sizes.fillna(0.0).astype(float)


class Reader:
    def __init__(self, path: Path) -> None:
        self.paje = paje = Paje(path)
        for event in "SetState", "ResetState":
            if paje.take_parts(event):
                raise PajeError(f"it has lines of Paje{event}, which no trace of MPI has")
        self.containers = paje.take("CreateContainer", "Time", "Name")
        values = paje.take("DefineEntityValue", "Name")
        self.container_names, self.values = names_by_alias(self.containers), names_by_alias(values)
        self.types = names_by_alias(paje.take("DefineEventType", "Name"))
        self.categories = {name: LABELS.get(word, word) for name, word in zip(values["Name"], extra(values, 0)) if word}
        self.owners = {name: (int(match[1]), int(match[2] or 0)) for name in self.containers["Name"]
                       if (match := re.fullmatch(r"rank-(\d+)(?:-thread-(\d+))?", name))}

    def owners_of(self, containers: pd.Series) -> NDArray[np.int64]:
        """Rows of the rank and the thread; -1 for a container that is neither."""
        owners = [self.owners.get(self.container_names.get(text, text), (-1, -1)) for text in containers.cat.categories]
        return np.array(owners, int).reshape(-1, 2)[np.asarray(containers.cat.codes, np.int64)]

    def ranks_of(self, containers: pd.Series) -> pd.Series:
        owners = self.owners_of(containers)
        return pd.Series(np.where(owners[:, 1] == 0, owners[:, 0], -1), containers.index)

    def hosts(self) -> dict[int, str]:
        ranks = self.ranks_of(self.containers["Name"])
        return dict(zip(ranks[ranks >= 0], extra(self.containers, 0)[ranks >= 0]))

    def states(self) -> pd.DataFrame:
        """In the order in which they began. At each depth of a stack, pushes and pops take turns."""
        pushes = self.paje.take("PushState", "Time", "Type", "Container", "Value")
        columns = ["Time", "Type", "Container"]
        both = joined([pushes[columns].copy(), self.paje.take("PopState", *columns)[columns].copy()])
        containers = translated(both["Container"], self.container_names)
        types = both["Type"].cat
        stacks = containers.cat.codes.to_numpy(int) * len(types.categories) + types.codes.to_numpy()
        order = np.lexsort((both.index, stacks))
        stacks, is_push = stacks[order], order < len(pushes)
        heights = pd.Series(np.where(is_push, 1, -1)).groupby(stacks).cumsum().to_numpy()
        if (heights < 0).any():
            raise PajeError(f"line {both.index[order[heights < 0]].min()} ends a state that has not begun")
        turns = np.lexsort((heights - is_push, stacks))
        is_ended = is_push[turns] & ~np.append(is_push[turns][1:], True)
        depths, ends = np.empty(len(pushes)), self.ends_of(containers[:len(pushes)])
        depths[order[is_push]] = heights[is_push] - 1
        ends[order[turns[is_ended]]] = both["Time"].to_numpy()[order[turns[np.roll(is_ended, 1)]]]
        owners = self.owners_of(pushes["Container"])
        return pd.DataFrame({"rank": owners[:, 0], "thread": owners[:, 1], "start": pushes["Time"], "end": ends,
                             "depth": depths, "call": translated(pushes["Value"], self.values),
                             "size": sizes_of(pushes), "location": extra(pushes, 1)}).reset_index(drop=True)

    def ends_of(self, containers: pd.Series) -> NDArray[np.float64]:
        destroyed = self.paje.take("DestroyContainer", "Time", "Name")
        ends = dict(zip(translated(destroyed["Name"], self.container_names), destroyed["Time"]))
        times = np.array([ends.get(name, self.paje.end) for name in containers.cat.categories], float)
        return times[np.asarray(containers.cat.codes, np.int64)]

    def links(self) -> pd.DataFrame:
        """In the order in which they ended."""
        starts = self.paje.take("StartLink", "Time", "Value", "StartContainer", "Key")
        ends = self.paje.take("EndLink", "Time", "EndContainer", "Key")
        keys = [table["Key"] if starts["Key"].dtype == ends["Key"].dtype == int else table["Key"].astype(str)
                for table in (starts, ends)]
        first, second = (np.argsort(each.to_numpy(), kind="stable") for each in keys)
        if not np.array_equal(keys[0].to_numpy()[first], keys[1].to_numpy()[second]):
            raise PajeError("some of its links have only one end")
        starts = starts.iloc[first[np.argsort(second)]].set_axis(ends.index)
        return pd.DataFrame({
            "source": self.ranks_of(starts["StartContainer"]), "target": self.ranks_of(ends["EndContainer"]),
            "start": starts["Time"], "end": ends["Time"],
            "kind": translated(starts["Value"], self.values).astype(object), "size": sizes_of(starts),
            "key": sizes_of(starts, "Key").astype(int)}).reset_index(drop=True)

    def events(self) -> dict[tuple[str, str], list[pd.DataFrame]]:
        """By type and value: tables of the rank, the time and the numbered fields."""
        events = defaultdict(list)
        for part in self.paje.take_parts("NewEvent", "Time", "Type", "Container", "Value"):
            for (kind, value), rows in part.groupby(["Type", "Value"], observed=True):
                events[self.types.get(kind, kind), self.values.get(value, value)].append(
                    rows.assign(rank=self.ranks_of(rows["Container"])).rename(columns={"Time": "time"}))
        return events


def read_tables(path: Path) -> Trace:
    reader = Reader(path)
    states, links, events = reader.states(), reader.links(), reader.events()

    def table(kind: str, fields: Fields, value: str | None = None) -> pd.DataFrame:
        return event_table([part for key, parts in events.items() if key[0] == kind and value in (None, key[1])
                            for part in parts], fields)

    states = states[states["rank"] >= 0]
    if states.empty:
        raise UserError(f"{path} has no states of MPI ranks: write a trace with smpirun -trace")
    calls = states["call"].cat.remove_unused_categories()
    names, given = sorted(calls.cat.categories), reader.categories | {"sleeping": "sleeping"}
    categories = calls.map({name: given.get(name) or guess_category(name) for name in names})
    states = states.assign(call=calls.cat.reorder_categories(names).cat.rename_categories(call_name),
                           category=categories.astype(pd.CategoricalDtype(list(CATEGORIES))))
    totals = table("MEASUREMENT", dict.fromkeys(["seconds", "noise", "explained_wait"], float)).iloc[:, 2:]
    faults, files = (table(kind, dict.fromkeys(fields, str))[fields]
                     for kind, fields in (("FINDING", FAULT_FIELDS), ("FILE", FILE_FIELDS)))
    return Trace(path.name, reader.hosts(), float(states["end"].max()), states[states["thread"] == 0],
                 links[(links["source"] >= 0) & (links["target"] >= 0)],
                 table("MPI_WAIT", {"partner": int, "came": float}), Measurement(*totals.sum()),
                 states[states["thread"] > 0], faults, files,
                 Details(*(table("MPI_DETAIL", fields, value) for value, fields in FIELDS.items())))


def read_trace(path: Path) -> Trace:
    with path.open("rb") as file:
        if file.read(10) == b"\x89OrreryRec":
            raise UserError(f"{path} is a recording, which has no times; smpirun -replay {path} -trace makes a trace")
    try:
        return read_tables(path)
    except PajeError as error:
        raise UserError(f"{path} is not a whole Paje trace; {error}") from None
