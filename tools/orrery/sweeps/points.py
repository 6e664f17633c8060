"""The points of a sweep, and the folder in which each runs."""

import hashlib
import itertools
import math
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .. import UserError
from .platforms import changed_platform

MOST_POINTS = 100_000


@dataclass(frozen=True)
class Factor:
    name: str
    role: Literal["ranks", "platform", "option", "parameter", "argument"]
    values: Sequence[str]


@dataclass(frozen=True)
class Study:
    factors: Sequence[Factor]
    launcher: Sequence[str]  # smpirun, with what all runs have in common
    program: Path
    arguments: Sequence[str]
    inputs: Sequence[Path]  # files that the launcher names
    folder: Path


@dataclass(frozen=True)
class Point:
    values: dict[str, str]
    folder: Path
    files: dict[str, str]

    @property
    def script(self) -> Path:
        return self.folder / "run.sh"

    @property
    def status(self) -> str:
        """Its exit status, or nothing if it has not ended."""
        return (self.folder / "status").read_text().strip() if (self.folder / "status").exists() else ""

    def prepare(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        for name in "status", "summary.json":
            (self.folder / name).unlink(missing_ok=True)
        for name, text in self.files.items():
            (self.folder / name).write_bytes(os.fsencode(text))


def filled_in(word: str, values: dict[str, str]) -> str:
    def value_of(placeholder: re.Match[str]) -> str:
        return values.get(placeholder[1], placeholder[0])

    return re.sub(r"\{([^{}]*)\}", value_of, word)


def files_for(study: Study, values: dict[str, str]) -> dict[str, str]:
    def having(role: str) -> dict[str, str]:
        return {factor.name: values[factor.name] for factor in study.factors if factor.role == role}

    files = {}
    words = [*study.launcher, "-np", values["ranks"], "-summary", "summary.json"]
    words += [f"--cfg={name}:{value}" for name, value in having("option").items()]
    if "platform" in values:
        files["platform.xml"] = changed_platform(Path(values["platform"]), having("parameter"))
        words += ["-platform", "platform.xml"]
    words += [str(study.program), *(filled_in(word, having("argument")) for word in study.arguments)]
    files["run.sh"] = (f'cd "$(dirname "$0")" || exit\n{shlex.join(words)} </dev/null >stdout 2>stderr\n'
                       "echo $? >status\n")
    return files


def points_of(study: Study) -> Iterator[Point]:
    """A folder is named after all that its run depends on, so a result is reused only while that is unchanged."""
    if (count := math.prod(len(factor.values) for factor in study.factors)) > MOST_POINTS:
        raise UserError(f"the sweep has {count} points, and the limit is {MOST_POINTS}")
    common = hashlib.sha256(b"".join(path.read_bytes() for path in (study.program, *study.inputs)))
    for chosen in itertools.product(*(factor.values for factor in study.factors)):
        values = {factor.name: value for factor, value in zip(study.factors, chosen)}
        files, digest = files_for(study, values), common.copy()
        digest.update(ascii((values, files)).encode())
        yield Point(values, study.folder / "runs" / digest.hexdigest()[:12], files)
