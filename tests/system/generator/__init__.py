"""Seeded commands and scripts of every family, valid and not.

    client.frames(Generator(seed).commands(1000))

Nothing blocks or expires during a test, and two correct servers that run the same commands end in the same state,
apart from the exact moments of relative expiries. With `varying` there are also commands such as SPOP and XADD *,
whose effects a log or a replica has to reproduce.
"""

import hashlib
import re
from itertools import pairwise
from random import Random

from generator import scripts
from generator.grammar import SHAPES, expand
from generator.words import FAR_FUTURE, JUNK, Words, is_long_enough
from harness.resp import to_bytes

FAMILIES = (*SHAPES, "lua")

DURATION_AT = {b"XCLAIM": 4, b"XAUTOCLAIM": 4} | dict.fromkeys(
    (b"SETEX", b"PSETEX", b"EXPIRE", b"PEXPIRE", b"HEXPIRE", b"HPEXPIRE"), 2
)
DURATION_AFTER = {b"EX", b"PX", b"IDLE"}


class Command(tuple):
    """The words of a command. `leeway` names how correct replies may differ; if the reply is an array of other
    commands' replies, as EXEC's is, `parts` are those commands."""

    def __new__(cls, *words, leeway="exact", parts=()):
        command = super().__new__(cls, map(to_bytes, words))
        command.leeway, command.parts = leeway, parts
        return command


def depends_on_timing(words):
    durations = [word for before, word in pairwise(words) if before in DURATION_AFTER]
    if words[0] in DURATION_AT:
        durations += words[DURATION_AT[words[0]] :][:1]
    if words[0] == b"MSETEX":  # Given a past time, Redis stores the keys, and tells of their expiry later.
        moments = (word for before, word in pairwise(words) if before in (b"EXAT", b"PXAT"))
        durations += [word for word in moments if word.isdigit() and int(word) < FAR_FUTURE]
    return not all(map(is_long_enough, durations))


def overflows_in_redis(words):
    """Redis cuts LSET's index to 32 bits, and BITFIELD saturates the wrong way near the lowest integer."""
    limit = {b"LSET": 2**31, b"BITFIELD": 2**62 + 1}.get(words[0])
    return limit and any(re.fullmatch(rb"-?\d+", word) and abs(int(word)) > limit for word in words)


def only_perigee_accepts(words):
    return words[0] == b"BITCOUNT" and len(words) == 3


class Generator:
    def __init__(self, seed, families=FAMILIES, varying=False):
        self.random = Random(seed)
        self.words = Words(self.random)
        self.with_lua = "lua" in families
        self.shapes = [
            shape for family in families for shape in SHAPES.get(family, ()) if varying or "varies" not in shape.flags
        ]
        self.weights = [shape.weight for shape in self.shapes]

    def commands(self, steps):
        return [command for _ in range(steps) for command in self.step()]

    def step(self):
        """A few commands that belong together, and that leave the connection outside MULTI."""
        draw = self.random.random()
        if not self.shapes or (self.with_lua and draw > 0.85):
            return self._run_as_script(scripts.lua_source(self.random))
        if draw < 0.05:
            return self._transaction()
        if draw < 0.13:
            parts = self._several()
            return self._run_as_script(scripts.calling_source(self.random, parts), parts)
        return [self.command()]

    def command(self, may_block=False):
        while True:
            (shape,) = self.random.choices(self.shapes, self.weights)
            words = expand(shape.parts, self.random, self.words)
            if "intact" not in shape.flags and self.random.random() < 0.12:
                self._damage(words)
            if "blocking" in shape.flags and not may_block:
                continue
            if depends_on_timing(words) or overflows_in_redis(words) or only_perigee_accepts(words):
                continue
            if self.random.random() < 0.1:
                words = [word.lower() if word.isalpha() else word for word in words]
            return Command(*words, leeway=shape.leeway)

    def _damage(self, words):
        """Spares the name and the word after it, which is usually the key."""
        first = min(2, len(words))
        here, there = self.random.randint(first, len(words)), self.random.randint(first, len(words))
        junk = to_bytes(self.random.choice(JUNK))
        match self.random.choice(("replace", "replace", "replace", "insert", "repeat", "drop", "cut")):
            case "replace":
                words[here : here + 1] = [junk]
            case "insert":
                words.insert(here, junk)
            case "repeat":
                words[here:here] = words[there : there + self.random.randint(1, 2)]
            case "drop":
                del words[here : here + 1]
            case "cut":
                del words[max(1, here - 1) :]

    def _several(self):
        return [self.command(may_block=True) for _ in range(self.random.randint(1, 4))]

    def _transaction(self):
        before = []
        if self.random.random() < 0.4:
            meddler = self.command()
            before = [Command("WATCH", *meddler[1:2], *self.words("key")), meddler]
        queued = self._several()
        if self.random.random() < 0.2:
            parts = self._several()
            queued.append(Command("EVAL", scripts.calling_source(self.random, parts), 0, parts=parts))
        ending = Command("DISCARD") if self.random.random() < 0.1 else Command("EXEC", parts=queued)
        return [*before, Command("MULTI"), *queued, ending]

    def _run_as_script(self, source, parts=()):
        arguments = (1, *self.words("key"), self.random.choice(("argument", "42", "")))
        suffix = "_RO" if self.random.random() < 0.1 else ""
        match self.random.choice(("plain", "plain", "plain", "digest", "flags", "function")):
            case "plain":
                return [Command("EVAL" + suffix, source, *arguments, parts=parts)]
            case "flags":
                flags = self.random.choice(("", " flags=", " flags=no-writes", " flags=allow-oom,allow-stale"))
                return [Command("EVAL" + suffix, f"#!lua{flags}\n{source}", *arguments, parts=parts)]
            case "digest":
                digest = hashlib.sha1(source.encode()).hexdigest()
                return [Command("SCRIPT", "LOAD", source), Command("EVALSHA" + suffix, digest, *arguments, parts=parts)]
        name = f"f{self.random.getrandbits(32)}"
        flags = "'no-writes'" if suffix and self.random.random() < 0.8 else ""
        fields = f"function_name = '{name}', flags = {{{flags}}}, callback = function(KEYS, ARGV)\n{source}\nend"
        library = f"#!lua name=generated\nredis.register_function{{{fields}}}"
        return [
            Command("FUNCTION", "LOAD", "REPLACE", library),
            Command("FCALL" + suffix, name, *arguments, parts=parts),
        ]
