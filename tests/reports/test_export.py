"""mpitop export on simulated jobs: what each format holds, and that it appears whole or not."""
# labels: asan
import os
import pty
import re
import resource
import shutil
import signal
import termios
import unittest

from harness import MPITOP, SANITIZER, Case, wait_for
from reports.readers import HAS_OTF2, read_json, read_otf2, read_protobuf

OUTPUTS = ["out.pftrace", "out.html"] + ["out.otf2"] * HAS_OTF2

# Says of a wide and a narrow frame: charts drawn, whether it overflows, and its background.
PROBE = """<body onload="
    const drawn = svg =>
        svg.clientWidth > 200 && svg.querySelector('rect').getBoundingClientRect().height;
    const look = ({contentDocument: page}) => [
        [...page.querySelectorAll('svg')].filter(drawn).length,
        page.documentElement.scrollWidth > page.documentElement.clientWidth,
        getComputedStyle(page.body).backgroundColor].join(' ');
    document.body.textContent = [...document.querySelectorAll('iframe')].map(look).join('; ')">
    <iframe src="out.html" width="1200"></iframe><iframe src="out.html" width="380"></iframe>"""


class Exports(Case):
    def setUp(self):
        super().setUp()
        self.path = self.simulate(4, 2)

    def entries(self):
        return sorted(entry.name for entry in self.folder.iterdir() if entry.suffix != ".mpitop")

    def test_perfetto_holds_what_an_untraced_recording_has_and_says_so(self):
        for name in ("out.pftrace", "out.json"):
            said = self.mpitop("export", self.path, "--format", "perfetto", "-o", name).stderr
            self.assertIn("without --trace", said)
        trace = read_protobuf(self.folder / "out.pftrace")
        self.assertEqual(trace.slices, read_json(self.folder / "out.json").slices)
        self.assertRegex(" ".join(trace.notes()), "simulated.*without --trace")
        starts = trace.named("MPI_Init")
        self.assertEqual([(init.process, init.end - init.begin) for init in starts],
                         [(f"rank {rank} on sim-000", 30_000_000) for rank in range(4)])
        self.assertEqual({call.path for call in trace.named("MPI_Waitall")},
                         {("solve", "smooth", "MPI_Waitall")})

        rates = trace.counters["rank 1 on sim-000", "Sent (B/s)"] + [(2e9, 0)]
        sent = sum(rate * (end - begin) / 1e9 for (begin, rate), (end, _) in zip(rates, rates[1:]))
        self.assertAlmostEqual(sent / self.table(self.path, "rank/all/sum(sent)")["1"]["all"], 1, 2)

    @unittest.skipUnless(HAS_OTF2, "OTF2 is not installed")
    def test_otf2_is_a_folder_or_an_anchor_file_and_replaces_nothing(self):
        for out, anchor in (("folder/", "folder/traces.otf2"), ("run.otf2", "run.otf2")):
            words = ("export", self.path, "--format", "otf2", "-o", out)
            self.mpitop(*words)
            self.assertIn("exists", self.mpitop(*words, status=1).stderr)
            starts = [location for kind, location, _, rest in read_otf2(self, anchor)
                      if kind == "ENTER" and '"MPI_Init"' in rest]
            self.assertEqual(sorted(starts), [0, 1, 2, 3])
            self.assertIn("without --trace", self.run_command("otf2-print", "-I", anchor).stdout)
        self.assertEqual(self.entries(), ["folder", "run", "run.def", "run.marker", "run.otf2"])

    @unittest.skipIf(SANITIZER, "a sanitizer needs its address space")
    def test_memory_and_open_files_stay_bounded(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (24 << 20, 24 << 20))
            resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))

        path = self.simulate(128, 60, 64)
        for name in OUTPUTS:
            self.mpitop("export", path, "-o", name, preexec_fn=limit)
        self.assertGreater((self.folder / "out.pftrace").stat().st_size, 24 << 20)

    def test_a_failed_export_leaves_what_was_there(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        (self.folder / "out.html").write_text("before")
        for name in OUTPUTS:
            said = self.mpitop("export", self.path, "-o", name, preexec_fn=limit, status=1).stderr
            self.assertRegex(said, f"cannot write {name}: .*too large")
        self.assertEqual(self.entries(), ["out.html"])
        self.assertEqual((self.folder / "out.html").read_text(), "before")

    def test_progress_shows_on_a_terminal_and_an_interrupt_leaves_nothing(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        termios.tcflow(terminal, termios.TCOOFF)  # holds the export at its first word of progress
        path = self.simulate(16, 20)
        export = self.start(MPITOP, "export", path, "-o", "out.json", stderr=terminal)
        wait_for(self.entries, "the export to begin")
        export.send_signal(signal.SIGTERM)
        termios.tcflow(terminal, termios.TCOON)
        self.assertEqual(export.wait(30), -signal.SIGTERM)
        self.assertEqual(self.entries(), [])
        self.assertRegex(os.read(screen, 4096).decode(), r"exporting, \d+%")

    def test_a_bad_output_is_refused_with_its_cause(self):
        before = self.path.read_bytes()
        for out, cause in ((self.path, "it is a recording"), ("absent/out", "No such file"),
                           (".", "Is a directory"), ("/dev/full", "No space")):
            done = self.mpitop("export", self.path, "--format", "html", "-o", out, status=1)
            self.assertIn(cause, done.stderr)
        self.assertEqual(self.path.read_bytes(), before)
        self.assertIn("-o OUT", self.mpitop("export", self.path, "-f", "html", status=2).stderr)
        self.assertIn("which format", self.mpitop("export", self.path, "-o", "x", status=2).stderr)
        self.assertEqual(self.entries(), [])

    def test_the_html_page_is_whole_in_itself(self):
        page = self.mpitop("export", self.path, "--format", "html", "-o", "-").stdout
        self.assertNotRegex(page, r"<script|\bsrc=|\bhref=|url\(|@import|https?:")
        self.assertEqual(re.findall(r"<section><h2>(.*?)<", page),
                         ["Findings", "Where the time goes", "Ranks", "Ranks over time",
                          "Who sends to whom", "Message sizes", "Calls", "Call sites", "Regions",
                          "Nodes"])
        self.assertIn(f"<b>{self.report(self.path)['efficiency']['parallel']:.0%}</b>", page)
        self.assertIn("simulated", page)

    @unittest.skipUnless(shutil.which("chromium"), "Chromium is not installed")
    @unittest.skipIf(SANITIZER, "the page is the same in every build")
    def test_chromium_lays_the_page_out_at_any_width(self):
        self.mpitop("export", self.path, "-o", "out.html")
        (self.folder / "probe.html").write_text(PROBE)
        shown = self.run_command(
            "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
            "--disable-background-networking", "--disable-component-update", "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files",
            f"--user-data-dir={self.folder / 'profile'}", *["--no-sandbox"] * (os.geteuid() == 0),
            "--dump-dom", (self.folder / "probe.html").as_uri()).stdout
        self.assertIn(">5 false rgb(244, 245, 248); 5 false rgb(244, 245, 248)<", shown)
