"""Reads commands.txt, whose head explains its notation, and the sections of lua.txt."""

import re
from dataclasses import dataclass
from pathlib import Path

TOKEN = re.compile(r"#\{|[\[\](){}|]|[^\s\[\](){}|]+")
CLOSERS = {"[": "]", "(": ")", "{": "}", "#{": "}"}
FLAGS = {"intact", "blocking", "varies"}


@dataclass(frozen=True)
class Bracket:
    opener: str
    alternatives: list


@dataclass(frozen=True)
class Shape:
    parts: list
    weight: float
    flags: frozenset
    leeway: str


def read_sections(name):
    sections = {}
    for line in Path(__file__).with_name(name).read_text().splitlines():
        if heading := re.fullmatch(r"\[([a-z-]+)\]", line):
            section = sections.setdefault(heading[1], [])
        elif line and not re.match("#( |$)", line):
            section.append(line)
    return sections


def parse_alternatives(tokens, closer=None):
    alternatives = [[]]
    for token in tokens:
        if token == closer:
            break
        if token == "|":
            alternatives.append([])
        elif token in CLOSERS:
            alternatives[-1].append(Bracket(token, parse_alternatives(tokens, CLOSERS[token])))
        else:
            alternatives[-1].append(token)
    return alternatives


def parse_shape(line):
    text, _, notes = line.partition(" -- ")
    weight, leeway = 1.0, "exact"
    for note in set(notes.split()) - FLAGS:
        if re.fullmatch(r"x[\d.]+", note):
            weight = float(note[1:])
        else:
            leeway = note
    (parts,) = parse_alternatives(iter(TOKEN.findall(text)))
    return Shape(parts, weight, frozenset(notes.split()) & FLAGS, leeway)


def expand(parts, random, make_words):
    """One random list of words that fits `parts`. make_words(name) gives the words for <name>."""
    words = []
    for part in parts:
        if isinstance(part, str):
            words += make_words(part[1:-1]) if part.startswith("<") else [part.encode()]
            continue
        if part.opener == "[":
            times = int(random.random() < 0.4)
        else:
            times = 1 if part.opener == "(" else random.choice((1, 1, 2, 2, 3, 5))
        if part.opener == "#{":
            words.append(b"%d" % times)
        for _ in range(times):
            words += expand(random.choice(part.alternatives), random, make_words)
    return words


SHAPES = {family: [parse_shape(line) for line in lines] for family, lines in read_sections("commands.txt").items()}
