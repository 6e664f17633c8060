"""Measures Orrery against its targets for speed and memory, beside Debian's SMPI. Prints Markdown tables."""

import argparse
import math
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import checking
import kernels
import openmp
import recordings
from layers import runs_by_abi
from libraries import halo_with_openblas, python_start
from runs import BENCH, UNMEASURED, Figure, Simulator, measure


@dataclass(frozen=True)
class Bench:
    orrery: Simulator
    smpi: Simulator


def beside_smpi(bench: Bench, platform: str, ranks: int, words: str, least: float) -> tuple[Figure, float]:
    ours, theirs = bench.orrery.run(platform, ranks, words), bench.smpi.run(platform, ranks, words)
    ratio = theirs.wall / ours.wall
    return Figure(f"`{words.removeprefix('patterns ')}`, {ranks} ranks, {platform.removesuffix('.xml')}",
                  f"{ours.wall:.3f} s against SMPI's {theirs.wall:.2f} s: {ratio:.1f}x", f"{least}x",
                  ratio >= least), ratio


def speed(bench: Bench) -> Iterator[Figure]:
    ratios = []
    for line in (BENCH / "speed.txt").read_text().splitlines()[1:]:
        platform, ranks, words = line.split(maxsplit=2)
        figure, ratio = beside_smpi(bench, platform, int(ranks), f"patterns {words}", 20)
        ratios.append(ratio)
        yield figure
    mean = statistics.geometric_mean(ratios)
    yield Figure("Geometric mean", f"{mean:.1f}x", "60x", mean >= 60)


def drift(bench: Bench) -> Iterator[Figure]:
    yield beside_smpi(bench, "fat-tree-1k.xml", 1024, "drift 20", 25)[0]


def agreement(bench: Bench) -> Iterator[Figure]:
    for ranks, words, beside_peer in [(2, "patterns pingpong 100 8", True), (2, "patterns pingpong 10 1000000", True),
                                      (256, "patterns halo 10 4096", True), (256, "patterns halo 10 200000", True),
                                      (256, "patterns allreduce 10 8", False), (256, "drift 10", False)]:
        ours = bench.orrery.run("fat-tree-1k.xml", ranks, words, repeats=1).simulated
        references = [("the simgrid engine", bench.orrery, ["--cfg=orrery/network:simgrid"], 0.1)]
        for name, simulator, options, percent in references + [("SMPI", bench.smpi, [], 1)] * beside_peer:
            theirs = simulator.run("fat-tree-1k.xml", ranks, words, [UNMEASURED, *options], repeats=1).simulated
            error = 100 * abs(ours / theirs - 1)
            yield Figure(f"Simulated time of `{words.removeprefix('patterns ')}`, {ranks} ranks, against {name}",
                         f"{error:.3f}% apart", f"{percent}%", error <= percent)


def scale(bench: Bench) -> Iterator[Figure]:
    ranks = 1048576
    for pattern in "idle", "halo", "allreduce", "fence":
        run = bench.orrery.run("star-16k.xml", ranks, f"patterns {pattern} 1 64", per_host=64, repeats=1)
        each = run.peak_bytes / ranks / 1000
        yield Figure(f"`{pattern} 1 64`, {ranks:,} ranks, 64 a host", f"{run.wall:.1f} s, {each:.1f} KB a rank",
                     "40 s, 7 KB", run.wall <= 40 and each <= 7)
    ranks = 262144
    for pattern in "split", "atomics", "ordered":  # these need only succeed, which measure() checks
        run = bench.orrery.run("star-16k.xml", ranks, f"patterns {pattern} 1 64", per_host=16, repeats=1)
        yield Figure(f"`{pattern} 1 64`, {ranks:,} ranks, 16 a host",
                     f"{run.wall:.1f} s, {run.peak_bytes / ranks / 1000:.1f} KB a rank", "runs", True)


def start(bench: Bench) -> Iterator[Figure]:
    for name, platform, most in ("the built-in platform", None, 0.015), ("fat-tree-16k", "fat-tree-16k.xml", 1):
        wall = bench.orrery.run(platform, 2, "patterns idle 1 8").wall
        yield Figure(f"Two idle ranks on {name}", f"{wall * 1e3:.0f} ms", f"{most * 1e3:.0f} ms", wall <= most)


def seconds_for_a_message(bench: Bench, platform: str, ranks: int, pattern: str) -> float:
    """Leaves out the start, the end and the first iteration, in which the routes are learnt."""
    messages, size = (4 * ranks, 4096) if pattern == "halo" else (ranks * int(math.log2(ranks)), 8)
    iterations = 2_000_000 // messages
    short, long = (bench.orrery.run(platform, ranks, f"patterns {pattern} {count} {size}").wall
                   for count in (1, 1 + iterations))
    return (long - short) / (iterations * messages)


def growth(bench: Bench) -> Iterator[Figure]:
    for pattern in "halo", "allreduce":
        for topology in "star", "fat-tree":
            small = seconds_for_a_message(bench, f"{topology}-1k.xml", 1024, pattern)
            large = seconds_for_a_message(bench, f"{topology}-16k.xml", 16384, pattern)
            yield Figure(f"A message of `{pattern}` on the {topology}, 1024 to 16384 ranks",
                         f"{small * 1e6:.2f} to {large * 1e6:.2f} µs: {large / small:.1f}x", "3x", large <= 3 * small)
        few, many = (bench.orrery.run("star-1k.xml", 1024, f"patterns {pattern} {count} 8") for count in (100, 1000))
        yield Figure(f"Ten times the iterations of `{pattern}`",
                     f"{many.wall / few.wall:.1f}x the time, {many.peak_bytes / few.peak_bytes:.2f}x the memory",
                     "11x, 1x", many.wall <= 11 * few.wall and many.peak_bytes <= 1.02 * few.peak_bytes)


def tenfold_testsome(bench: Bench) -> Figure:
    """Each call has to read the whole array once. What a second reading adds is taken off for that."""
    small, large, scanning = (bench.orrery.run(None, 2, f"growth {words}")
                              for words in ("testsome 1000", "testsome 10000", "testsome-and-scan 10000"))
    scans = scanning.wall - large.wall
    return Figure("`growth testsome`, from 1,000 to 10,000",
                  f"{small.wall:.3f} to {large.wall:.2f} s, of which one scan a call is {scans:.2f} s; "
                  f"{large.peak_bytes / small.peak_bytes:.1f}x the memory", "15x, beyond the scans",
                  large.wall - scans <= 15 * small.wall and large.peak_bytes <= 15 * small.peak_bytes)


def tenfold(bench: Bench) -> Iterator[Figure]:
    by_ranks = {"gather": 400, "master": 1500, "compare": 4000, "split-type": 4000, "exclude": 3277, "streams": 1900,
                "open-streams": 1900}
    by_count = {"testall": 1000, "waitany": 1000, "attributes": 10000, "keys": 10000, "classes": 10000}
    for case, size in (by_ranks | by_count).items():
        small, large = (bench.orrery.run(None, each, f"growth {case}") if case in by_ranks else
                        bench.orrery.run(None, 2, f"growth {case} {each}") for each in (size, 10 * size))
        yield Figure(f"`growth {case}`, from {size:,} to {10 * size:,}{' ranks' * (case in by_ranks)}",
                     f"{small.wall:.2f} to {large.wall:.2f} s, {large.peak_bytes / small.peak_bytes:.1f}x the memory",
                     "15x", large.wall <= 15 * small.wall and large.peak_bytes <= 15 * small.peak_bytes)
    yield tenfold_testsome(bench)


def calls(bench: Bench) -> Iterator[Figure]:
    count = 10_000_000
    nothing, empty = (bench.orrery.run("star-1k.xml", 2, f"calls empty {number}", []) for number in (0, count))
    each = (empty.wall - nothing.wall) / count
    yield Figure("An empty call, with computation measured",
                 f"{each * 1e6:.3f} µs, and {empty.simulated / count * 1e9:.1f} ns of predicted time", "0.3 µs",
                 each <= 0.3e-6)
    for way in "test", "probe":
        wall = bench.orrery.run("star-1k.xml", 2, f"calls {way} 1", []).wall - nothing.wall
        yield Figure(f"Polling with `{way}` through a simulated second", f"{wall * 1e3:.0f} ms", "50 ms", wall <= 0.05)


def datatypes(bench: Bench) -> Iterator[Figure]:
    cases = [line.split() for line in bench.orrery.run(None, 1, "datatypes", repeats=1).output.splitlines()[1:]]
    for call in dict.fromkeys(case[0] for case in cases):
        shares = {layout: float(share) for name, layout, _, share in cases if name == call}
        yield Figure(f"{call.capitalize()} of doubles, as a share of memcpy's rate",
                     ", ".join(f"{layout} {share:.2f}" for layout, share in shares.items()), "0.5",
                     min(shares.values()) >= 0.5)


def tracing(bench: Bench) -> Iterator[Figure]:
    plain, traced = (bench.orrery.run("star-1k.xml", 1024, "patterns halo 50 4096", [UNMEASURED, *options])
                     for options in (["-quiet"], ["-quiet", "-trace"]))
    yield Figure("`halo 50 4096`, 1024 ranks, with a trace", f"{traced.wall / plain.wall:.2f}x the time", "2x",
                 traced.wall <= 2 * plain.wall)


def report(bench: Bench) -> Iterator[Figure]:
    orrery = bench.orrery
    cases = ("star-1k.xml", 1024, "halo 163 8", 10), ("star-16k.xml", 65536, "halo 3 8", 60)
    for platform, ranks, words, most in cases:
        orrery.run(platform, ranks, f"patterns {words}", [UNMEASURED, "-trace-file", "run.paje"], per_host=4, repeats=1)
        with (orrery.folder / "run.paje").open("rb") as trace:
            lines = sum(1 for _ in trace)
        run = measure([orrery.commands / "orrery", "report", "run.paje"], orrery.folder)
        page = (orrery.folder / "report.html").stat().st_size
        yield Figure(f"`orrery report` of `{words}` on {ranks:,} ranks, {lines / 1e6:.1f} million lines",
                     f"{run.wall:.1f} s, {run.peak_bytes / 1e9:.2f} GB; a page of {page / 1e6:.0f} MB",
                     f"{most} s, {most // 10} GB", run.wall <= most and run.peak_bytes <= most * 1e8)


def io(bench: Bench) -> Iterator[Figure]:
    own_bytes = 1 << 30
    plain = measure(["dd", "if=/dev/zero", "of=plain.bin", "bs=4M", "count=256"], bench.orrery.folder)
    (bench.orrery.folder / "plain.bin").unlink()
    run = bench.orrery.run(None, 4096, "collective_write cube.bin", repeats=1)
    extra = (run.peak_bytes - own_bytes) / 1e6
    yield Figure("A collective write of 1 GiB by 4096 ranks",
                 f"{run.wall:.2f} s against {plain.wall:.2f} s for dd; {extra:.0f} MB beyond the program's",
                 "3x + 5 s, 512 MB", run.wall <= 3 * plain.wall + 5 and extra <= 512)


def files(bench: Bench) -> Iterator[Figure]:
    """A program that smpirun has not started runs as one rank, on libc's own files."""
    count, orrery = 1_000_000, bench.orrery

    def microseconds(launcher: list[object], way: str) -> float:
        short, long = (min(measure([*launcher, orrery.program("small_writes"), way, number], orrery.folder).wall
                           for _ in range(orrery.repeats)) for number in (0, count))
        return 1e6 * (long - short) / count

    for way in "fprintf", "write":
        ours, theirs = microseconds([orrery.commands / "smpirun", "-np", 1], way), microseconds([], way)
        yield Figure(f"`{way}` of 32 bytes to a file, with computation measured",
                     f"{ours:.2f} µs against {theirs:.2f} µs without `smpirun`", "2 µs more", ours - theirs <= 2)


def layers(bench: Bench) -> Iterator[Figure]:
    for what, layered, plain in runs_by_abi(bench.orrery):
        same = layered.simulated == plain.simulated
        yield Figure(what, f"{layered.wall / plain.wall:.2f}x the time, {'the same' if same else 'ANOTHER'} prediction",
                     "1.3x, the same", same and layered.wall <= 1.3 * plain.wall)


def libraries(bench: Bench) -> Iterator[Figure]:
    linked, plain = halo_with_openblas(bench.orrery)
    yield Figure("`halo 50 4096`, 1024 ranks, linked with OpenBLAS", f"{linked.wall / plain.wall:.2f}x the time",
                 "1.5x", linked.wall <= 1.5 * plain.wall)
    ranks, alone = python_start(bench.orrery, 256)
    yield Figure("256 Python ranks import NumPy",
                 f"{ranks.wall:.1f} s, {ranks.peak_bytes / 1e9:.1f} GB; one process takes {alone.wall:.3f} s",
                 "30 s, 6 GB", ranks.wall <= 30 and ranks.peak_bytes <= 6e9)


def check(bench: Bench) -> Iterator[Figure]:
    yield from checking.calls(bench.orrery)
    yield from checking.accesses(bench.orrery)
    yield from checking.memory(bench.orrery)


def computation(bench: Bench) -> Iterator[Figure]:
    yield from kernels.balanced(bench.orrery)
    yield from kernels.unbalanced(bench.orrery)
    yield from kernels.small_pieces(bench.orrery)


def memory(bench: Bench) -> Iterator[Figure]:
    yield from kernels.full_nodes(bench.orrery)


def threads(bench: Bench) -> Iterator[Figure]:
    yield from openmp.laws(bench.orrery)
    yield from openmp.real_runs(bench.orrery)
    yield from openmp.costs(bench.orrery)


def replays(bench: Bench) -> Iterator[Figure]:
    yield from recordings.same_times(bench.orrery)


def repeats(bench: Bench) -> Iterator[Figure]:
    yield from recordings.repeats(bench.orrery)


def recorder(bench: Bench) -> Iterator[Figure]:
    yield from recordings.overhead(bench.orrery)


def replay_speed(bench: Bench) -> Iterator[Figure]:
    yield from recordings.speed(bench.orrery, bench.smpi)


def replay_memory(bench: Bench) -> Iterator[Figure]:
    yield from recordings.memory(bench.orrery)


def plot_against_ranks(bench: Bench, path: Path) -> None:
    curves = [(name, sizes, [simulator.run("star-16k.xml", size, "patterns halo 10 64", per_host=16, repeats=1)
                             for size in sizes])
              for name, simulator, sizes in [("Orrery", bench.orrery, [4 ** n for n in range(3, 10)]),
                                             ("SMPI", bench.smpi, [4 ** n for n in range(3, 7)])]]
    from matplotlib.figure import Figure as Drawing  # only now, or its memory would count as that of the small runs

    drawing = Drawing(figsize=(9, 3.4), layout="constrained")
    walls, peaks = drawing.subplots(1, 2)
    for name, sizes, runs in curves:
        walls.loglog(sizes, [run.wall for run in runs], "o-", label=name)
        peaks.loglog(sizes, [run.peak_bytes / 1e6 for run in runs], "o-", label=name)
    walls.set(xlabel="ranks", ylabel="wall time (s)")
    peaks.set(xlabel="ranks", ylabel="peak memory (MB)")
    walls.legend()
    drawing.suptitle("halo 10 64 on star-16k, 16 ranks a host")
    drawing.savefig(path, dpi=100)


PARTS: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    part.__name__: part
    for part in (speed, drift, agreement, scale, start, growth, tenfold, calls, datatypes, tracing, report, io, files,
                 layers, libraries, computation, memory, threads, check, replays, repeats, recorder, replay_speed,
                 replay_memory)}


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: all of {' '.join(PARTS)}")
    parser.add_argument("--repeats", type=int, default=3, help="keep the quickest of this many runs (default: 3)")
    parser.add_argument("--plot", type=Path, metavar="PNG", help="also plot wall time and memory against ranks")
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build", help="default: build/")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part is called {' or '.join(unknown)}")

    missed = 0
    with tempfile.TemporaryDirectory(dir=options.build.resolve()) as work:
        bench = Bench(Simulator(options.build.resolve() / "bin", Path(work, "orrery"), options.repeats),
                      Simulator(Path("/usr/bin"), Path(work, "smpi"), options.repeats))
        print("| What | Measured | Target | |\n|---|---|---|---|")
        for part in options.parts or PARTS:
            for figure in PARTS[part](bench):
                print(f"| {figure.what} | {figure.measured} | {figure.target} | {'met' if figure.met else 'MISSED'} |",
                      flush=True)
                missed += not figure.met
        if options.plot:
            plot_against_ranks(bench, options.plot)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
