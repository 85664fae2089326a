"""The results as Markdown."""

import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmark.model import SERVERS, GroupResult, Result
from harness import Server


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(heading) - 1)
    return "".join("| " + " | ".join(cells) + " |\n" for cells in [heading, rule, *rows])


def figure(value: float | None) -> str:
    """Three significant digits, or a whole number."""
    if value is None:
        return "-"
    return f"{value:,.0f}" if value >= 99.95 else f"{value:.1f}" if value >= 9.995 else f"{value:.2f}"


def times(ratio: float | None) -> str:
    return f"{ratio:.2f}x" if ratio else "-"


def version(program: str) -> str:
    with Server(program) as server:
        info = server.info("server")
    return f"{SERVERS[program]} {info.get(f'{program}_version', info['redis_version'])}"


def preamble(programs: Sequence[str], rounds: int, scale: float) -> str:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    return (
        f"{', '.join(map(version, programs))} on {processor[0]}, Linux {platform.release()}.\n"
        f"Medians of {rounds} alternating rounds. A ratio is the better peer's figure divided by Perigee's.\n"
        + (f"Data sets are {scale:g} times their stated size.\n" if scale != 1 else "")
    )


def result_cells(result: Result, programs: Sequence[str], with_speed: bool) -> list[str]:
    cells = [result.name]
    cells += ["failed" if name in result.failures else figure(result.median(name)) for name in programs]
    cells.append(times(result.against_better_peer()))
    if with_speed:
        rates = [result.median(name, "rate") for name in programs]
        cells.append(" / ".join(figure(rate and rate / 1000) for rate in rates))
        worse = (result.against_better_peer("p99_ms") or 1) < 1
        cells.append(" / ".join(figure(result.median(name, "p99_ms")) for name in programs) + " (worse)" * worse)
    return cells


def group_section(outcome: GroupResult, programs: Sequence[str]) -> str:
    with_speed = any(result.median(name, "rate") for result in outcome.results for name in programs)
    heading = [outcome.group.unit, *(SERVERS[name] for name in programs), "Ratio"]
    heading += ["Thousand requests a second", "p99, ms"] * with_speed
    rows = [result_cells(result, programs, with_speed) for result in outcome.results]
    if len(outcome.ratios()) > 1:
        rows.append(["Geometric mean", *[""] * len(programs), f"**{times(outcome.mean())}**", *["", ""] * with_speed])
    failures = "".join(
        f"\n{SERVERS[name]} could not run {result.name}: `{reason}`\n"
        for result in outcome.results
        for name, reason in result.failures.items()
    )
    return f"### {outcome.group.title}\n\n{table(heading, rows)}{failures}"


def verdict(outcome: GroupResult) -> str:
    mean, ratios, target = outcome.mean(), outcome.ratios(), outcome.group.target
    if mean is None or len(ratios) < len(outcome.group.rows):
        return "incomplete"
    if target is None:
        return "-"
    if mean < target:
        return "missed"
    behind = sum(ratio < 1 for ratio in ratios.values())
    return f"met; {behind} of {len(ratios)} rows below 1x" if behind else "met"


def summary(outcomes: Sequence[GroupResult]) -> str:
    rows = [
        [
            outcome.group.title,
            times(outcome.mean()),
            times(min(outcome.ratios().values(), default=None)),
            times(outcome.group.target),
            verdict(outcome),
        ]
        for outcome in outcomes
    ]
    return "### Summary\n\n" + table(["Group", "Geometric mean", "Worst row", "Target", "Verdict"], rows)
