"""Runs orrery calibrate on curves whose formula is known. Usage: curves.py reproduce PATTERNS | forms"""

import math
import random
import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

Formula = Callable[[int], float]
SIZES = [0] + [2 ** power for power in range(23)]
UNSEEN = [24, 3000, 12000, 50000, 100000, 3000000, 8000000]


def between(size: int) -> float:
    """With two jumps."""
    return 1.5e-6 + size / 2e9 if size < 1024 else 2.5e-6 + size / 5e9 if size < 65536 else 12e-6 + size / 11e9


def within(size: int) -> float:
    """With a bend between two sizes of the curve."""
    return min(0.3e-6 + size / 4e9, 2.3e-6 + size / 20e9)


def table(formula: Formula, row: str = "{size},{seconds!r}", sizes: Iterable[int] = SIZES) -> str:
    return "".join(row.format(size=size, kib=size / 1024, seconds=formula(size), us=formula(size) * 1e6,
                              round_trip=formula(size) * 2e3) + "\n" for size in sizes)


def calibrate(text: str, *options: str) -> str:
    Path("curve.csv").write_bytes(text.encode())
    subprocess.run(["orrery", "calibrate", "--internode", "curve.csv", "--nodes", "5", "--cores", "2", "-o",
                    "fitted.xml", *options], check=True, stdout=subprocess.DEVNULL)
    return Path("fitted.xml").read_text(encoding="utf-8")


def worst_error(patterns: str, hosts: str, formula: Formula, sizes: list[int]) -> float:
    Path("hosts").write_text(hosts)
    outputs = [subprocess.check_output(
        ["smpirun", "-quiet", "--cfg=smpi/simulate-computation:no", "-platform", "fitted.xml", "-hostfile", "hosts",
         patterns, "pingpong", "10", str(size)]) for size in sizes]
    return max(abs(float(output.split()[2]) / 20 / formula(size) - 1) for size, output in zip(sizes, outputs))


def reproduce(patterns: str) -> None:
    def check(name: str, hosts: str, formula: Formula, sizes: list[int], bound: float = 0.01) -> None:
        error = worst_error(patterns, hosts, formula, sizes)
        print(f"{name}: {'within' if error < bound else f'{error:.1%}, not within'} {bound:.0%}")

    apart, clean = "node-0\nnode-1\n", "bytes,seconds\n" + table(between)
    Path("within.csv").write_text("bytes,seconds\n" + table(within))
    calibrate(clean, "--intranode", "within.csv")
    check("between nodes", apart, between, UNSEEN)
    check("within a node", "node-0:2\n", within, UNSEEN)
    for option in ("--topology=fat-tree", "--topology=torus", "--topology=dragonfly", "--node-bandwidth=30GBps"):
        calibrate(clean, option)
        check(option, apart, between, [24, 3000000])
    noise = random.Random(1)
    calibrate("bytes,seconds\n" + table(lambda size: between(size) * noise.gauss(1, 0.02), sizes=range(0, 200000, 128)))
    check("long and noisy", apart, between, UNSEEN[:5], 0.05)


def factors(platform: str) -> list[float]:
    lists = re.findall(r'-factor" value="(.*?)"', platform) + re.findall(r' (?:bw|lat)="([\d.]+)', platform)
    return [float(number) for text in lists for number in re.split("[:;]", text)]


def forms() -> None:
    imb = "# Benchmarking {}\n# #processes = 2\n#-----\n       #bytes #repetitions      t[usec]   Mbytes/sec\n"
    imb_row = "{size:13} 1000 {us:12.6f} 1.00"
    expected = factors(calibrate("bytes,seconds\n" + table(between)))
    for name, text in {
        "spreadsheet": "\ufeffRun 3, 2024;\r\n\r\nSize (KiB);Time (µs)\r\n;\r\n"
                       + table(between, "{kib};{us}\r").replace(".", ","),
        "repeats": '"rtt_ms","bytes"\n' + table(between, '{round_trip},"{size:,}"', SIZES[::-1] * 2) + "9,64\n",
        "outliers": "bytes,seconds\n" + table(lambda size: between(size) * {16: 9, 8192: 0.1, 1 << 20: 3}.get(size, 1)),
        "IMB": "# Date : Mon Jan 4 10:00:00 2021\n# Minimum message length in bytes:   0\n" + imb.format("PingPong")
               + table(between, imb_row) + imb.format("PingPing") + table(within, imb_row),
        "OSU": "# OSU MPI Latency Test v7.2\n# Datatype: MPI_CHAR.\n# Size       Avg Latency(us)\n"
               + table(between, "{size:<10}{us:18.6f}"),
    }.items():
        found = factors(calibrate(text))
        same = len(found) == len(expected) and all(math.isclose(a, b, rel_tol=1e-3) for a, b in zip(found, expected))
        print(f"{name}: {'the same fit' if same else f'{found}, not {expected}'}")


if __name__ == "__main__":
    reproduce(sys.argv[2]) if sys.argv[1] == "reproduce" else forms()
