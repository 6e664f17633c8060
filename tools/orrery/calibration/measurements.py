"""Reading timings: tables as people save them, and the output of IMB's PingPong and of osu_latency."""

import csv
import math
import re
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from .. import UserError

LARGEST_FILE = 16 << 20
LARGEST_SIZE = 1 << 50

SIZE_UNITS = {"b": 1.0, "byte": 1.0, "bytes": 1.0, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 2.0**10, "mib": 2.0**20,
              "gib": 2.0**30, "kbytes": 1e3, "kilobytes": 1e3, "mbytes": 1e6, "megabytes": 1e6}
TIME_UNITS = {name: 1000.0 ** -power for power, names in enumerate((
    "s sec secs second seconds", "ms msec msecs millisecond milliseconds",
    "us μs usec usecs μsec microsecond microseconds", "ns nsec nsecs nanosecond nanoseconds"))
    for name in names.split()}
SIZE_WORDS = {"size", "length"}
RATE = re.compile(r"/\s*s|\bper\b|_per_|bps|bandwidth|rate\b", re.IGNORECASE)
ROUND_TRIP = re.compile(r"rtt|round.?trip", re.IGNORECASE)

Curve = dict[int, float]  # seconds by bytes, in rising order


@dataclass(frozen=True)
class Column:
    index: int
    scale: float


@dataclass(frozen=True)
class Layout:
    size: Column
    time: Column


def words_of(heading: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", heading.casefold())


def unit_in(heading: str, units: Mapping[str, float]) -> float | None:
    return None if RATE.search(heading) else next((units[word] for word in words_of(heading) if word in units), None)


def layout_of(headings: list[str], time_unit: str | None) -> Layout | None:
    """None unless the row names a size and a time with its unit. Of several times, it takes the mean or the first."""
    times = [(index, scale) for index, heading in enumerate(headings) if (scale := unit_in(heading, TIME_UNITS))]
    sizes = [Column(index, unit_in(heading, SIZE_UNITS) or 1) for index, heading in enumerate(headings)
             if unit_in(heading, SIZE_UNITS) or SIZE_WORDS & set(words_of(heading))]
    if not times and time_unit and len(headings) == 2 and sizes:
        times = [(1 - sizes[0].index, TIME_UNITS[time_unit])]
    if not times or not sizes:
        return None
    index, scale = max(times, key=lambda time: bool({"avg", "mean", "median"} & set(words_of(headings[time[0]]))))
    if index == sizes[0].index:
        return None
    return Layout(sizes[0], Column(index, scale / 2 if ROUND_TRIP.search(headings[index]) else scale))


def cells_of(line: str) -> list[str]:
    line = line.strip().lstrip("#").strip()
    for delimiter in ";\t,":
        if delimiter in line:
            return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    # The benchmarks align their columns with spaces, and osu_latency has spaces in a heading too.
    return re.sub(r"(?i)\b(avg|min|max|tail) (?=lat)| +(?=[(\[])", r"\1_", line.strip('"')).split()


def number_in(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def size_in(cell: str, scale: float) -> int:
    if re.fullmatch(r"[1-9]\d{0,2}([,. \u00a0\u202f']\d{3})+", cell) and scale == 1:  # bytes have no fractions
        cell = re.sub(r"\D", "", cell)
    size = number_in(cell)
    if size is None or not 0 <= size * scale <= LARGEST_SIZE:
        raise ValueError(f"'{cell}' is not a size")
    return round(size * scale)


def point_in(cells: list[str], layout: Layout, width: int) -> tuple[int, float]:
    if len(cells) <= max(layout.size.index, layout.time.index) or any(cells[width:]):
        raise ValueError(f"the header has {width} columns, and this row has {len(cells)}")
    seconds = number_in(cells[layout.time.index])
    if seconds is None or not 0 < seconds < math.inf:
        raise ValueError(f"'{cells[layout.time.index]}' is not a time above zero")
    return size_in(cells[layout.size.index], layout.size.scale), seconds * layout.time.scale


def lines_of(path: Path) -> Iterator[tuple[int, str]]:
    """Numbered, and without the tables of IMB's other benchmarks."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(LARGEST_FILE + 1)
    if len(text) > LARGEST_FILE:
        raise UserError(f"{path} is larger than {LARGEST_FILE >> 20} MiB")
    if "\0" in text:
        raise UserError(f"{path} is not UTF-8 text; save it as CSV in UTF-8")
    wanted = True
    for number, line in enumerate(text.splitlines(), 1):
        if benchmark := re.match(r"# Benchmarking (\S+)\s*$", line):
            wanted = benchmark[1] == "PingPong"
        if wanted:
            yield number, line


def points_of(path: Path, time_unit: str | None) -> Iterator[tuple[int, float]]:
    layout, width = None, 2
    for number, line in lines_of(path):
        try:
            cells = cells_of(line)
            if line.lstrip().startswith("#") or not any(re.fullmatch(r"[-+]?[\d.,]*\d(?i:e[-+]?\d+)?", cell)
                                                        for cell in cells):
                if found := layout_of(cells, time_unit):
                    layout, width = found, len(cells)
                continue
            if not layout and sum(number_in(cell) is not None for cell in cells) < 2:
                continue  # a title with a number in it
            if not layout and not time_unit:
                raise ValueError("the units are unclear: put a header such as 'bytes,seconds' or 'bytes,us' above "
                                 "this line, or give --time-unit")
            layout = layout or Layout(Column(0, 1), Column(1, TIME_UNITS[time_unit or "s"]))
            if re.search(r"\d", "".join(cells[layout.size.index:][:1])):  # else a footer, or a launcher's chatter
                yield point_in(cells, layout, width)
        except (ValueError, csv.Error) as error:
            raise UserError(f"{path}:{number}: {error}") from None


def read_curve(path: Path, time_unit: str | None, fewest: int) -> Curve:
    """A size that was timed several times gets the median."""
    times = defaultdict(list)
    for size, seconds in points_of(path, time_unit):
        times[size].append(seconds)
    if len(times) < fewest:
        raise UserError(f"{path} has too few points: a fit needs timings of {fewest} different sizes, and it has "
                        f"{len(times)}")
    return {size: statistics.median(times[size]) for size in sorted(times)}
