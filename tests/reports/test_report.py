"""mpitop report on simulated jobs and on statistics files."""
# labels: asan
import csv
import io
import os
import signal
import subprocess
import unittest

from harness import MPITOP, SANITIZER, SOURCE, Case
from reports.readers import cut

CLASSIC = SOURCE / "tests" / "data" / "classic.tsv"


class Recordings(Case):
    def setUp(self):
        super().setUp()
        self.path = self.simulate(8, 4)

    def test_the_page_says_what_to_act_on(self):
        page = self.mpitop("report", self.path, env={"LC_ALL": "C"}).stdout
        self.assertTrue(page.isascii())
        report = self.report(self.path)
        for part in ("8 ranks on 2 nodes, finished in 4.00 s", "simulated", "1. Load imbalance",
                     f"Efficiency  {report['efficiency']['parallel']:.0%}", "Try: ",
                     "norm norm.c:88", "solve/smooth", "in 50 bins of 80.0 ms", "sim-001"):
            self.assertIn(part, page)
        self.assertRegex(page, r"\nMPI_Allreduce .* #+ +~\d")

    @unittest.skipIf(SANITIZER, "slow, and other tests run the same code")
    def test_the_page_stays_one_page_at_4096_ranks(self):
        page = self.mpitop("report", self.simulate(4096, 1, 64), env={"LC_ALL": "C.UTF-8"}).stdout
        lines = page.splitlines()
        self.assertLessEqual(len(lines), 60)
        self.assertLessEqual(max(map(len, lines)), 100)
        for part in ("4,096 ranks on 64 nodes", "Call site", "█", "\nNode  Host", "more between"):
            self.assertIn(part, page)

    def test_all_formats_give_the_same_table(self):
        spec = "Rank / Type / sum(duration)"
        table = self.report(self.path, "--table", spec)["tables"][0]
        expected = [["rank/type/sum(duration)", *table["columns"]]]
        expected += [[row, *(f"{value:.6f}" for value in values)]
                     for row, values in zip(table["rows"], table["values"])]
        for name, separator in (("tsv", "\t"), ("csv", ",")):
            done = self.mpitop("report", self.path, "--table", spec, "--format", name)
            self.assertEqual(list(csv.reader(io.StringIO(done.stdout), delimiter=separator)),
                             expected)
            self.assertIn("simulated", done.stderr)
        text = self.mpitop("report", self.path, "--table", "rank/all/count", "-w", "type=MPI_Init")
        self.assertRegex(text.stdout, r"rank/all/count\n +all\n0 +1\n1 +1\n")
        self.assertIn("Tables hold only type=MPI_Init", text.stdout)

    def test_ranges_bins_and_filters_narrow_the_tables(self):
        def allreduce(*words):
            table = self.table(self.path, "bin/rank/sum(duration)", "--bins", "2",
                               "--where", "type=MPI_Allreduce", "--where", "rank=1,6", *words)
            self.assertEqual([list(row) for row in table.values()], [["1", "6"]] * 2)
            return {edge: row["6"] for edge, row in table.items()}

        whole, early, late = allreduce(), allreduce("--to", "2"), allreduce("--from", "2000ms")
        self.assertEqual([*early, *late], ["1.000000", "2.000000", "3.000000", "4.000000"])
        self.assertAlmostEqual(sum(early.values()), whole["2.000000"])
        self.assertAlmostEqual(sum(late.values()), whole["4.000000"])

    def test_estimates_are_marked_and_unknown_is_not_zero(self):
        words = ("report", self.path, "--table", "type/all/sum(wait)")
        self.assertIn("holds estimates", self.mpitop(*words, "--format", "tsv").stderr)
        self.assertRegex(self.mpitop(*words).stdout, r"\nMPI_Allreduce +~")
        self.assertTrue(self.report(*words[1:])["tables"][0]["estimated"])
        spec = "type/all/avg(duration)"
        self.assertIsNone(self.table(self.path, spec)["Running"]["all"])
        self.assertIn("Running\tNaN",
                      self.mpitop("report", self.path, "-t", spec, "-f", "tsv").stdout)

    def test_a_cut_recording_opens_and_says_so(self):
        report = self.report(cut(self.path))
        self.assertTrue(0 < report["elapsed"] < 4)
        self.assertEqual((report["complete"], report["exit_status"]), (False, None))
        self.assertIn("cut short", report["damage"])
        self.assertIn("cut short", self.mpitop("report", self.path).stdout)
        self.assertIn("cut short", self.mpitop("report", self.path, "--format", "csv").stderr)
        for size in (1000, 100, 20):
            self.assertIn("cut short", self.mpitop("report", cut(self.path, size)).stdout)

    def test_a_wrong_call_names_its_cause(self):
        for words, cause in ((["--table", "rnak/type/count"], "did you mean 'rank'"),
                             (["--table", "rank/type"], "three parts"),
                             (["--where", "type=MPI_Alreduce"], "nearest is 'MPI_Allreduce'"),
                             (["--from", "3", "--to", "2"], "later than --from"),
                             (["--from", "5"], "the run ends at 4.00 s"),
                             (["--bins", "0"], "from 1 to"),
                             (["--format", "xml"], "text, tsv, csv or json"),
                             (["other"], "name one")):
            done = self.mpitop("report", self.path, *words, status=2)
            self.assertIn(cause, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_a_file_that_is_no_recording_is_named(self):
        (self.folder / "notes").write_text("Nothing here.\n")
        for path, cause in (("notes", "neither a recording nor a statistics file"),
                            (MPITOP, "neither a recording nor a statistics file"),
                            ("absent", "No such file"), (".", "Is a directory")):
            self.assertIn(cause, self.mpitop("report", path, status=1).stderr)

    def test_a_closed_pipe_ends_quietly_and_a_full_disk_does_not(self):
        for handling, status in ((signal.SIG_DFL, -signal.SIGPIPE), (signal.SIG_IGN, 0)):
            reading, writing = os.pipe()
            os.close(reading)
            done = self.mpitop("report", self.path, "--format", "json", stdout=writing,
                               status=status, restore_signals=False,
                               preexec_fn=lambda: signal.signal(signal.SIGPIPE, handling))
            os.close(writing)
            self.assertEqual(done.stderr, "")
        with open("/dev/full", "w") as full:
            done = self.mpitop("report", self.path, stdout=full, status=1)
        self.assertIn("No space", done.stderr)

    @unittest.skipIf(SANITIZER, "slow, and other tests run the same code")
    def test_a_locale_with_decimal_commas_changes_nothing(self):
        if subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.folder / "de_DE"],
                          capture_output=True).returncode:
            self.skipTest("the German locale cannot be built")
        german = {"LOCPATH": str(self.folder), "LC_ALL": "de_DE"}
        self.assertEqual(self.run_command("locale", "decimal_point", env=german).stdout, ",\n")
        for path, name in ((self.path, "json"), (self.path, "csv"), (CLASSIC, "tsv")):
            words = ("report", path, "--format", name)
            self.assertEqual(self.mpitop(*words, env=german).stdout, self.mpitop(*words).stdout)


class StatisticsFiles(Case):
    def test_tsv_gives_back_every_value_also_from_a_pipe(self):
        expected = CLASSIC.read_text().replace("\f", "")
        self.assertEqual(self.mpitop("report", CLASSIC, "--format", "tsv").stdout, expected)
        pipeline = '"$0" report "$1" -f csv | "$0" report /dev/stdin -f tsv'
        self.assertEqual(self.run_command("sh", "-c", pipeline, MPITOP, CLASSIC).stdout, expected)

    def test_time_bins_are_drawn_and_the_rest_is_tabulated(self):
        lines = self.mpitop("report", CLASSIC, env={"LC_ALL": "C"}).stdout.splitlines()
        top = lines.index("node 0") + 1
        self.assertEqual(lines[top], "  900 ms |" + " " * 22 + "#" * 22)
        self.assertEqual(lines[top + 4].split(), ["0", "s", "1.00", "s"])
        self.assertIn("1:0 400 ms 200 ms 400 ms", [" ".join(line.split()) for line in lines])

    def test_what_the_file_lacks_is_unavailable(self):
        self.assertIn("unavailable", self.mpitop("report", CLASSIC).stdout)
        report = self.report(CLASSIC)
        self.assertEqual([report[key] for key in ("ranks", "elapsed", "findings")], [None] * 3)
        self.assertIsNone(report["efficiency"]["parallel"])
        self.assertEqual(self.table(CLASSIC, "node/cpu/sum(duration)")["0"], {"0": 1, "1": 0.625})
        absent = self.mpitop("report", CLASSIC, "--table", "rank/type/count", status=1).stderr
        self.assertRegex(absent, r"(?s)rank/type/count is unavailable.*node/cpu/sum")
        self.assertIn("need a recording",
                      self.mpitop("report", CLASSIC, "--from", "0", status=2).stderr)

    def test_a_bad_row_names_its_line(self):
        (self.folder / "bad.tsv").write_text(CLASSIC.read_text().replace("0.125000", "n/a"))
        done = self.mpitop("report", "bad.tsv", status=1)
        self.assertIn("bad.tsv, line 8: 'n/a' is not a number", done.stderr)
