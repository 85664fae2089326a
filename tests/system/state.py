"""A server's whole state in a canonical form, for comparing two servers, or one before and after a restart."""

from generator.words import FAR_FUTURE
from harness import ReplyError

STREAM_FIELDS = (b"length", b"last-generated-id", b"max-deleted-entry-id", b"entries-added", b"entries")


def as_dict(flat):
    return dict(zip(flat[::2], flat[1::2], strict=True))


def dump_state(client, exact_times=True):
    """Returns {(database, key): (type, expiry, value)}, and under "functions" the libraries' code, if there are any.

    `client` must speak RESP2, and is left in database 0. Without `exact_times`, moments that were read from the
    server's clock are hidden, so that servers which ran the same commands at different times compare equal.
    """

    def moment(milliseconds):
        return milliseconds if exact_times or not 0 < milliseconds < FAR_FUTURE * 1000 else "by the clock"

    state = {}
    for database in (int(name.removeprefix("db")) for name in client.info("keyspace")):
        client.call("SELECT", database)
        for key in sorted(client.call("KEYS", "*")):
            kind, expiry = client.pipeline([("TYPE", key), ("PEXPIRETIME", key)])
            state[database, key] = kind, moment(expiry), READERS[kind](client, key, moment)
    client.call("SELECT", 0)
    if libraries := client.call("FUNCTION", "LIST", "WITHCODE"):
        state["functions"] = sorted(as_dict(library)[b"library_code"] for library in libraries)
    return state


def read_hash(client, key, moment):
    fields = dict(sorted(as_dict(client.call("HGETALL", key)).items()))
    try:
        expiries = client.call("HPEXPIRETIME", key, "FIELDS", len(fields), *fields)
    except ReplyError as error:
        if "unknown command" not in str(error):
            raise
        expiries = [-1] * len(fields)  # Before Redis 7.4.
    return {name: (value, moment(expiry)) for (name, value), expiry in zip(fields.items(), expiries, strict=True)}


def read_sorted_set(client, key, _):
    return [(name, float(score)) for name, score in as_dict(client.call("ZRANGE", key, 0, -1, "WITHSCORES")).items()]


def read_stream(client, key, moment):
    """Leaves out when consumers were last seen, which neither a log nor a replica keeps."""
    stream = as_dict(client.call("XINFO", "STREAM", key, "FULL", "COUNT", 0))
    groups = {
        group[b"name"]: {
            "last-delivered-id": group[b"last-delivered-id"],
            "entries-read": group[b"entries-read"],
            "pending": [(entry, owner, moment(time), count) for entry, owner, time, count in group[b"pending"]],
            "consumers": [as_dict(consumer)[b"name"] for consumer in group[b"consumers"]],
        }
        for group in map(as_dict, stream[b"groups"])
    }
    return {name.decode(): stream[name] for name in STREAM_FIELDS} | {"groups": groups}


READERS = {
    "string": lambda client, key, _: client.call("GET", key),
    "list": lambda client, key, _: client.call("LRANGE", key, 0, -1),
    "set": lambda client, key, _: sorted(client.call("SMEMBERS", key)),
    "hash": read_hash,
    "zset": read_sorted_set,
    "stream": read_stream,
}
