"""
What the collector costs under a simulated job that reports in real time, over TCP with CURVE on
loopback. The ranks share the machine with the collector.
"""
import argparse
import contextlib
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench_viewer import Viewer
from harness import BUILD, MPITOP, wait_for
from jobs import records

RANKS_A_NODE = 64
KEYS = "2345671>>"


def cpu_seconds(pid):
    return sum(int((task / "schedstat").read_text().split()[0])
               for task in Path(f"/proc/{pid}/task").iterdir()) / 1e9


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024e-6


def report(path, *words):
    return json.loads(subprocess.run([MPITOP, "report", path, "--format", "json", *words],
                                     capture_output=True, check=True).stdout)


def browse(path, *words):
    """Changes screens and sorts in a real viewer. Returns the seconds that each key took."""
    viewer = Viewer(path.parent, *words)
    viewer.until(b"Help")
    times = []
    for key in KEYS:
        viewer.idle(0.3)
        times.append(viewer.press(key))
    viewer.process.kill()  # quitting would ask what is to become of the job
    viewer.process.wait()
    os.close(viewer.master)
    return times


def watch(job, path, seconds):
    """The collector's costs until the first ranks report, and from then to the end."""
    collector = wait_for(lambda: records(path), "the recording")["collector"]
    size = path.stat().st_size
    connecting = cpu = memory = start = 0
    browsing = None
    pool = ThreadPoolExecutor()
    while job.poll() is None:
        if path.stat().st_size == size:
            connecting, start = cpu, time.monotonic()
        elif not browsing and time.monotonic() > start + max(seconds - 9, seconds / 3):
            browsing = pool.submit(browse, path, "attach", path)
        with contextlib.suppress(OSError, TypeError):  # it may end at any moment
            cpu, memory = max(cpu, cpu_seconds(collector)), peak_megabytes(collector)
        time.sleep(0.05)
    return dict(connecting=connecting, cores=(cpu - connecting) / seconds, memory=memory,
                rate=path.stat().st_size / seconds, keys=browsing.result())


def measure(ranks, seconds, relayed):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "load.mpitop"
        job = subprocess.Popen(
            [MPITOP, "record", "-o", path, "--interface", "127.0.0.1", "--",
             BUILD / "tests" / "simulate-ranks", str(ranks), str(RANKS_A_NODE), str(seconds)],
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            env=dict(os.environ, XDG_STATE_HOME=folder,
                     MPITOP_RELAY_ABOVE="0" if relayed else str(ranks)))
        try:
            cost = watch(job, path, seconds)
            sent = json.loads(job.communicate(timeout=120)[0])
        finally:
            job.terminate()
        run = report(path, "--table", "node/type/count")
        table = run["tables"][0]
        calls = sum(count for row in table["values"] for name, count in zip(table["columns"], row)
                    if name.startswith("MPI_"))
        found = records(path)
        replayed = browse(path, "replay", path, "--at", "end")

    print(f"{run['ranks']} simulated ranks on {run['nodes']} nodes for {seconds} s, "
          f"a sample every {found['interval'] / 1e6:.0f} ms, "
          f"{'a relay for each node' if relayed else 'a connection for each rank'}")
    print(f"  connecting  {sent['connecting']:.1f} s, of which {cost['connecting']:.1f} s of the "
          f"collector's cpu ({cost['connecting'] / ranks * 1e3:.2f} ms a rank)")
    print(f"  collector   {cost['cores']:.3f} cores ({cost['cores'] / ranks * 1e6:.0f} us a second "
          f"a rank), {cost['memory']:.0f} MB ({cost['memory'] / ranks * 1e3:.0f} kB a rank)")
    print(f"  recording   {cost['rate'] / ranks:.0f} bytes a second a rank")
    for label, keys in ("live", cost["keys"]), ("replayed", replayed):
        print(f"  viewer      {label}, a key takes {statistics.median(keys) * 1e3:.0f} ms at the "
              f"median and {max(keys) * 1e3:.0f} ms at most ({KEYS[keys.index(max(keys))]})")
    print(f"  calls       {calls} recorded of {sent['calls']} sent; "
          f"{sum(note['gap'] for note in found['notes'])} gaps; "
          f"the last came {sent['lag']:.1f} s late")
    if calls != sent["calls"] or not run["complete"]:
        sys.exit("calls were lost")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ranks", type=int, nargs="?", default=4096)
    parser.add_argument("seconds", type=int, nargs="?", default=15)
    parser.add_argument("--only", choices=["direct", "relayed"])
    options = parser.parse_args()
    for way in [options.only] if options.only else ["direct", "relayed"]:
        measure(options.ranks, options.seconds, way == "relayed")


if __name__ == "__main__":
    main()
