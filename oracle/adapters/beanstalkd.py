#!/usr/bin/env python3
"""An mqspec adapter for beanstalkd.

    mqspec test --profile beanstalkd -- python3 beanstalkd.py HOST PORT
"""
import json
import socket
import sys
from typing import Any

Json = dict[str, Any]
HELLO = {"name": "beanstalkd", "ops": ["declare", "publish", "get", "ack", "requeue", "count"], "fields": ["priority"],
         "synchronous": True, "limits": {"name_bytes": 200, "ascii_names": True, "id_bytes": 4096}}


class Beanstalkd:
    def __init__(self) -> None:
        self.server = socket.create_connection((sys.argv[1], int(sys.argv[2]))).makefile("rwb")
        self.jobs: dict[str, set[str]] = {}  # Tubes need no declaring, so the adapter keeps the list.
        self.held: dict[tuple[str, str], str] = {}  # Queue and id -> job number.
        self.ask("watch mqspec_nothing", "WATCHING")  # A connection must watch some tube, and "default" may hold others' jobs.
        self.ask("ignore default", "WATCHING")

    def ask(self, command: str, *expected: str) -> tuple[list[str], str]:
        """Gives the words of the answer, and its body if it has one."""
        self.server.write(command.encode() + b"\r\n")
        self.server.flush()
        words = self.server.readline().decode().split()
        if not words or words[0] not in expected:
            raise RuntimeError(f"{command.split()[0]} was answered with {words}")
        return words, self.server.read(int(words[-1]) + 2)[:-2].decode() if words[0] in ("OK", "RESERVED") else ""

    def stat(self, command: str, key: str) -> int:
        return int(dict(line.split(": ") for line in self.ask(command, "OK")[1].splitlines()[1:])[key])

    def reset(self) -> None:
        """A tube goes with its last job."""
        for job in set[str]().union(*self.jobs.values()):
            self.ask(f"delete {job}", "DELETED", "NOT_FOUND")
        self.ask("use default", "USING")
        self.jobs.clear()
        self.held.clear()

    def handle(self, op: str, queue: str = "", id: str = "", priority: int = 0, **_: Any) -> Json:
        if op == "declare":
            self.jobs.setdefault(queue, set())
        if queue not in self.jobs:
            return {"error": "not_found"}
        self.ask(f"use {queue}", "USING")
        if op == "publish":
            if not 0 <= priority < 2**32:
                return {"error": "invalid"}
            self.jobs[queue].add(self.ask(f"put {priority} 0 3600 {len(id.encode())}\r\n{id}", "INSERTED")[0][1])
        elif op == "get":
            self.ask(f"watch {queue}", "WATCHING")
            words, body = self.ask("reserve-with-timeout 0", "RESERVED", "TIMED_OUT")
            self.ask(f"ignore {queue}", "WATCHING")
            if words[0] != "RESERVED":
                return {"got": None}
            self.held[queue, body] = words[1]
            return {"got": {"id": body, "redelivered": self.stat(f"stats-job {words[1]}", "reserves") > 1}}
        elif op == "count":
            return {"count": self.stat(f"stats-tube {queue}", "current-jobs-ready")}
        elif op in ("ack", "requeue"):
            job = self.held.pop((queue, id), None)
            if job is None:
                return {"error": "not_held"}
            command = f"delete {job}" if op == "ack" else f"release {job} {self.stat(f'stats-job {job}', 'pri')} 0"
            if self.ask(command, "DELETED", "RELEASED", "NOT_FOUND")[0] == ["NOT_FOUND"]:
                return {"error": "not_held"}
        return {}


def main() -> None:
    beanstalkd = None
    for line in sys.stdin:
        request = json.loads(line)
        reply: Json = {}
        try:
            beanstalkd = beanstalkd or Beanstalkd()
            if request["op"] == "reset":
                beanstalkd.reset()
            else:
                reply = HELLO if request["op"] == "hello" else beanstalkd.handle(**request)
        except Exception as error:
            beanstalkd, reply = None, {"error": "adapter", "detail": repr(error)}
        print(json.dumps({"re": request["seq"], **reply}), flush=True)


if __name__ == "__main__":
    main()
