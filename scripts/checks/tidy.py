"""Runs clang-tidy on every tracked .cpp file: tidy.py BUILD_FOLDER.

Parsing headers is most of the cost, so it checks the unity build's translation units. A file that the build leaves
out, such as a fuzz target or an example, is checked alone with the flags of the tests, which may include anything.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Unit:
    file: Path
    flags: list[str]

    def sources(self) -> set[Path]:
        included = re.findall(r'^#include "(.+\.cpp)"', self.file.read_text(), re.MULTILINE)
        return {self.file, *(Path(name).resolve() for name in included)}

    def size(self) -> int:
        return sum(source.stat().st_size for source in self.sources())


def portable_flags(command: str) -> list[str]:
    """Drops GCC's code generation options, and keeps assertions so that they are checked too."""
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    return [word for word in words if word.startswith(("-D", "-I", "-W", "-isystem", "-std")) and word != "-DNDEBUG"]


def find_units(build: Path) -> list[Unit]:
    entries = json.loads((build / "compile_commands.json").read_text())
    units = [Unit(Path(entry["file"]).resolve(), portable_flags(entry["command"])) for entry in entries]
    built = {source for unit in units for source in unit.sources()}
    test_flags = next(unit.flags for unit in units if "perigee_tests.dir" in unit.file.parts)
    tracked = subprocess.check_output(["git", "ls-files", "*.cpp"], cwd=ROOT, text=True).splitlines()
    return units + [Unit(ROOT / name, test_flags) for name in tracked if ROOT / name not in built]


def is_clean(unit: Unit) -> bool:
    # A unity file includes .cpp files by design.
    options = ["--quiet", f"--config-file={ROOT / '.clang-tidy'}", "--checks=-bugprone-suspicious-include"]
    command = ["clang-tidy", *options, str(unit.file), "--", *unit.flags, "-Wno-unknown-warning-option"]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> None:
    units = sorted(find_units(Path(sys.argv[1])), key=Unit.size, reverse=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = list(pool.map(is_clean, units))
    print(f"clang-tidy: {sum(clean)} of {len(units)} translation units are clean")
    sys.exit(0 if all(clean) else 1)


if __name__ == "__main__":
    main()
