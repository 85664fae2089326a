"""Checks that includes point only down the layers, and that Asio and Lua stay in theirs."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Lowest first. Layers that share a row may not use each other.
LAYERS = [
    ["base"],
    ["types", "resp"],
    ["store"],
    ["engine"],
    ["commands"],
    ["script", "persist"],
    ["replication"],
    ["server"],
    ["app"],
]
HEIGHT = {layer: height for height, row in enumerate(LAYERS) for layer in row}

CONFINED = [
    ("Asio", re.compile(r"asio\b"), {"server", "replication"}),
    ("Lua", re.compile(r"(script/|lua5\.1/)?(lua|lauxlib|lualib|luaconf)\.h"), {"script"}),
]
# Below every layer: public headers may include none of them.
PUBLIC = "include/perigee"
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)')


def objection(layer: str, header: str) -> str | None:
    for library, pattern, users in CONFINED:
        if pattern.match(header) and layer not in users:
            return f"{library} belongs to {' and '.join(sorted(users))}"
    used = header.partition("/")[0]
    if used == "..":
        return "name headers from src/"
    if used in HEIGHT and used != layer and HEIGHT[used] >= HEIGHT.get(layer, 0):
        return f"{layer} may not use {used}"
    return None


def objections(folder: Path, layer: str) -> Iterator[str]:
    if layer not in HEIGHT and layer != PUBLIC:
        yield f"{folder.relative_to(ROOT)}: not a known layer"
        return
    for path in sorted([*folder.rglob("*.h"), *folder.rglob("*.cpp")]):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if (include := INCLUDE.match(line)) and (reason := objection(layer, include[1])):
                yield f"{path.relative_to(ROOT)}:{number}: includes {include[1]}: {reason}"


def main() -> None:
    folders = {folder: folder.name for folder in (ROOT / "src").iterdir() if folder.is_dir()} | {ROOT / PUBLIC: PUBLIC}
    found = [text for folder, layer in sorted(folders.items()) for text in objections(folder, layer)]
    if found:
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()
