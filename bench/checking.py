"""What smpirun -check costs."""

from collections.abc import Iterator
from operator import attrgetter

from runs import BENCH, UNMEASURED, Figure, Run, Simulator, measure

CHECKED = (UNMEASURED, "-check")


def in_turns(orrery: Simulator, platform: str, ranks: int, plain: str, checked: str) -> tuple[Run, Run]:
    """The quickest runs without the check and with it. They take turns, so that a busy machine slows both."""
    turns = [(orrery.run(platform, ranks, plain, repeats=1), orrery.run(platform, ranks, checked, CHECKED, repeats=1))
             for _ in range(orrery.repeats)]
    first, second = (min(runs, key=attrgetter("wall")) for runs in zip(*turns))
    return first, second


def slowdown(what: str, plain: Run, checked: Run, most: int) -> Figure:
    same = plain.simulated == checked.simulated
    return Figure(what, f"{checked.wall / plain.wall:.2f}x the time, {'the same' if same else 'ANOTHER'} prediction",
                  f"{most}x, the same", same and checked.wall <= most * plain.wall)


def calls(orrery: Simulator) -> Iterator[Figure]:
    for line in (BENCH / "speed.txt").read_text().splitlines()[1:]:
        platform, ranks, words = line.split(maxsplit=2)
        runs = in_turns(orrery, platform, int(ranks), f"patterns {words}", f"patterns {words}")
        yield slowdown(f"Checking `{words}`, {ranks} ranks, {platform.removesuffix('.xml')}", *runs, 2)


def accesses(orrery: Simulator) -> Iterator[Figure]:
    for name, flag in ("stencil", "-g"), ("stencil-built", "-check"):
        measure([orrery.commands / "smpicc", "-O2", "-fopenmp", flag, BENCH / "stencil.c", "-o", name], orrery.folder)
    for way in "messages", "window", "threads":
        runs = in_turns(orrery, "star-1k.xml", 8, f"stencil {way}", f"stencil-built {way}")
        yield slowdown(f"Checking the loads and stores of `stencil {way}`, 8 ranks", *runs, 10)


def memory(orrery: Simulator) -> Iterator[Figure]:
    plain, checked = (orrery.run("star-16k.xml", 16384, "patterns fence 3 64", options, repeats=1)
                      for options in ((UNMEASURED,), CHECKED))
    yield Figure("Checking `fence 3 64`, 16384 ranks", f"{checked.peak_bytes / plain.peak_bytes:.2f}x the memory", "3x",
                 checked.peak_bytes <= 3 * plain.peak_bytes)
    for pattern in "halo", "allreduce", "fence", "atomics":
        few, many = (orrery.run("star-1k.xml", 256, f"patterns {pattern} {count} 8", CHECKED, repeats=1)
                     for count in (300, 3000))  # the first 256 of `atomics` still add routes to the cache
        yield Figure(f"Checking ten times the iterations of `{pattern}`",
                     f"{many.peak_bytes / few.peak_bytes:.2f}x the memory", "1x",
                     many.peak_bytes <= 1.02 * few.peak_bytes)
