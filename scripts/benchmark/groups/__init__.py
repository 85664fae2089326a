"""Every group of rows, in the order of the report."""

from benchmark.groups import commands, resources, scripts

HEADLINE = ("scripts", "commands", "unpipelined")

GROUPS = [
    scripts.SHORT,
    commands.COMMON,
    scripts.UNPIPELINED,
    scripts.OTHER_ENTRY_POINTS,
    scripts.LIBRARY,
    scripts.BULLMQ,
    scripts.PURE_LUA,
    scripts.STOCK_LUA_COSTS,
    commands.FAMILIES,
    commands.EXTREMES,
    scripts.DURABLE,
    scripts.REPLICATED,
    resources.SYNC,
    resources.SNAPSHOT,
    resources.STALL,
    resources.PAUSES,
    resources.MEMORY,
    resources.START_UP,
]
