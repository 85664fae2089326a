"""Starts servers and talks to them. Shared by the system tests and the benchmark; needs only the standard library."""

from harness.client import Client, ReplyError
from harness.programs import ROOT, MissingProgram, find_program
from harness.server import Server, StartError, free_port
from harness.waiting import wait_until

__all__ = [
    "ROOT",
    "Client",
    "MissingProgram",
    "ReplyError",
    "Server",
    "StartError",
    "find_program",
    "free_port",
    "wait_until",
]
