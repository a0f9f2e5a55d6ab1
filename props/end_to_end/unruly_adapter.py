"""A small queue that misbehaves as its argument says, when it is asked for a message that is there."""
import json
import sys
import time

habit, queues = sys.argv[1], {}
for line in sys.stdin:
    request, reply = json.loads(line), {}
    op, queue = request["op"], queues.get(request.get("queue"))
    if op == "hello":
        reply = {"name": "<unruly> \x1b", "ops": ["declare", "publish", "get"], "concurrent": True}
    elif op == "declare":
        queues.setdefault(request["queue"], [])
    elif "queue" in request and queue is None:
        reply = {"error": "not_found"}
    elif op == "publish":
        queue.append(request["id"])
    elif op == "get":
        reply = {"got": queue.pop(-1 if habit == "stack" else 0) if queue else None}
    if reply.get("got"):
        if habit == "crash":
            sys.exit("it went wrong")
        while habit in ("hang", "flood"):
            time.sleep(60) if habit == "hang" else print("flood " * 100)
        reply = {"nonsense": {"got": [1]}, "broken": {"error": "adapter", "detail": "no disk"}}.get(habit, reply)
    if habit == "logs":
        print('starting\n{"re": 0}\n{"level": 3', end="")
    print(json.dumps({"re": request["seq"], **reply}), flush=habit != "no-flush")
