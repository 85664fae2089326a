"""Helpers for tests that look at a server's files."""

from harness import wait_until


def finish_background_work(server):
    def is_idle():
        info = server.info("persistence")
        return info["rdb_bgsave_in_progress"] == info["aof_rewrite_in_progress"] == info["aof_rewrite_scheduled"] == "0"

    wait_until(is_idle, "background work to end")


def folder_contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def newest_increment(server):
    return max(server.dir.glob("appendonlydir/*.incr.aof"), key=lambda path: int(path.name.split(".")[2]))
