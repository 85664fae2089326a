"""Generated Lua: scripts that call generated commands, and scripts that exercise the language and its libraries."""

import re

from generator.grammar import read_sections

RULES = read_sections("lua.txt")
NAME = re.compile(f"<({'|'.join(RULES)})>")
LEAVES = {name: [line for line in lines if not NAME.search(line)] or lines for name, lines in RULES.items()}
DEPTH = 4


def lua_source(random, rule="script", depth=0):
    line = random.choice((RULES if depth < DEPTH else LEAVES)[rule])
    return NAME.sub(lambda name: lua_source(random, name[1], depth + 1), line)


def lua_literal(random, word):
    """Some numbers are passed as numbers, which the server must then format."""
    if re.fullmatch(rb"-?[1-9]\d{0,12}(\.(5|25|75))?", word) and random.random() < 0.5:
        return word.decode()
    plain = re.sub(rb"[^ -&(-\[\]-~]", lambda byte: b"\\%03d" % byte[0][0], word)
    return f"'{plain.decode()}'"


def calling_source(random, commands):
    """A script that returns the replies of `commands` as one array."""
    # As RESP3 maps, XINFO's fields would come back from Lua in no particular order.
    resp3 = random.random() < 0.25 and all(command.leeway != "stream_info" for command in commands)
    lines = ["redis.setresp(3)"] * resp3 + ["local replies = {}"]
    for position, command in enumerate(commands, 1):
        arguments = ", ".join(lua_literal(random, word) for word in command)
        if len(command) > 100:  # More than a Lua function can name at once.
            arguments = f"unpack({{{arguments}}})"
        lines.append(f"replies[{position}] = redis.{random.choice(('call', 'pcall', 'pcall'))}({arguments}) or false")
    ending = "error('late')" if random.random() < 0.05 else "return replies"
    return "\n".join([*lines, ending])
