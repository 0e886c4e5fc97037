"""Runs each libFuzzer target from its seeds, under a memory cap. `./dev fuzz` builds and calls it.

With no arguments it makes a fixed number of seeded runs, as in CI. Otherwise:
run_fuzzers.py SECONDS [TARGET]...
"""
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import BUILD, SOURCE

RUNS = {"recording": 3000, "wire": 3000, "spec": 30000, "theme": 3000, "statistics": 10000}
TEXT_SEEDS = {
    "spec": ["node:thread/Time Bin/sum(duration)", "size=1K-4MiB,7", "type=MPI_*,Running",
             "length=1us-2m", "region=Send", "site=a.c:3", "1:02:03.5"],
    "statistics": ["Time Bin/node/sum(duration)\t0\t1\r\n0.5\t0.25\t1\r\n1.0\t0\t\r\n"
                   "\fnode/type/count\tMPI_Send\n0\t7\n",
                   'A title\n\n"node/type/sum(duration)";MPI_Recv\n0;1,5\n'],
}


def write_seeds(folder):
    for target in RUNS:
        (folder / target).mkdir()
    subprocess.run([BUILD / "tests" / "write-seeds", folder / "recording" / "job",
                    folder / "wire" / "job"], check=True)
    shutil.copytree(SOURCE / "themes", folder / "theme", dirs_exist_ok=True)
    for target, texts in TEXT_SEEDS.items():
        for number, text in enumerate(texts):
            (folder / target / str(number)).write_text(text)


def fuzz(target, folder, seconds):
    length = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", f"-runs={RUNS[target]}"]
    run = subprocess.run([BUILD / "tests" / f"fuzz_{target}", *length, "-rss_limit_mb=1024",
                          "-malloc_limit_mb=300", "-timeout=20", f"-artifact_prefix={BUILD}/",
                          folder / target], stderr=subprocess.PIPE, text=True, errors="replace",
                         env={"UBSAN_OPTIONS": "print_stacktrace=1", "PATH": "/usr/bin:/bin"})
    lines = [line for line in run.stderr.splitlines() if not line.startswith(("#", "INFO"))]
    print(f"{target}: " + "\n".join(lines if run.returncode else lines[-1:]), flush=True)
    return run.returncode == 0


def main(seconds=None, *targets):
    with tempfile.TemporaryDirectory(prefix="mpitop-fuzz-") as name, ThreadPoolExecutor(2) as pool:
        write_seeds(Path(name))
        passed = list(pool.map(lambda target: fuzz(target, Path(name), seconds), targets or RUNS))
    print(f"fuzz: {sum(passed)} passed, {passed.count(False)} failed")
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
