"""What the agent costs a job: per call, at start and end, on its threads, on real programs."""
import argparse
import json
import math
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from applications import HPCC, XDLU, prepare_hpcc, prepare_xdlu
from harness import BUILD, MPITOP, launcher, tool

HERE = Path(__file__).resolve().parent
TIMER = BUILD / "tests" / "time-calls"
RECORDING = "bench.mpitop"
PATTERNS = {
    "send": "MPI_Send to MPI_PROC_NULL",
    "iprobe": "MPI_Iprobe that finds nothing",
    "testany": "MPI_Testany that finds nothing",
    "exchange": "Irecv, Isend, Waitall to self",
    "requests": "the same, 10,000 at once",
    "sites": "MPI_Send from 1,000 sites",
    "allreduce": "MPI_Allreduce of one rank",
    "rank": "MPI_Comm_rank",
}
OTHERS = {
    "threads": "MPI_Send from two threads",
    "fortran": "MPI_Send from Fortran",
    "mpi4py": "MPI_Send from mpi4py",
}
# What a peer must define to see a pattern, where that is not MPI_Send.
FUNCTIONS = {"iprobe": "MPI_Iprobe", "testany": "MPI_Testany", "exchange": "MPI_Waitall",
             "requests": "MPI_Waitall", "allreduce": "MPI_Allreduce", "rank": "MPI_Comm_rank"}


def run(*words):
    return subprocess.run([str(word) for word in words], check=True, text=True, timeout=120,
                          capture_output=True).stdout


def figures(*words):
    lines = re.findall(r"^([a-z0-9]+) +([0-9.]+)$", run(*words), re.M)
    return {name: float(value) for name, value in lines}


def bare(ranks=1, mpi="mpich"):
    return launcher(ranks, mpi)


def watched(ranks=1, mpi="mpich", flags=()):
    Path(RECORDING).unlink(missing_ok=True)
    return [MPITOP, "record", "-o", RECORDING, *flags, "--", *launcher(ranks, mpi)]


def preloaded(library):
    def start():
        return [*bare(), "env", f"LD_PRELOAD={library}"]
    start.defines = run("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
    return start


def beside(own, added, start, pattern):
    """A peer's cost and our share of it. Only its symbols can say that it has no wrapper."""
    function = FUNCTIONS.get(pattern, "MPI_Send")
    if function not in getattr(start, "defines", [function]):
        return f"{'not wrapped':>17}"
    return f"{added:10.1f} ({own / added if added > 0 else math.inf:4.2f})"


def compare(tools, jobs, rounds):
    """Prints the nanoseconds that each tool adds, from its least time in alternating runs."""
    least = {}
    for _ in range(rounds):
        for job in jobs:
            for name, start in {"bare": bare, **tools}.items():
                for pattern, value in figures(*start(), *job).items():
                    least[name, pattern] = min(value, least.get((name, pattern), value))
    print(f"{'ns added, and mpitop / each':32}{'bare':>8}", *(f"{name:>17}" for name in tools))
    for pattern, title in (PATTERNS | OTHERS).items():
        if ("bare", pattern) in least:
            own, *others = (least[name, pattern] - least["bare", pattern] for name in tools)
            cells = [beside(own, added, start, pattern)
                     for added, start in zip(others, list(tools.values())[1:])]
            print(f"{title:32}{least['bare', pattern]:8.1f} {own:17.1f}", *cells)


def per_call(options):
    run(tool("mpich", "mpicc"), "-O2", "-shared", "-fPIC", "-o", "clocks.so",
        HERE / "calls" / "two-clocks.c")
    tools = {"mpitop": watched, "two clocks": preloaded(Path("clocks.so").resolve())}
    tools |= {peer.stem: preloaded(peer) for peer in options.peer}
    compare(tools, [[TIMER, *PATTERNS]], options.rounds)


def languages(options):
    run(tool("mpich", "mpifort"), "-O2", "-o", "send", HERE / "calls" / "send.f90")
    jobs = [[TIMER, "threads"], ["./send"]]
    if options.python:
        jobs.append([options.python, HERE / "calls" / "send.py"])
    else:
        print("Left out: mpi4py, which needs --python")
    tools = {"mpitop": watched} | {peer.stem: preloaded(peer) for peer in options.peer}
    compare(tools, jobs, options.rounds)


def trace(options):
    tools = {"mpitop --trace": lambda: watched(flags=["--trace"])}
    if shutil.which("eztrace"):
        tools["EZTrace"] = lambda: [*bare(), "eztrace", "-t", "mpich",
                                    "-o", tempfile.mkdtemp(dir=".")]
    else:
        print("Left out: EZTrace, which is not installed")
    compare(tools, [[TIMER, "send", "iprobe", "exchange"]], options.rounds)
    paced = figures(*watched(flags=["--trace"]), TIMER, "pace", 3)
    dump = run(BUILD / "tests" / "dump-recording", "--samples", RECORDING)
    traced = [sample["traced"] for sample in json.loads(dump)["samples"]]
    print(f"Traced at {paced['rate'] / 1e6:.2f} million calls/s: {traced.count(False)} of "
          f"{len(traced)} samples incomplete; agent's threads {paced['others']:.1%} of a core")


def timed(*words):
    start = time.perf_counter()
    return figures(*words).get("lifetime", 0) / 1e6, 1e3 * (time.perf_counter() - start)


def fixed(options):
    pairs = [(timed(*bare(), TIMER), timed(*watched(), TIMER)) for _ in range(options.rounds)]
    for column, title in enumerate(["MPI_Init to the end of MPI_Finalize", "the whole command"]):
        before, after = (statistics.median(pair[side][column] for pair in pairs) for side in (0, 1))
        print(f"Added to {title}: {after - before:.1f} ms (to {before:.0f} ms)")
    print(f"Agent's threads: {figures(*watched(), TIMER, 'pace', 3)['others']:.2%} of a core")


def programs(options):
    prepare_xdlu(Path(), size=10)
    prepare_hpcc(Path(), size=1000)
    for name, mpi, job in ("xdlu", "mpich", XDLU["mpich"]), ("hpcc", "openmpi", HPCC):
        slowdowns = []
        for turn in range(options.rounds):
            order = (bare, watched) if turn % 2 else (watched, bare)
            took = {start: timed(*start(2, mpi), job)[1] for start in order}
            slowdowns.append(took[watched] / took[bare] - 1)
        print(f"{name}, {took[bare] / 1e3:.1f} s on 2 ranks: median slowdown "
              f"{statistics.median(slowdowns):+.1%}, from {min(slowdowns):+.1%} to "
              f"{max(slowdowns):+.1%} in {len(slowdowns)} pairs")


def main():
    parts = {part.__name__: part for part in (per_call, languages, trace, fixed, programs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=parts,
                        help="by default all but `programs`, which takes minutes")
    parser.add_argument("--peer", action="append", default=[], type=lambda p: Path(p).resolve(),
                        help="a profiler's library for MPICH, to preload")
    parser.add_argument("--python", help="a Python whose mpi4py uses MPICH")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if not options.peer:
        print("Left out: the comparison with mpitrace and other peers, which needs --peer")
    with tempfile.TemporaryDirectory(prefix="mpitop-bench-") as folder:
        os.chdir(folder)
        for name in options.part or list(parts)[:-1]:
            parts[name](options)
            print(flush=True)


if __name__ == "__main__":
    main()
