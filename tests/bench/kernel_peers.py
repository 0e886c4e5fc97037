"""Times (x - y)^p in PyTorch or NumPy, on one thread, for bench_kernels.py.

Usage: kernel_peers.py torch|numpy TYPE:COUNT:POWER...
Prints the library's version, then the elements a second of each case.
"""
import functools
import importlib
import sys
import time

name = sys.argv[1]
library = importlib.import_module(name)
if name == "torch":
    library.set_num_threads(1)


@functools.lru_cache(maxsize=1)
def arrays(kind, count):
    """x, y and out, with values from 0 to 1."""
    dtype = {"f16": library.float16, "f32": library.float32}[kind]
    if name == "torch":
        return [library.rand(4096).to(dtype).repeat(count // 4096) for _ in range(3)]
    return [library.tile(library.random.rand(4096).astype(dtype), count // 4096) for _ in range(3)]


def rate(kind, count, power):
    """The peer at its best: in place, so that it allocates nothing, and in its best round."""
    x, y, out = arrays(kind, count)
    repeats, best, deadline = 1 + 200_000 // count, 0, time.perf_counter() + 0.25
    while (start := time.perf_counter()) < deadline:
        for _ in range(repeats):
            library.subtract(x, y, out=out)
            out **= power
        best = max(best, count * repeats / (time.perf_counter() - start))
    return best


print(library.__version__)
for case in sys.argv[2:]:
    kind, count, power = case.split(":")
    print(rate(kind, int(count), int(power)))
