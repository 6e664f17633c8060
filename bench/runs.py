"""Builds the benchmark programs for Orrery and for Debian's SMPI, and measures single runs."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent
UNMEASURED = "--cfg=smpi/simulate-computation:no"


@dataclass(frozen=True)
class Figure:
    what: str
    measured: str
    target: str
    met: bool


@dataclass(frozen=True)
class Run:
    wall: float
    peak_bytes: int
    output: str

    @property
    def simulated(self) -> float:
        """The programs print NAME ok SECONDS."""
        return float(self.output.split()[2])


def measure(command: Sequence[object], folder: Path) -> Run:
    Path("/proc/self/clear_refs").write_text("5")  # forgets this process's peak of memory, which a child starts from
    start = time.perf_counter()
    with (folder / "stderr").open("w") as errors, subprocess.Popen(
            [str(word) for word in command], cwd=folder, stdout=subprocess.PIPE, stderr=errors, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}\n{output}{(folder / 'stderr').read_text()[-2000:]}")
    return Run(time.perf_counter() - start, usage.ru_maxrss * 1024, output)


class Simulator:
    """One smpicc and smpirun, with a folder to work in."""

    def __init__(self, commands: Path, folder: Path, repeats: int) -> None:
        self.commands, self.folder, self.repeats = commands, folder, repeats
        folder.mkdir(parents=True)

    def program(self, name: str) -> Path:
        flags = ["-fopenmp"] if name == "openmp" else []
        if not (self.folder / name).exists():
            measure([self.commands / "smpicc", "-O2", BENCH / f"{name}.c", "-o", name, "-lm", *flags], self.folder)
        return self.folder / name

    def run(self, platform: str | None, ranks: int, words: str, options: Sequence[str] = (UNMEASURED,),
            per_host: int = 1, repeats: int | None = None) -> Run:
        """The quickest of a few runs. `words` are the program's name and its arguments."""
        name, *arguments = words.split()
        (self.folder / "hosts").write_text("".join(f"node-{rank // per_host}\n" for rank in range(ranks)))
        placement = ["-platform", BENCH / platform, "-hostfile", "hosts"] if platform else []
        command = [self.commands / "smpirun", "-np", ranks, *placement, *options, self.program(name), *arguments]
        return min((measure(command, self.folder) for _ in range(repeats or self.repeats)), key=lambda run: run.wall)
