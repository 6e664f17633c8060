"""The events of type MPI_DETAIL, which traces of SMPI and of release 0.1.0 lack. docs/traces.md describes them."""

from typing import NamedTuple

import pandas as pd

from .paje import PajeError

Fields = dict[str, type]

# For each value, its further fields. `call` numbers the outermost calls of MPI that a thread makes, from 0.
FIELDS: dict[str, Fields] = {
    "receipt": {"thread": int, "call": int, "communicator": int, "key": int, "tag": int, "posted": float},
    "collective": {"thread": int, "call": int, "communicator": int, "member": int, "root": int, "sent": int,
                   "received": int},
    "phase": {"level": int},
    "place": {"call": str, "location": str, "count": int, "seconds": float},
    "link": {"name": str, "bandwidth": float, "step": float, "bytes": str},
    "disk": {"name": str, "bandwidth": float, "step": float, "bytes": str},
    "memory": {"allocated": int, "variables": int}}


class Details(NamedTuple):
    """Each table has rank and time too."""

    receipts: pd.DataFrame
    collectives: pd.DataFrame
    phases: pd.DataFrame
    places: pd.DataFrame
    links: pd.DataFrame
    disks: pd.DataFrame
    memory: pd.DataFrame


def event_table(parts: list[pd.DataFrame], fields: Fields) -> pd.DataFrame:
    """Names and converts the numbered fields of events, and puts them in the order of the trace."""
    columns = ["rank", "time", *range(len(fields))]
    types: Fields = {"rank": int, "time": float, **fields}
    try:
        rows = pd.concat([part[columns] for part in parts]).sort_index() if parts else pd.DataFrame(columns=columns)
        return rows.set_axis(list(types), axis=1).astype(types).reset_index(drop=True)
    except (KeyError, ValueError):
        raise PajeError(f"its events lack the fields {', '.join(fields)}") from None
