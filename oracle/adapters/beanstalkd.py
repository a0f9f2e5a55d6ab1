#!/usr/bin/env python3
"""An mqspec adapter for beanstalkd.

    mqspec test --profile beanstalkd -- python3 beanstalkd.py HOST PORT
"""
import json
import socket
import sys
from typing import Any

HELLO = {"name": "beanstalkd", "ops": ["declare", "publish", "get", "ack", "requeue", "count"],
         "fields": ["priority"], "synchronous": True}
server = socket.create_connection((sys.argv[1], int(sys.argv[2]))).makefile("rwb")
queues: set[str] = set()  # Tubes need no declaring, so the adapter keeps the list.
held: dict[tuple[str, str], str] = {}  # Queue and id -> job number.


def ask(command: str) -> tuple[list[str], str]:
    """Gives the words of the answer, and its body if it has one."""
    server.write(command.encode() + b"\r\n")
    server.flush()
    words = server.readline().decode().split()
    return words, server.read(int(words[-1]) + 2).decode().strip() if words[0] in ("OK", "RESERVED") else ""


def stat(command: str, key: str) -> int:
    return int(dict(line.split(": ") for line in ask(command)[1].splitlines()[1:])[key])


def handle(op: str, queue: str = "", id: str = "", priority: int = 0, **_: Any) -> dict[str, Any]:
    if op == "declare":
        queues.add(queue)
    if not queue:
        return HELLO if op == "hello" else {}  # Names are fresh in each case, so reset has nothing to do.
    if queue not in queues:
        return {"error": "not_found"}
    ask(f"use {queue}")
    if op == "publish":
        if not 0 <= priority < 2**32:
            return {"error": "invalid"}
        ask(f"put {priority} 0 3600 {len(id.encode())}\r\n{id}")
    elif op == "get":
        ask(f"watch {queue}")
        words, body = ask("reserve-with-timeout 0")
        ask(f"ignore {queue}")
        if words[0] != "RESERVED":
            return {"got": None}
        held[queue, body] = words[1]
        return {"got": {"id": body, "redelivered": stat(f"stats-job {words[1]}", "reserves") > 1}}
    elif op == "count":
        return {"count": stat(f"stats-tube {queue}", "current-jobs-ready")}
    elif op in ("ack", "requeue"):
        job = held.pop((queue, id), None)
        if job is None:
            return {"error": "not_held"}
        ask(f"delete {job}" if op == "ack" else f"release {job} {stat(f'stats-job {job}', 'pri')} 0")
    return {}


ask("watch mqspec_nothing")  # A connection must watch some tube, and "default" may hold others' jobs.
ask("ignore default")
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"re": request["seq"], **handle(**request)}), flush=True)
