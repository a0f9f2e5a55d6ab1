"""Servers on loopback, each for as long as a `with` block lasts."""
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


@contextmanager
def serving(port: int, *command: object, **options: object) -> Iterator[int]:
    with tempfile.TemporaryFile() as log, subprocess.Popen([str(word) for word in command], stdout=log, stderr=log,
                                                           **options) as server:  # type: ignore[call-overload]
        try:
            while True:
                if server.poll() is not None:
                    log.seek(0)
                    raise RuntimeError(f"{command[0]} ended: {log.read().decode()}")
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield port
        finally:
            server.kill()


@contextmanager
def garagemq() -> Iterator[int]:
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        settings = Path("/etc/garagemq/config.yaml").read_text().replace("/var/lib/garagemq", folder)
        settings = settings.replace("port: 5672", f"port: {port}").replace("port: 15672", f"port: {free_port()}")
        settings = settings.replace("nodelay: false", "nodelay: true")
        Path(folder, "config.yaml").write_text(settings)
        with serving(port, "garagemq", "--config", Path(folder, "config.yaml"), cwd=folder):
            yield port
