"""
The size and reading rate of a trace of NetPIPE, and the cost of reports and exports on 1,024
simulated ranks: ./dev bench reports [SECONDS | RECORDING]. The default is 300 simulated seconds;
the report's target is for 3600, which takes a minute and 0.8 GB to simulate.
"""
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import BUILD, MPITOP, launcher
from reports.readers import HAS_OTF2

NETPIPE = [*launcher(2), "NPmpich2", "-u", "65536", "-n", "5000", "-p", "0"]


def run(*words):
    return subprocess.run(words, capture_output=True, check=True, text=True).stdout


def seconds(*commands, repeats=7):
    """The least elapsed time of each command, over runs that take turns."""
    def once(words):
        start = time.perf_counter()
        run(*words)
        return time.perf_counter() - start

    return map(min, zip(*([once(words) for words in commands] for _ in range(repeats))))


def size_of(path):
    return sum(entry.stat().st_size for entry in [path, *path.rglob("*")] if entry.is_file())


def show(label, figure, target="", met=False):
    verdict = f"target {target}: {'met' if met else 'MISSED'}" if target else ""
    print(f"  {label:<36}{figure:>22}  {verdict}".rstrip())


def trace():
    path = Path("netpipe.mpitop")
    run(MPITOP, "record", "--trace", "-o", path, "--", *NETPIPE)
    reader = BUILD / "tests" / "read-trace"
    calls = int(run(reader, path).split()[0])
    report = json.loads(run(MPITOP, "report", path, "-f", "json", "-t", "all/type/count"))
    counted = sum(report["tables"][0]["values"][0])
    print(f"A trace of NetPIPE: {counted:,} calls in {report['elapsed']:.1f} s")
    show("calls without their own times", f"{counted - calls:,}", "0", calls == counted)
    each = size_of(path) / calls
    show("size", f"{each:.2f} bytes a call", "4", each <= 4)
    if not HAS_OTF2:
        print("  OTF2 is not installed, so there is no reading rate to compare with")
        return
    run(MPITOP, "export", path, "--format", "otf2", "-o", "netpipe")
    ours, theirs = seconds([reader, path], ["otf2-print", "--silent", "netpipe/traces.otf2"])
    show("the same calls as OTF2", f"{size_of(Path('netpipe')) / calls:.1f} bytes a call")
    show("reading", f"{calls / ours / 1e6:.1f} M calls/s")
    show("otf2-print --silent", f"{calls / theirs / 1e6:.1f} M calls/s")
    show("reading, against otf2-print", f"{theirs / ours:.1f} times", "3", theirs >= 3 * ours)


def export(path, name):
    start = time.perf_counter()
    process = subprocess.Popen([MPITOP, "export", path, "-f", name, "-o", name],
                               stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        # The peak that wait4() gives would include this interpreter's, from before the exec.
        status = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2]
        peak = int(status.split()[0]) if status else peak
        time.sleep(0.005)
    assert process.returncode == 0, name
    show(f"export to {name}, {size_of(Path(name)) / 1e6:,.1f} MB",
         f"{time.perf_counter() - start:.2f} s, {peak * 1024e-6:.0f} MB peak")
    (shutil.rmtree if name == "otf2" else os.remove)(name)


def reports(source):
    path = source if isinstance(source, Path) else Path("simulated.mpitop")
    if path is not source:
        run(BUILD / "tests" / "simulate-job", path, "1024", source)
    report = json.loads(run(MPITOP, "report", path, "-f", "json", "-t", "all/all/count"))
    print(f"{report['ranks']:,} {'simulated ' * report['simulated']}ranks over "
          f"{report['elapsed']:,.0f} s, {size_of(path) / 1e6:.0f} MB")
    page, tables = seconds([MPITOP, "report", path], [MPITOP, "report", path, "-f", "tsv"])
    show("the default report", f"{page:.2f} s", "1 s for an hour", page < 1)
    show("the six classic tables", f"{tables:.2f} s")
    for name in ["html", "perfetto"] + ["otf2"] * HAS_OTF2:
        export(path, name)


def main(source="300"):
    source = source if source.isdigit() else Path(source).resolve()
    with tempfile.TemporaryDirectory(prefix="mpitop-bench-") as folder:
        os.chdir(folder)
        os.environ["XDG_STATE_HOME"] = folder
        trace()
        reports(source)


if __name__ == "__main__":
    main(*sys.argv[1:])
