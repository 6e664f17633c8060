#!/usr/bin/env python3
"""Runs programs as Debian ships them under smpirun, and compares their results with those of their own MPI.

The real MPI runs on two ranks only. On two, the results must be the same to the last digit printed; on more, where
sums are taken in another order, to a few digits, and the program's own checks must give the same counts.
"""

import argparse
import math
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

SCALAPACK = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "scalapack/mpich-tests")
TOLERANCE = 1e-5

# Runs a command on the ranks, in the folder, and gives its output.
Launch = Callable[[list[str]], str]


@dataclass(frozen=True)
class Results:
    portable: list[float]  # nearly the same on any number of ranks
    exact: list[str]  # the same on the same number


def grid(ranks: int) -> tuple[int, int]:
    rows = max(divisor for divisor in range(1, math.isqrt(ranks) + 1) if ranks % divisor == 0)
    return rows, ranks // rows


def with_values(text: str, values: dict[str, int]) -> str:
    """These input files have a value at the start of a line, and what it means after it."""
    for meaning, value in values.items():
        text, count = re.subn(rf"(?m)^[\d \t]+({meaning})", rf"{value} \1", text)
        assert count == 1, meaning
    return text


def hpcc(launch: Launch, folder: Path, ranks: int) -> Results:
    rows, columns = grid(ranks)
    example = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
    (folder / "hpccinf.txt").write_text(with_values(example, {"Ns$": 320, "NBs$": 16, "Ps$": rows, "Qs$": columns}))
    launch(["hpcc"])
    summary = dict(re.findall(r"(?m)^(\w+)=(.*)", (folder / "hpccoutf.txt").read_text()))
    portable = ["Success", "HPL_Anorm1", "HPL_AnormI", "HPL_Xnorm1", "HPL_XnormI", "HPL_BnormI", "PTRANS_residual"]
    # RandomAccess stops once MPI_Waitany has given it each rank's last message, though another of its receives may hold
    # an update. So on many ranks it loses a few, which Success allows.
    exact = ["HPL_RnormI", "MPIFFT_maxErr", "MPIRandomAccess_Errors", "MPIRandomAccess_LCG_Errors"]
    assert int(summary["CommWorldProcs"]) == ranks
    return Results([float(summary[key]) for key in portable], [summary[key] for key in exact])


def lammps(launch: Launch, folder: Path, ranks: int) -> Results:
    output = launch(["lmp", "-in", "/usr/share/lammps/examples/melt/in.melt"])
    table = re.search(rf"(?s)Press *\n(.*)Loop time of \S+ on {ranks} procs", output)
    assert table, output
    return Results([float(word) for word in table[1].split()], table[1].split())


def scalapack(program: str, data: str, launch: Launch, folder: Path, ranks: int) -> Results:
    rows, columns = grid(ranks)
    values = {"number of process grids": 1, "values of P": rows, "values of Q": columns}
    (folder / data).write_text(with_values((SCALAPACK / data).read_text(), values))
    output = launch([str(SCALAPACK / program)])
    counts = [float(count) for count in re.findall(r"(\d+) tests (?:completed|skipped)", output)]
    assert counts[0] > 0, output
    return Results(counts, re.findall(r"(?m)^WALL.*(?:PASSED|FAILED)", re.sub(r" +\d+\.\d\d\b", "", output)))


PROGRAMS: dict[str, tuple[str, Callable[[Launch, Path, int], Results]]] = {
    "hpcc": ("openmpi", hpcc),
    "lmp": ("openmpi", lammps),
    "xdlu": ("mpich", partial(scalapack, "xdlu", "LU.dat")),
    "xzllt": ("mpich", partial(scalapack, "xzllt", "LLT.dat")),
    "xsqr": ("mpich", partial(scalapack, "xsqr", "QR.dat")),
}


def results_under(launcher: list[str], name: str, ranks: int) -> Results:
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OMPI_ALLOW_RUN_AS_ROOT": "1",
                                "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMPI_MCA_rmaps_base_oversubscribe": "1"}
    with tempfile.TemporaryDirectory() as folder:
        def launch(command: list[str]) -> str:
            run = subprocess.run([*launcher, "-n", str(ranks), *command], cwd=folder, env=environment, text=True,
                                 stdin=subprocess.DEVNULL, capture_output=True)
            if run.returncode:
                sys.exit(f"{name} failed on {ranks} ranks under {launcher[0]}:\n{run.stderr}")
            return run.stdout

        return PROGRAMS[name][1](launch, Path(folder), ranks)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("smpirun", type=Path)
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=list(PROGRAMS))
    parser.add_argument("--ranks", nargs="+", type=int, default=[2, 6, 16, 64])
    options = parser.parse_args()
    failures = 0
    for name in options.programs:
        real = results_under([f"mpiexec.{PROGRAMS[name][0]}"], name, 2)
        for ranks in options.ranks:
            start = time.monotonic()
            ours = results_under([str(options.smpirun.resolve()), "-quiet"], name, ranks)
            agree = ours == real if ranks == 2 else len(ours.portable) == len(real.portable) and all(
                math.isclose(*pair, rel_tol=TOLERANCE) for pair in zip(ours.portable, real.portable))
            print(f"{name} on {ranks} ranks, in {time.monotonic() - start:.1f} s:",
                  "the same results" if agree else f"{ours}, not {real}", flush=True)
            failures += not agree
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
