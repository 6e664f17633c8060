"""Reads the MPI calls of an OTF2 archive. It uses the library's plain interface, since the object one refuses EZTrace's
definitions, which are out of order and share numbers."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import _otf2

from .. import UserError

MOST_EVENTS = 30_000_000  # all are held in memory
RECORDS = ("MpiSend", "MpiIsend", "MpiIsendComplete", "MpiRecv", "MpiIrecvRequest", "MpiIrecv", "MpiRequestCancelled",
           "MpiCollectiveBegin", "MpiCollectiveEnd", "NonBlockingCollectiveRequest", "NonBlockingCollectiveComplete")
OPERATIONS = {getattr(_otf2, name).value: name.removeprefix("COLLECTIVE_OP_").capitalize()
              for name in dir(_otf2) if name.startswith("COLLECTIVE_OP_")}


@dataclass(slots=True)
class TracedCall:
    name: str
    site: str  # the function around it
    work: float  # nanoseconds since the call before
    start: int  # in the tracer's ticks
    end: int
    records: list[tuple[Any, ...]] = field(default_factory=list)  # each is its name, and then its fields


@dataclass(frozen=True)
class Communicator:
    members: tuple[int, ...]  # empty for MPI_COMM_SELF
    has_world_ranks: bool = False  # its records name ranks of MPI_COMM_WORLD

    def world_rank(self, rank: int, own: int) -> int | None:
        if self.has_world_ranks:
            return rank
        members = self.members or (own,)
        return members[rank] if rank < len(members) else None


class CallCollector:
    """Gets the events of one rank."""

    def __init__(self, archive: "Archive") -> None:
        self.archive = archive
        self.calls: list[TracedCall] = []
        self.open: list[str] = []  # regions
        self.depth = 0  # of MPI's among them
        self.since: int | None = None  # the rank has computed
        self.last = 0

    def work_until(self, time: int) -> float:
        return max(time - (time if self.since is None else self.since), 0) * self.archive.nanoseconds

    def enter(self, time: int, region: int) -> None:
        name, place = self.archive.regions.get(region, ("", ""))
        self.since = time if self.since is None else self.since
        if name.startswith("MPI_") or self.depth:
            if not self.depth:
                self.calls.append(TracedCall(name, self.open[-1] if self.open else "", self.work_until(time), time,
                                             time))
            self.depth += 1
        self.open.append(place)

    def leave(self, time: int, _region: int) -> None:
        del self.open[-1:]
        self.last = time
        if self.depth:
            self.depth -= 1
            self.calls[-1].end = self.since = time

    def note(self, name: str, fields: tuple[Any, ...]) -> None:
        if self.depth:
            self.calls[-1].records.append((name, *fields))
        else:
            self.archive.lacks["the calls around {} records of MPI, which are left out"] += 1

    def skip_flush(self, time: int, stop: int) -> None:
        if self.since is not None and not self.depth:
            self.since += stop - time

    def note_pause(self, _time: int, mode: Any) -> None:
        if mode == _otf2.MEASUREMENT_OFF:
            self.archive.lacks["what happened in {} pauses of the measurement, which count as computation"] += 1


class Archive:
    def __init__(self, path: Path, lacks: Counter[str]) -> None:
        self.lacks = lacks
        self.reader = _otf2.Reader_Open(str(path))
        if not self.reader:
            raise UserError(f"{path} is not the anchor file of an OTF2 archive")
        _otf2.Reader_SetSerialCollectiveCallbacks(self.reader)
        found = self.definitions("String", "Region", "Group", "Comm", "Location", "ClockProperties")
        strings = dict(found["String"])
        self.regions = {number: (strings.get(name, ""), f"{Path(strings[file]).name}:{line}"
                                 if line and strings.get(file) else strings.get(name, ""))
                        for number, name, *_, file, line, _ in found["Region"]}
        groups = [(number, kind, flags, tuple(members)) for number, _, kind, paradigm, flags, members in found["Group"]
                  if paradigm == _otf2.PARADIGM_MPI]
        worlds = [members for _, kind, _, members in groups if kind == _otf2.GROUP_TYPE_COMM_LOCATIONS]
        self.locations = worlds[0] if worlds else ()
        if not self.locations or not found["ClockProperties"] or not found["ClockProperties"][0][0]:
            raise UserError(f"{path} defines no MPI ranks, or no clock")
        of_group = {number: Communicator(members, bool(flags.value & _otf2.GROUP_FLAG_GLOBAL_MEMBERS.value))
                    for number, kind, flags, members in groups if kind != _otf2.GROUP_TYPE_COMM_LOCATIONS
                    and all(member < len(self.locations) for member in members)}
        self.communicators = {number: of_group[group] for number, _, group, *_ in found["Comm"] if group in of_group}
        self.nanoseconds: float = 1e9 / found["ClockProperties"][0][0]
        self.event_counts = {number: count for number, _, _, count, _ in found["Location"]}
        if (total := sum(self.event_counts.get(location, 0) for location in self.locations)) > MOST_EVENTS:
            raise UserError(f"{path} has {total:,} events, and the limit is {MOST_EVENTS:,}; record the run with "
                            "orrery record instead")
        self.is_eztrace = any(name.startswith("EZTrace") for name, _ in self.regions.values())
        self.creator = "EZTrace" if self.is_eztrace else _otf2.Reader_GetCreator(self.reader) or "an unknown tracer"
        if others := len(found["Location"]) - len(self.locations):
            lacks["{} further threads or devices: a rank's time outside MPI counts as computation on one core"] = others

    def definitions(self, *kinds: str) -> dict[str, list[Any]]:
        found: dict[str, list[Any]] = {kind: [] for kind in kinds}
        reader, callbacks = _otf2.Reader_GetGlobalDefReader(self.reader), _otf2.GlobalDefReaderCallbacks_New()
        self.listeners = [lambda _, *fields, kept=kept: kept.append(fields) for kept in found.values()]
        for kind, listener in zip(kinds, self.listeners):
            getattr(_otf2, f"GlobalDefReaderCallbacks_Set{kind}Callback")(callbacks, listener)
        _otf2.Reader_RegisterGlobalDefCallbacks(self.reader, reader, callbacks, None)
        _otf2.Reader_ReadAllGlobalDefinitions(self.reader, reader)
        return found

    def ranks(self) -> Iterator[list[TracedCall]]:
        """The calls of each. A last one, without a name, has the computation that follows them."""
        def listener(method: Callable[..., None]) -> Callable[..., None]:
            return lambda _location, time, _position, _data, _attributes, *fields: method(collector, time, *fields)

        def noting(name: str) -> Callable[..., None]:
            return lambda own, _time, *fields: own.note(name, fields)

        methods = {"Enter": CallCollector.enter, "Leave": CallCollector.leave, "BufferFlush": CallCollector.skip_flush,
                   "MeasurementOnOff": CallCollector.note_pause} | {name: noting(name) for name in RECORDS}
        callbacks = _otf2.EvtReaderCallbacks_New()
        self.listeners = [listener(method) for method in methods.values()]  # the library does not keep them alive
        for name, function in zip(methods, self.listeners):
            getattr(_otf2, f"EvtReaderCallbacks_Set{name}Callback")(callbacks, function)
        for location in self.locations:
            _otf2.Reader_SelectLocation(self.reader, location)
        _otf2.Reader_OpenDefFiles(self.reader)
        _otf2.Reader_OpenEvtFiles(self.reader)
        for location in self.locations:
            events = _otf2.Reader_GetEvtReader(self.reader, location)
            if not events:
                raise UserError(f"the archive has no events of its location {location}")
            if mappings := _otf2.Reader_GetDefReader(self.reader, location):
                _otf2.Reader_ReadAllLocalDefinitions(self.reader, mappings)
                _otf2.Reader_CloseDefReader(self.reader, mappings)
            collector = CallCollector(self)
            _otf2.Reader_RegisterEvtCallbacks(self.reader, events, callbacks, None)
            count = _otf2.Reader_ReadAllLocalEvents(self.reader, events)
            if count < self.event_counts.get(location, 0):
                raise UserError(f"the archive is cut short: location {location} has {count} of its "
                                f"{self.event_counts[location]} events")
            _otf2.Reader_CloseEvtReader(self.reader, events)
            last = collector.last
            yield [*collector.calls, TracedCall("", "", collector.work_until(last), last, last)]
