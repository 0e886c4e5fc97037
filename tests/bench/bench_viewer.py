"""Times the viewer from outside, through a pseudo-terminal of 160x48 in true colour.

Arguments: any of the parts `replay`, `watch` and `change`, then recordings for `replay`. By
default it does all three, and replays 1,024 simulated ranks over 30 s and over 300 s.
"""
import fcntl
import os
import re
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

from harness import BUILD, MPITOP, launcher, program

KEYS = {
    "change of screen": "2345671",
    "seek, overview": "[[[]0]]$",
    "sort": ">>>I>>>>>",
    "zoom, timeline": "2" + "+" * 14 + "-" * 14,
    "seek, timeline": "[[[]]$",
    "seek, nodes": "3[[]$",
    "seek, calls": "4[[]$\t\t",
    "seek and zoom, matrix": "5[[]$++m",
    "drill down": "1\r\r\r\r",
}


class Viewer:
    def __init__(self, folder, *words):
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 48, 160, 0, 0))
        env = dict(os.environ, TERM="xterm-256color", COLORTERM="truecolor", LC_ALL="C.UTF-8",
                   XDG_CONFIG_HOME=str(folder), XDG_STATE_HOME=str(folder))
        self.started = time.monotonic()
        self.process = subprocess.Popen([MPITOP, *map(str, words)], stdin=slave, stdout=slave,
                                        stderr=slave, env=env, cwd=folder, start_new_session=True)
        os.close(slave)

    def read(self, seconds):
        return os.read(self.master, 1 << 20) if select.select([self.master], [], [], seconds)[0] \
            else b""

    def until(self, text):
        """The time at which the text has arrived."""
        seen = b""
        while text not in seen:
            if not (more := self.read(30)):
                raise TimeoutError(f"{text} never came")
            seen = seen[-len(text):] + more
        return time.monotonic()

    def idle(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.read(left)

    def settle(self):
        """Until it has been quiet for so long that the findings are in."""
        while self.read(0.2) or self.proc("stat").rpartition(") ")[2][0] == "R":
            pass

    def press(self, key):
        """Seconds until the last byte of the answer."""
        start = time.monotonic()
        os.write(self.master, key.encode())
        seen, done = b"", start
        while not seen.endswith(b"\x1b[0m"):
            more = self.read(0.02)
            seen += more
            if more:
                done = time.monotonic()
            elif self.proc("stat").rpartition(") ")[2][0] == "S":
                break  # the key changed nothing on the screen
        return done - start

    def proc(self, name):
        return Path(f"/proc/{self.process.pid}/{name}").read_text()

    def cpu_share(self, seconds):
        before = int(self.proc("schedstat").split()[0])
        self.idle(seconds)
        return (int(self.proc("schedstat").split()[0]) - before) / 1e9 / seconds

    def quit(self):
        os.write(self.master, b"qs")
        try:
            while self.read(30):
                pass
        except OSError:  # how a pseudo-terminal tells that its other end was closed
            pass
        self.process.wait(30)
        os.close(self.master)


def show(label, value, unit, target=None):
    verdict = "" if target is None else \
        f"  target {target} {unit}: {'met' if value <= target else 'MISSED'}"
    print(f"  {label:<44}{value:>8.1f} {unit}{verdict}")


def interrupt(viewer):
    """Times a key that arrives just after a seek has made the viewer start on its findings."""
    for key in "\x7f" * 5:  # back from drilling down, to where j has a row to go to
        viewer.press(key)
    viewer.press("1")
    viewer.settle()
    viewer.idle(max(0, 0.165 - viewer.press("[")))
    return viewer.press("j")


def replay(folder, path):
    header = subprocess.check_output([MPITOP, "snapshot", path], text=True).splitlines()[0]
    print(f"Replay of {path.stat().st_size / 1e6:,.0f} MB:", " ".join(header.split()))
    firsts, times = [], {label: [] for label in KEYS}
    for _ in range(3):
        viewer = Viewer(folder, "replay", path, "--at", "end")
        firsts.append(viewer.until(b"Help") - viewer.started)
        for label, keys in KEYS.items():
            viewer.settle()
            times[label].append([viewer.press(key) for key in keys])
        times.setdefault("while findings are renewed", []).append([interrupt(viewer)])
        peak = int(re.search(r"VmHWM:\s*(\d+)", viewer.proc("status"))[1])
        viewer.quit()
    show("first screen", 1e3 * statistics.median(firsts), "ms", 300)
    for label, runs in times.items():
        show(f"slowest key: {label}", 1e3 * max(map(statistics.median, zip(*runs))), "ms", 50)
    show("peak memory", peak * 1024 / 1e6, "MB", 200)


def watch(folder):
    print("Watching 64 simulated ranks, sent to a real collector")
    viewer = Viewer(folder, "--interface", "lo", BUILD / "tests" / "simulate-ranks", 64, 16, 60)
    viewer.until(b"Efficiency")
    viewer.idle(2)
    for key, name in ("1", "overview"), ("2", "timeline"), ("4", "calls"):
        viewer.press(key)
        show(f"share of a core: {name}", 100 * viewer.cpu_share(5), "%", 2)
    viewer.press(" ")
    viewer.settle()
    show("share of a core: paused", 100 * viewer.cpu_share(1), "%", 0)
    viewer.quit()


def change(folder, count=20):
    print("From a change in a real job to the terminal")
    viewer = Viewer(folder, "--local", *launcher(1), program("changes"), "log", count)
    shown = [viewer.until(bytes([ord("A") + i]) * 8) for i in range(count)]
    viewer.until(b"ENDED")
    viewer.quit()
    made = [float(line.split()[1]) for line in (folder / "log").read_text().splitlines()]
    delays = [1e3 * (end - start) for start, end in zip(made, shown)]
    show(f"median of {count}", statistics.median(delays), "ms")
    show("slowest", max(delays), "ms", 250)


def main(words):
    parts = [word for word in words if word in ("replay", "watch", "change")]
    paths = [Path(word).resolve() for word in words if word not in parts]
    parts = parts or (["replay"] if paths else ["replay", "watch", "change"])
    with tempfile.TemporaryDirectory(prefix="mpitop-bench-") as name:
        folder = Path(name)
        for seconds in (30, 300) if "replay" in parts and not paths else ():
            paths.append(folder / f"simulated-{seconds}.mpitop")
            subprocess.run([BUILD / "tests" / "simulate-job", paths[-1], "1024", str(seconds)],
                           check=True)
        for path in paths:
            replay(folder, path)
        for part in watch, change:
            if part.__name__ in parts:
                part(folder)


if __name__ == "__main__":
    main(sys.argv[1:])
