"""Times the diagnosis of a simulated job. Arguments: RANKS and SECONDS, 4096 and 120 by default."""
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import BUILD

ROWS = {
    "efficiency": ("efficiency of the run", "ms", None),
    "curve": ("efficiency over 100 bins", "ms", None),
    "findings": ("all findings, for the run", "ms", 100),
    "range": ("all findings, for a range", "ms", 100),
    "hang": ("a stall of 4,096 ranks", "ms", 100),
    "frame": ("waits in a frame of 4,096 ranks", "ms", None),
    "call": ("waits in a trace, for each call", "ns", None),
}


def main(ranks="4096", seconds="120"):
    with tempfile.TemporaryDirectory(prefix="mpitop-bench-") as folder:
        path = Path(folder) / "simulated.mpitop"
        subprocess.run([BUILD / "tests" / "simulate-job", path, ranks, seconds], check=True,
                       stdout=subprocess.DEVNULL)
        output = subprocess.check_output([BUILD / "tests" / "time-diagnosis", path], text=True)
    print(f"Diagnosis of {ranks} simulated ranks over {seconds} s, in cpu time")
    for name, figure in (line.split() for line in output.splitlines()):
        label, unit, target = ROWS[name]
        verdict = "" if not target else \
            f"  target {target} {unit}: {'met' if float(figure) < target else 'MISSED'}"
        print(f"  {label:<34}{figure:>7} {unit}{verdict}")


if __name__ == "__main__":
    main(*sys.argv[1:])
