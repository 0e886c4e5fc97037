"""Reports, traces, exports and comparisons of real runs."""
# labels: asan
import collections
import csv
import html
import io
import json
import os
import re
import select
import signal
import subprocess
import unittest

from harness import SANITIZER, SOURCE, WORK, Case, launcher, program, tool, wait_for
from jobs import JobCase
from reports.readers import HAS_OTF2, read_json, read_otf2, read_protobuf

CLASSIC_TITLES = [f"{axes}/sum(duration)" for axes in (
    "Time Bin/node", "node:thread/type", "type/node:thread", "node/type", "type/node", "node/cpu")]
RANKS, ROUNDS, BURST = 3, 50, 300_000


def split_tables(tsv):
    tables = []
    for label, *cells in (line.split("\t") for line in tsv.splitlines()):
        if label in CLASSIC_TITLES:
            tables.append({"title": label, "columns": cells, "rows": [], "values": []})
        else:
            tables[-1]["rows"].append(label)
            tables[-1]["values"].append([float(cell) for cell in cells])
    return tables


def cells_of(table):
    return {(row, column): value for row, values in zip(table["rows"], table["values"])
            for column, value in zip(table["columns"], values)}


def transposed(cells):
    return {(column, row): value for (row, column), value in cells.items()}


class Reports(Case):
    def check_sums(self, tables, rounding):
        """Each value may be off by `rounding`, and by nothing else."""
        def same(left, right):
            self.assertGreater(sum(left), 0)
            self.assertAlmostEqual(sum(left), sum(right),
                                   delta=rounding * (len(left) + len(right)) + 1e-12)

        self.assertEqual([table["title"] for table in tables], CLASSIC_TITLES)
        self.assertEqual(len(tables[0]["rows"]), 50)
        bins, threads, by_thread, nodes, by_node, cpus = map(cells_of, tables)
        self.assertEqual(transposed(threads), by_thread)
        self.assertEqual(transposed(nodes), by_node)
        same(list(bins.values()), [time for (_, name), time in nodes.items() if name != "Running"])
        same(list(cpus.values()), list(nodes.values()))
        for name in ("MPI_Allreduce", "User_Marker_Interval", "Running"):
            same([time for key, time in threads.items() if key[1] == name], [nodes["0", name]])

    @unittest.skipIf(SANITIZER, "slow, and other tests run the same code")
    def test_the_six_classic_tables_add_up_and_read_back(self):
        path, _ = self.record(*launcher(2), WORK, "powerdiff", "--n", "2000000", "--threads", "2",
                              "--iterations", "200")
        tsv = self.mpitop("report", path, "--format", "tsv").stdout
        report = self.report(path)
        self.check_sums(split_tables(tsv), 0.5e-6)
        self.check_sums(report["tables"], 0)
        self.assertAlmostEqual(float(report["tables"][0]["rows"][-1]), report["elapsed"], 5)
        self.assertEqual([report[key] for key in ("ranks", "nodes", "complete", "exit_status")],
                         [2, 1, True, 0])
        (self.folder / "own.tsv").write_text(tsv)
        self.assertEqual(self.mpitop("report", "own.tsv", "--format", "tsv").stdout, tsv)

    def test_names_stay_text_in_every_format(self):
        names = {'=cmd|"/c calc"!A1': None, "a,b\tc\x1b[31m": "a,b?c?[31m", "計算\\": None,
                 "</td><script>alert(1)</script>": None}
        path, done = self.record(*launcher(2), program("relay"), "1", *names, flags=["--trace"])
        shown = {clean or name for name, clean in names.items()}
        spec = "region/all/sum(duration)"
        self.assertLessEqual(shown, set(self.table(path, spec)))
        for name, separator in (("csv", ","), ("tsv", "\t")):
            text = self.mpitop("report", path, "--table", spec, "--format", name).stdout
            rows = dict(csv.reader(io.StringIO(text), delimiter=separator))
            self.assertLessEqual({"'" * (label[0] == "=") + label for label in shown}, set(rows))
            (self.folder / "saved").write_text(text)
            self.assertLessEqual(shown, set(self.table("saved", spec)))
        self.assertNotIn("\x1b", done.stderr + self.mpitop("report", path).stdout)

        page = self.mpitop("export", path, "--format", "html", "-o", "-").stdout
        self.assertNotIn("<script", page)
        self.assertLessEqual(shown, set(map(html.unescape, re.findall(r">([^<]*)</td>", page))))
        self.mpitop("export", path, "-o", "out.json")
        self.assertLessEqual(shown, {piece.path[0] for piece
                                     in read_json(self.folder / "out.json").slices})

    def test_a_scaling_study_runs_its_jobs_and_keeps_their_recordings(self):
        job = [tool("mpich", "mpiexec"), "-n", "{}", "sh", "-c", 'echo size {x10}; exec "$0" 5',
               program("relay")]
        done = self.mpitop("scale", "--ranks", "1,2", "--repeats", "2", "-f", "json", "--", *job)
        study = json.loads(done.stdout)
        self.assertEqual([(point["ranks"], point["runs"]) for point in study["points"]],
                         [(1, 2), (2, 2)])
        self.assertGreater(study["points"][1]["shortest"], 0.3)
        self.assertEqual(re.findall(r"size (\d+)", done.stderr), ["10", "20", "20"] * 2)
        kept = sorted((self.folder / "scale-1").iterdir())
        self.assertEqual(json.loads(self.mpitop("scale", "-f", "json", *kept).stdout), study)

        diff = json.loads(self.mpitop("diff", kept[0], kept[2], "--format", "json").stdout)
        receive, = (site for site in diff["sites"] if site["name"].startswith("MPI_Recv in main"))
        self.assertEqual((receive["calls_a"], receive["calls_b"]), (0, 0.5))

    @unittest.skipIf(SANITIZER, "slow, and other tests run the same code")
    def test_diff_follows_call_sites_that_an_edit_moved(self):
        source = (SOURCE / "tests" / "mpi" / "programs" / "relay.c").read_text()
        paths = []
        for added_lines in (0, 1):
            (self.folder / "relay.c").write_text("\n" * added_lines + source)
            self.run_command(tool("mpich", "mpicc"), "-g", "-Wl,--build-id", "-I", SOURCE / "agent",
                             "relay.c")
            paths.append(self.record(*launcher(1), "./a.out", 3)[0])
        sites = json.loads(self.mpitop("diff", *paths, "--format", "json").stdout)["sites"]
        line = source[:source.index("MPI_Isend")].count("\n") + 2
        calls = {site["name"]: (site["calls_a"], site["calls_b"]) for site in sites}
        self.assertEqual(calls[f"MPI_Isend in play_round relay.c:{line}"], (3, 3))
        self.assertEqual(set(calls.values()), {(1, 1), (3, 3)})

    @unittest.skipIf(SANITIZER, "slow, and other tests run the same code")
    def test_a_study_stops_at_a_run_that_fails_or_has_other_ranks(self):
        relay = [*launcher(1), program("relay"), "1"]
        done = self.mpitop("scale", "-n", "1,2", "sh", "-c", '"$@"; exit 3', "{}", *relay, status=3)
        self.assertIn("with 1 rank ended with status 3", done.stderr)
        done = self.mpitop("scale", "-n", "2,4", *relay, "{}", status=1)
        self.assertIn("has 1 rank, not 2", done.stderr)


class Traces(Case):
    def setUp(self):
        super().setUp()
        self.path, _ = self.record(*launcher(RANKS), program("relay"), ROUNDS, flags=["--trace"])

    def test_perfetto_has_every_call_region_and_message(self):
        for name in ("out.pftrace", "out.json"):
            self.assertEqual(self.mpitop("export", self.path, "-o", name).stderr, "")
        trace = read_protobuf(self.folder / "out.pftrace")
        twin = read_json(self.folder / "out.json")
        self.assertEqual((trace.slices, trace.arrows), (twin.slices, twin.arrows))
        self.assertEqual(trace.notes(), [])

        table = self.table(self.path, "type/all/sum(duration)")
        for name in (name for name in table if name.startswith("MPI_")):
            self.assertAlmostEqual(sum(call.end - call.begin for call in trace.named(name)) / 1e9,
                                   table[name]["all"], 9, name)
        paths = collections.Counter(piece.path for piece in trace.slices)
        for path in (["round"], ["round", "MPI_Irecv"], ["round", "MPI_Isend", "send"],
                     ["round", "MPI_Waitall", "receive"], ["round", "MPI_Bcast"]):
            self.assertEqual(paths[tuple(path)], RANKS * ROUNDS, path)

        def rank(piece):
            return int(piece.process.split()[1])

        expected = [(sender, (sender + 1) % RANKS, tag, 40) for sender in range(RANKS)
                    for tag in range(ROUNDS)] + [(RANKS - 1, 0, 30000, 8)]
        self.assertCountEqual([(rank(send), rank(receive), send.args["tag"], receive.args["bytes"])
                               for send, receive in trace.arrows], expected)
        for send, receive in trace.arrows:
            self.assertEqual((send.args["peer"], send.args["tag"], receive.args["peer"]),
                             (rank(receive), receive.args["tag"], rank(send)))
            self.assertLess(send.begin, receive.begin + 2000)

        (send,), (receive,) = trace.named("MPI_Send"), trace.named("MPI_Recv")
        self.assertAlmostEqual(receive.args["wait_ns"], send.begin - receive.begin, delta=1000)

    @unittest.skipUnless(HAS_OTF2, "OTF2 is not installed")
    def test_otf2_has_every_call_message_and_collective(self):
        self.mpitop("export", self.path, "--format", "otf2", "-o", "out")
        events = read_otf2(self, "out/traces.otf2")
        counts = collections.Counter((kind, rest.split(" <")[0]) for kind, _, _, rest in events)
        for name, count in self.table(self.path, "type/all/count").items():
            if name.startswith("MPI_"):
                self.assertEqual(counts["ENTER", f'Region: "{name}"'], count["all"], name)
        self.assertEqual(counts["LEAVE", 'Region: "round"'], RANKS * ROUNDS)

        # otf2-print turns each rank of a communicator into its location, which is the world's rank.
        def messages(wanted):
            pattern = r'\w+: \d+ \(.*? <(\d+)>\), Communicator: "(.*)" .*Tag: (\d+), Length: (\d+)'
            return [(location, int(peer), *others) for kind, location, _, rest in events
                    if kind == wanted for peer, *others in [re.match(pattern, rest).groups()]]

        sent = messages("MPI_SEND")
        self.assertEqual(len(sent), RANKS * ROUNDS + 1)
        self.assertIn((RANKS - 1, 0, "reversed", "30000", "8"), sent)
        self.assertCountEqual([(peer, own, *others) for own, peer, *others in messages("MPI_RECV")],
                              sent)
        broadcast = rf'Operation: BCAST, Communicator: "reversed" .* Root: 0 \(.* <{RANKS - 1}>\)'
        self.assertEqual(sum(bool(re.match(broadcast, event[3])) for event in events),
                         RANKS * ROUNDS)


class OverrunTrace(JobCase):
    def test_a_stopped_collector_costs_detail_but_neither_time_nor_totals(self):
        # With little memory the agent runs out of room in a millisecond, not in seconds.
        job, path, found = self.begin(*launcher(1), program("burst"), ranks=1, flags=["--trace"],
                                      stdin=subprocess.PIPE, env={"MPITOP_MEMORY": "1"})
        os.kill(found["collector"], signal.SIGSTOP)
        try:
            print(BURST, file=job.stdin, flush=True)
            self.assertTrue(select.select([job.stdout], [], [], 60)[0], "the job was held up")
        finally:
            os.kill(found["collector"], signal.SIGCONT)

        def sends():
            return self.table(path, "type/all/count").get("MPI_Send", {}).get("all")

        wait_for(lambda: sends() == BURST, "the collector to catch up")
        self.assertIn("could not keep up", job.communicate("100\n", timeout=60)[1])
        self.assertEqual(sends(), BURST + 100)

        self.mpitop("export", path, "-o", "out.json")
        text = (self.folder / "out.json").read_text()
        self.assertLess(text.count('"MPI_Send"'), BURST)
        ends = [float(time) for time in re.findall(r'"ts":([\d.]+),"name":"Totals only', text)]
        last = re.findall(r'"ts":([\d.]+),"name":"MPI_Send"', text[-100000:])
        self.assertEqual(sum(float(time) >= max(ends) for time in last[-100:]), 100)
        with self.subTest("OTF2"):
            if not HAS_OTF2:
                self.skipTest("OTF2 is not installed")
            self.mpitop("export", path, "-o", "out.otf2")
            self.assertRegex(self.run_command("otf2-marker", "out.otf2").stdout,
                             r"Scope: LOCATION_GROUP:0, .*Totals only")
