"""Compares Perigee with Redis and Valkey, and prints the results as Markdown.

Each server is pinned to one core and the load to another. Servers take turns, round by round. Unless a row says
otherwise it uses 50 connections, a pipeline of 32, 100,000 keys and no persistence. Each row checks a reply, and that
the server ran the expected commands without an error. The exit status is 1 if a server could not run a row.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmark import report
from benchmark.chart import chart
from benchmark.fleet import Fleet
from benchmark.groups import GROUPS, HEADLINE
from benchmark.model import SERVERS, Group, GroupResult, Result, Row, Trial, WrongWork
from harness import MissingProgram, ReplyError, StartError

ROW_FAILURES = (WrongWork, ReplyError, StartError, MissingProgram, OSError, subprocess.SubprocessError)


def positive(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError(f"{text} is not above zero")
    return float(text)


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {group.name:12} {group.title}" for group in GROUPS)
    parser = argparse.ArgumentParser(
        prog="scripts/benchmark.sh",
        description=__doc__,
        epilog=f"groups:\n{listing}\n  {'headline':12} {', '.join(HEADLINE)}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("groups", nargs="*", metavar="GROUP", help="the groups to run (default: all)")
    parser.add_argument("--rows", type=re.compile, default="", metavar="REGEX", help="only rows whose name matches")
    parser.add_argument("--only", action="append", choices=SERVERS, help="only this server; may be repeated")
    parser.add_argument("--rounds", type=int, default=3, help="default: 3")
    parser.add_argument("--seconds", type=positive, help="the slowest server's round (default: 0.25 to 1, by group)")
    parser.add_argument("--scale", type=positive, default=1, help="multiplies the size of the large data sets")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the ratios as SVG")
    parser.add_argument("--list", action="store_true", help="name the selected rows and run nothing")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - {"headline", *(group.name for group in GROUPS)}:
        parser.error(f"no such group: {', '.join(sorted(unknown))}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def select(names: Sequence[str], pattern: re.Pattern[str]) -> list[tuple[Group, list[Row]]]:
    wanted = {*names, *(HEADLINE if "headline" in names else ())}
    return [
        (group, rows)
        for group in GROUPS
        if (not wanted or group.name in wanted) and (rows := [row for row in group.rows if pattern.search(row.name)])
    ]


def measure(row: Row, trial: Trial, programs: Sequence[str], rounds: int) -> Result:
    result = Result(row.name)
    samplers = {}

    @contextmanager
    def failure_noted(program: str) -> Iterator[None]:
        try:
            yield
        except ROW_FAILURES as error:
            result.failures[program] = " ".join(str(error).replace("`", "'").split())[:200]
            result.rounds.pop(program, None)
            trial.fleet.dismiss(program)

    for program in programs:
        with failure_noted(program):
            samplers[program] = row.prepare(trial, program)
    for turn in range(rounds):
        first = turn % len(programs)
        for program in (*programs[first:], *programs[:first]):
            if program not in result.failures:
                with failure_noted(program):
                    result.rounds.setdefault(program, []).append(samplers[program]())
    return result


def run_group(group: Group, rows: list[Row], fleet: Fleet, arguments: argparse.Namespace) -> GroupResult:
    results = []
    for row in rows:
        if sys.stderr.isatty():
            print(f"\033[K{group.name}: {row.name}", end="\r", file=sys.stderr, flush=True)
        trial = Trial(fleet, arguments.seconds or group.seconds)
        results.append(measure(row, trial, arguments.only, arguments.rounds if group.repeats else 1))
    if sys.stderr.isatty():
        print(end="\033[K", file=sys.stderr, flush=True)
    return GroupResult(group, results)


def main() -> None:
    arguments = parse_arguments()
    arguments.only = [name for name in SERVERS if name in (arguments.only or SERVERS)]
    selected = select(arguments.groups, arguments.rows)
    if not selected:
        sys.exit("no row matches: see --list")
    if arguments.list:
        print("\n".join(f"{group.name}: {row.name}" for group, rows in selected for row in rows))
        return

    print(report.preamble(arguments.only, arguments.rounds, arguments.scale))
    outcomes = []
    with Fleet(arguments.scale) as fleet:
        for group, rows in selected:
            outcomes.append(run_group(group, rows, fleet, arguments))
            print(report.group_section(outcomes[-1], arguments.only), flush=True)
    if any(outcome.ratios() for outcome in outcomes):
        print(report.summary(outcomes), end="")
    if arguments.chart:
        arguments.chart.write_text(chart(outcomes))
    sys.exit(any(result.failures for outcome in outcomes for result in outcome.results))


if __name__ == "__main__":
    main()
