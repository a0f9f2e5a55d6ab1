#!/usr/bin/env python3
"""How soon libFuzzer and random cases report each planted fault: compare.py FUZZ_PLANTED [SECONDS [SEED...]]"""
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def seconds_to_report(command: list[str], variables: dict[str, str], limit: float) -> float:
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        try:
            done = subprocess.run(command, cwd=folder, env={**os.environ, "ASAN_OPTIONS": "symbolize=0", **variables},
                                  capture_output=True, timeout=limit)
        except subprocess.TimeoutExpired:
            return math.inf
    if b"violates " not in done.stderr:
        sys.exit(done.stderr.decode(errors="replace")[-3000:])
    return time.monotonic() - started


def main(program: str, limit: float, seeds: list[str]) -> None:
    times: dict[tuple[str, str], list[float]] = {}
    for line in subprocess.run([program], capture_output=True, text=True, check=True).stdout.splitlines():
        kind, fault = line.split()
        for seed in seeds:
            fuzzed = seconds_to_report([program, f"-seed={seed}", "-print_funcs=0"], {"MQSPEC_FAULT": fault}, limit)
            drawn = seconds_to_report([program], {"MQSPEC_FAULT": fault, "MQSPEC_RANDOM_CASES": seed}, limit)
            print(f"{fault}, seed {seed}: libFuzzer {fuzzed:.1f} s, random cases {drawn:.1f} s", flush=True)
            times.setdefault((kind, "libFuzzer"), []).append(fuzzed)
            times.setdefault((kind, "random cases"), []).append(drawn)
    for (kind, method), seconds in times.items():
        found = [each for each in seconds if each < math.inf]
        print(f"{kind} faults, {method}: found in {len(found)} of {len(seconds)} runs; "
              f"median {statistics.median(seconds):.2f} s, slowest find {max(found, default=math.inf):.1f} s")


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).resolve()), float(sys.argv[2]) if sys.argv[2:] else 60, sys.argv[3:] or ["1"])
