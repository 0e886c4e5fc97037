"""
What the collector costs under a simulated job that reports in real time, over TCP with CURVE on
loopback: ./dev bench scale [RANKS [SECONDS]]. The ranks share the machine with the collector.
"""
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import BUILD, MPITOP, wait_for
from jobs import records

RANKS_A_NODE = 64


def cpu_seconds(pid):
    return sum(int((task / "schedstat").read_text().split()[0])
               for task in Path(f"/proc/{pid}/task").iterdir()) / 1e9


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024e-6


def report(path, *words):
    return json.loads(subprocess.run([MPITOP, "report", path, "--format", "json", *words],
                                     capture_output=True, check=True).stdout)


def watch(path, ranks, seconds):
    """Measures the collector from when all ranks have reported until shortly before they end."""
    collector = wait_for(lambda: records(path), "the recording")["collector"]
    size = path.stat().st_size
    wait_for(lambda: path.stat().st_size > size + 20 * ranks, "the ranks to connect", 120)
    connecting, start, size = cpu_seconds(collector), time.monotonic(), path.stat().st_size
    time.sleep(seconds - 4)
    elapsed = time.monotonic() - start
    return dict(connecting=connecting, cores=(cpu_seconds(collector) - connecting) / elapsed,
                memory=peak_megabytes(collector), rate=(path.stat().st_size - size) / elapsed)


def main(ranks=4096, seconds=20):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "load.mpitop"
        job = subprocess.Popen(
            [MPITOP, "record", "-o", path, "--interface", "127.0.0.1", "--",
             BUILD / "tests" / "simulate-ranks", str(ranks), str(RANKS_A_NODE), str(seconds)],
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            env=dict(os.environ, XDG_STATE_HOME=folder))
        try:
            cost = watch(path, ranks, seconds)
            sent = json.loads(job.communicate(timeout=120)[0])
        finally:
            job.terminate()
        run = report(path, "--table", "node/type/count")
        table = run["tables"][0]
        calls = sum(count for row in table["values"] for name, count in zip(table["columns"], row)
                    if name.startswith("MPI_"))
        found = records(path)

    print(f"{run['ranks']} simulated ranks on {run['nodes']} nodes for {seconds} s, "
          f"a sample every {found['interval'] / 1e6:.0f} ms")
    print(f"  connecting  {sent['connecting']:.1f} s, of which {cost['connecting']:.1f} s of the "
          f"collector's cpu ({cost['connecting'] / ranks * 1e3:.2f} ms a rank)")
    print(f"  collector   {cost['cores']:.3f} cores ({cost['cores'] / ranks * 1e6:.0f} us a second "
          f"a rank), {cost['memory']:.0f} MB ({cost['memory'] / ranks * 1e3:.0f} kB a rank)")
    print(f"  recording   {cost['rate'] / ranks:.0f} bytes a second a rank")
    print(f"  calls       {calls} recorded of {sent['calls']} sent; "
          f"{sum(note['gap'] for note in found['notes'])} gaps")
    return 0 if calls == sent["calls"] and run["complete"] else "calls were lost"


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
