"""Python's generators as a peer: corobench run --peer 'python=python3 peer.py' --workload switch"""

import platform
import sys
from time import perf_counter_ns as now

if sys.argv[1] == "describe":
    print("language Python")
    print("design stackless")
    print("workloads switch")
    print("version", platform.python_version())
    sys.exit()

parameters = {name: int(value) for name, value in (pair.split("=") for pair in sys.argv[2:])}


def add_one():
    x = yield
    while True:
        x = yield x + 1


resume = add_one().send
resume(None)
end = now() + parameters["total_ms"] * 1_000_000
while True:
    iterations = checksum = count = 0
    start = now()
    while iterations == 0 or now() - start < parameters["sample_ms"] * 1_000_000:
        for x in range(parameters["batch"]):
            checksum += resume(x)
            count += 1
        iterations += 1
    print("sample", iterations, checksum, count, now() - start)
    if now() >= end:
        break
