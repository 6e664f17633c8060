#!/usr/bin/env python3
"""Build and run the f77, f90 and f08 tests of the MPICH test suite against any MPI, spawn aside.

A test passes when the launcher exits with status 0 and prints "No Errors". The names of those that pass go to
WORK/passed. With --among, only the tests in such a list are run, and 95% of them must pass.
"""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HELPERS = {"f77": "mtest_f77.f", "f90": "mtest_f90.f90", "f08": "mtest_f08.f90"}
FEATURES = """F77_NAME_LOWER_USCORE HAVE_STDARG_H HAVE_STDLIB_H HAVE_STRING_H HAVE_UNISTD_H HAVE_MPI_IO
    HAVE_MPI_WIN_CREATE USE_STRICT_MPI"""
REQUIRED_SHARE = 0.95


@dataclass(frozen=True)
class Test:
    name: str  # such as f77/attr/attrmpi1f
    ranks: str
    arguments: tuple[str, ...]

    @property
    def language(self) -> str:
        return self.name.partition("/")[0]


def prepare(source: Path, root: Path) -> None:
    """Copies the sources, and does what the suite's configure and make would do to them."""
    for folder in (*HELPERS, "util", "include", "maint"):
        shutil.copytree(source / folder, root / folder, dirs_exist_ok=True)
    (root / "include/mpitestconf.h").write_text("".join(f"#define {name} 1\n" for name in FEATURES.split())
                                                + "#define THREAD_PACKAGE_NAME THREAD_PACKAGE_NONE\n")
    for template in root.glob("f77/*/*.h.in"):
        template.with_suffix("").write_text(re.sub(r"@F77_MPI_\w+@", "integer*8", template.read_text()))
    subprocess.run(["make", "-sf", "Makefile.ap", "srcdir=.", "ioharness.defn", "ioharness.tlt"], cwd=root / "f90/io",
                   check=True)
    merge = root / "maint/testmerge"
    merge.write_text(merge.with_suffix(".in").read_text().replace("@PERL@", "perl"))
    for template in root.glob("f*/io/ioharness.tlt"):
        subprocess.run(["perl", merge, f"-defn={root}/maint/common.defn", "ioharness.defn", template.name],
                       cwd=template.parent, check=True, stdout=subprocess.DEVNULL)
    for name in ("f90/ext/c2f902c.c", "f77/ext/ctypesfromc.c"):
        shutil.copy(root / name, root / "f08/ext")


def read_tests(root: Path) -> Iterator[Test]:
    for path in sorted([*root.glob("f*/*/testlist"), *root.glob("f*/*/testlist.in")]):
        for line in path.read_text().splitlines() if path.parent.name != "spawn" else []:
            if entry := re.match(r"(\w+)\s+(\d+)(.*)", line):
                yield Test(f"{path.parent.relative_to(root)}/{entry[1]}", entry[2],
                           tuple(re.findall(r"arg=(\S+)", entry[3])))


class Suite:
    def __init__(self, root: Path, options: argparse.Namespace) -> None:
        self.root, self.options = root, options
        self.cc = [*shlex.split(options.cc), "-w", f"-I{root}/include"]
        self.fc = [*shlex.split(options.fc), "-w", "-fallow-argument-mismatch", f"-I{root}/f77/attr"]
        for helper in (*HELPERS.values(), "mtest_single.c", "mtest.c", "mtest_common.c"):
            subprocess.run([*(self.cc if helper.endswith(".c") else self.fc), "-c", helper], cwd=root / "util",
                           check=True)

    def sources(self, test: Test) -> list[Path]:
        program = self.root / test.name
        rule = re.search(rf"^{program.name}_SOURCES\s*=(.*)", (program.parent / "Makefile.am").read_text(), re.M)
        default = program.name + (".f" if test.language == "f77" else ".f90")
        return [program.parent / name for name in (rule[1].split() if rule else [default])]

    def commands(self, test: Test) -> Iterator[list[str]]:
        sources = self.sources(test)
        in_c = all(source.suffix == ".c" for source in sources)
        helpers = ["mtest_single.c", "mtest.c", "mtest_common.c"] if in_c else [HELPERS[test.language]]
        yield from ([*self.cc, "-c", str(source)] for source in sources if source.suffix == ".c")
        yield [*self.fc, f"-I{self.root}/util", "-o", "program",
               *(f"{source.stem}.o" if source.suffix == ".c" else str(source) for source in sources),
               *(f"{self.root}/util/{Path(helper).stem}.o" for helper in helpers)]
        yield ["timeout", str(self.options.timeout), *shlex.split(self.options.run.replace("{np}", test.ranks)),
               "./program", *test.arguments]

    def passes(self, test: Test) -> bool:
        folder = self.root / "runs" / test.name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        with (folder / "log").open("w") as log:
            ended_well = all(subprocess.call(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log) == 0
                             for command in self.commands(test))
        if ended_well and re.search(rb"No [Ee]rrors", (folder / "log").read_bytes()):
            return True
        print(f"failed: {test.name}, see {folder}/log", file=sys.stderr)
        return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", type=Path, required=True, help="unpacked MPICH tree")
    parser.add_argument("--cc", required=True, help="C compiler wrapper")
    parser.add_argument("--fc", required=True, help="Fortran compiler wrapper")
    parser.add_argument("--run", required=True, help="launcher, with {np} for the number of ranks")
    parser.add_argument("--work", type=Path, required=True, help="where builds and logs go")
    parser.add_argument("--among", type=Path, help="the WORK/passed of another MPI")
    parser.add_argument("--only", default="", help="keep the tests whose names match this expression")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--timeout", type=int, default=60, help="seconds for each test")
    options = parser.parse_args()
    root = options.work.resolve()
    prepare(options.source / "test/mpi", root)
    wanted = set(options.among.read_text().split()) if options.among else None
    tests = list({test.name: test for test in read_tests(root)
                  if re.search(options.only, test.name) and (wanted is None or test.name in wanted)}.values())
    with ThreadPoolExecutor(options.jobs) as pool:
        passed = [test for test, passes in zip(tests, pool.map(Suite(root, options).passes, tests)) if passes]
    (root / "passed").write_text("".join(f"{test.name}\n" for test in passed))
    counts = Counter(test.language for test in passed)
    for language, total in Counter(test.language for test in tests).items():
        print(f"{language}: {counts[language]} of {total} passed")
    return 0 if tests and (wanted is None or len(passed) >= REQUIRED_SHARE * len(tests)) else 1


if __name__ == "__main__":
    sys.exit(main())
