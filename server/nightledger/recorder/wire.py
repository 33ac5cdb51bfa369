"""What travels to the recorder: fields separated by NUL bytes, with the payload last."""

import os
from typing import NamedTuple

VERSION = b"1"
# In place of an agent's name: the payload is a command from the command line or an editor.
COMMAND = "-"
PROBE_REPLY = "Nightledger received the probe"


class Request(NamedTuple):
    """`sender` is the path of the sender's client.py, which tells its version.

    `agent` is the hook line's argument. Another agent may be the one that ran the line.
    """

    sender: str
    agent: str
    event: str
    pid: int
    agent_pid: int
    goal: str
    scope: str
    payload: bytes

    @classmethod
    def decode(cls, data: bytes) -> "Request":
        version, *fields, payload = data.split(b"\0", 8)
        if version != VERSION:
            raise ValueError("the request is in another version's format")
        sender, agent, event, pid, agent_pid, goal, scope = map(os.fsdecode, fields)
        parent = int(agent_pid) if agent_pid.isdecimal() else 0
        return cls(sender, agent, event, int(pid), parent, goal, scope, payload)

    def encode(self) -> bytes:
        return b"\0".join((VERSION, *(os.fsencode(str(f)) for f in self[:-1]), self.payload))
