#!/usr/bin/env python3
"""Records a partitioned queue on a real cluster: cluster.py FOLDER [STEPS [SEED]]

The queue is a consistent-hash exchange over a classic queue on each of three RabbitMQ nodes, and an outage stops a node.
It writes shown.jsonl, and hidden.jsonl without the partitions of the deliveries, for `mqspec check --profile cluster.toml`.
"""
import json
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pika  # type: ignore[import]
from servers import LIVE

Json = dict[str, Any]
NODES = range(3)
MAX_PRIORITY = 3


def control(action: str, node: int) -> str:
    return subprocess.run([LIVE / "rabbitmq", action, f"node{node}"], check=True, stdout=subprocess.PIPE, text=True).stdout


class PartitionedQueue:
    """It answers nothing by itself: a partition that is out is asked too, through a node that is up."""

    def __init__(self, dice: random.Random) -> None:
        self.dice = dice
        with ThreadPoolExecutor() as pool:
            self.channels = dict(zip(NODES, pool.map(self.start, NODES)))
        self.channels[0].exchange_declare("keys", "x-consistent-hash", durable=True)
        for node, channel in self.channels.items():
            channel.queue_declare(f"p{node}", durable=True,
                                  arguments={"x-max-priority": MAX_PRIORITY, "x-queue-leader-locator": "client-local"})
            channel.queue_bind(f"p{node}", "keys", "1")
        time.sleep(2)  # Bindings reach the other nodes' hash rings a little later.
        self.held: dict[str, tuple[int, int]] = {}  # Id -> node and delivery tag.

    @staticmethod
    def start(node: int) -> Any:
        port = int(control("start", node))
        channel = pika.BlockingConnection(pika.ConnectionParameters("127.0.0.1", port, heartbeat=0)).channel()
        channel.confirm_delivery()
        return channel

    def ask(self, node: int, method: str, *arguments: object) -> Any:
        """Gives None if the broker says that the node's queue is unavailable."""
        channel = self.channels.get(node) or next(iter(self.channels.values())).connection.channel()
        try:
            return getattr(channel, method)(f"p{node}", *arguments)
        except pika.exceptions.ChannelClosedByBroker:
            return None

    def publish(self, id: str, key: str, priority: int) -> Json:
        try:
            through = self.dice.choice(list(self.channels.values()))
            through.basic_publish("keys", key, id, pika.BasicProperties(delivery_mode=2, priority=priority))
        except pika.exceptions.NackError:
            return {"error": "refused"}
        return {}

    def get(self) -> Json:
        for node in self.dice.sample(NODES, len(NODES)):
            answer = self.ask(node, "basic_get")
            if answer and answer[0]:
                method, properties, body = answer
                self.held[body.decode()] = node, method.delivery_tag
                return {"got": {"id": body.decode(), "priority": properties.priority, "partition": node}}
        return {"got": None}

    def ack(self, id: str) -> Json:
        node, tag = self.held.pop(id)
        self.channels[node].basic_ack(tag)
        return {}

    def requeue(self, id: str) -> Json:
        node, tag = self.held.pop(id)
        self.channels[node].basic_reject(tag)
        return {}

    def count(self) -> Json:
        time.sleep(0.05)  # A queue answers a count ahead of the requeues that it has yet to carry out.
        answers = [self.ask(node, "queue_declare", True) for node in NODES]
        return {"count": sum(answer.method.message_count for answer in answers if answer)}

    def fail(self, partition: int) -> Json:
        self.count()  # A settle has no reply, so this lets those that are under way arrive.
        del self.channels[partition]
        control("halt", partition)
        self.held = {id: place for id, place in self.held.items() if place[0] != partition}
        return {}

    def recover(self, partition: int) -> Json:
        self.channels[partition] = self.start(partition)
        time.sleep(1)
        return {}


def next_command(queue: PartitionedQueue, step: int, dice: random.Random) -> tuple[str, Json]:
    """One node is out for a third of the time, and the backlog rises and falls."""
    down = [node for node in NODES if node not in queue.channels]
    if step % 900 == 0 and down:
        return "recover", {"partition": down[0]}
    if step % 900 == 600:
        return "fail", {"partition": dice.choice(NODES)}
    if dice.random() < len(queue.held) / 20:
        return dice.choice(["ack", "ack", "ack", "requeue"]), {"id": dice.choice(list(queue.held))}
    if dice.random() < 0.05:
        return "count", {}
    if dice.random() < (0.65 if step % 500 < 200 else 0.25):
        return "publish", {"id": f"m{step}", "key": f"k{dice.randrange(12)}", "priority": dice.randrange(MAX_PRIORITY + 3)}
    return "get", {}


def record(steps: int, dice: random.Random) -> list[Json]:
    queue = PartitionedQueue(dice)
    trace: list[Json] = [{"mqspec": 1, "source": "RabbitMQ 4.2, three nodes"},
                         {"op": "declare", "queue": "q", "partitions": len(NODES), "max_priority": MAX_PRIORITY}]
    for step in range(1, steps):
        op, fields = next_command(queue, step, dice)
        trace.append({"op": op, "queue": "q", **fields, **getattr(queue, op)(**fields)})
    return trace


def main(folder: Path, steps: int = 20_000, seed: int = 1) -> None:
    try:
        trace = record(steps, random.Random(seed))
    finally:
        for node in reversed(NODES):
            control("stop", node)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "shown.jsonl").write_text("".join(json.dumps(step) + "\n" for step in trace))
    for step in trace:
        (step.get("got") or {}).pop("partition", None)
    (folder / "hidden.jsonl").write_text("".join(json.dumps(step) + "\n" for step in trace))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
