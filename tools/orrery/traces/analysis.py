"""What a trace adds up to."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .lateness import savings_if_on_time
from .threads import ThreadTimes, thread_times
from .trace import CATEGORIES, Trace


@dataclass(frozen=True)
class Analysis:
    trace: Trace
    states: pd.DataFrame  # the outermost ones, with seconds, late (of them) and critical (of them) added
    calls: pd.DataFrame  # by call, costliest first: category, count, and the sums of size, seconds, late and critical
    ranks: pd.DataFrame  # the seconds of each rank in each category
    path: pd.DataFrame  # the critical path, in the order of time: rank, start, end, seconds
    blame: pd.Series  # by rank, largest first: the seconds for which others waited for it
    threads: ThreadTimes | None
    savings: pd.Series  # by rank, largest first: the seconds that the run could gain if it were never late

    @property
    def rank_seconds(self) -> float:
        """All ranks' time together; never 0, so that shares of it exist."""
        return float(self.calls["seconds"].sum()) or 1.0

    @property
    def late_beyond_noise(self) -> float:
        """The share of the waiting for partners that the noise of measured computation cannot explain."""
        waited = float(self.blame.sum())
        return max(1 - self.trace.measurement.explained_wait / waited, 0) if waited > 0 else 0

    @property
    def imbalance_beyond_noise(self) -> float:
        """The seconds that the busiest rank computes longer than the average one, less what the noise explains."""
        work = self.ranks["computing"]
        return max(float(work.max() - work.mean()) - self.trace.measurement.explained_wait / len(work), 0)


def critical_path(trace: Trace, states: pd.DataFrame) -> pd.DataFrame:
    """Walks back from the end of the run, and crosses to the partner wherever a rank had waited for one."""
    waits = trace.waits.sort_values(["rank", "came"])
    came, partners = waits["came"].tolist(), waits["partner"].tolist()
    firsts = waits["rank"].searchsorted(range(trace.rank_count + 1)).tolist()
    last = states[states["end"] == states["end"].max()]
    rank, time = int(last["rank"].iloc[last["start"].to_numpy().argmax()]), trace.end
    segments = []
    while time > 0:
        index = bisect_left(came, time, firsts[rank], firsts[rank + 1]) - 1
        has_waited = index >= firsts[rank]
        start = came[index] if has_waited else 0.0
        segments.append((rank, start, time))
        rank, time = partners[index] if has_waited else rank, start
    path = pd.DataFrame(segments[::-1], columns=["rank", "start", "end"], dtype=float).astype({"rank": int})
    return path.assign(seconds=path["end"] - path["start"])


def overlap(states: pd.DataFrame, spans: pd.DataFrame, end: float) -> pd.Series:
    """For each state, its seconds inside the spans of its rank, which do not overlap each other."""
    if spans.empty:
        return pd.Series(0.0, states.index)
    lane = 2 * end  # the ranks' times are laid end to end, so that one interpolation serves them all
    spans = spans.sort_values(["rank", "start"])
    edges = np.column_stack([spans["rank"] * lane + spans["start"], spans["rank"] * lane + spans["end"]]).ravel()
    covered = np.concatenate([[0], np.repeat(np.cumsum((spans["end"] - spans["start"]).to_numpy()), 2)[:-1]])
    before, after = (np.interp(states["rank"] * lane + states[edge], edges, covered) for edge in ("start", "end"))
    return pd.Series(after - before, states.index)


def late_spans(trace: Trace, states: pd.DataFrame) -> pd.DataFrame:
    """From the start of each call that waited, to when its partner came."""
    lasting = states.loc[states["end"] > states["start"], ["rank", "start"]].sort_values("start")
    spans = pd.merge_asof(trace.waits.sort_values("came"), lasting, left_on="came", right_on="start", by="rank",
                          allow_exact_matches=False)
    return spans.dropna().rename(columns={"came": "end"})


def file_states(trace: Trace) -> pd.DataFrame:
    """Of all threads."""
    states = pd.concat([own[(own["category"] == "I/O") & (own["depth"] == 0)]
                        for own in (trace.states, trace.thread_states)])
    return states.assign(seconds=states["end"] - states["start"])


def analyse(trace: Trace) -> Analysis:
    states = trace.states[trace.states["depth"] == 0]
    path, late = critical_path(trace, states), late_spans(trace, states)
    states = states.assign(seconds=states["end"] - states["start"], late=overlap(states, late, trace.end),
                           critical=overlap(states, path, trace.end))
    by_call = states.groupby("call", observed=True)
    calls = by_call[["size", "seconds", "late", "critical"]].sum().assign(
        category=by_call["category"].first().astype(str), count=by_call.size())
    calls.index = calls.index.astype(str)
    ranks = states.groupby(["rank", "category"], observed=False)["seconds"].sum().unstack().reindex(
        index=range(trace.rank_count), columns=list(CATEGORIES), fill_value=0.0)
    blame = (late["end"] - late["start"]).groupby(late["partner"]).sum().sort_values(ascending=False, kind="stable")
    return Analysis(trace, states, calls.sort_values("seconds", ascending=False, kind="stable"), ranks, path, blame,
                    thread_times(trace), savings_if_on_time(trace, states, path))
