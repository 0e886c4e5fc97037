"""A recording of each released format opens, whole. Never make these files again.

Each is of two real ranks on node-a, and a .tsv beside it is what its own release reported.
"""
# labels: asan
import json
import re

from harness import SOURCE, Case

DATA = SOURCE / "tests" / "data"
VERSION_1 = DATA / "version-1.mpitop"
TRACE = DATA / "version-1-trace.mpitop"
DEADLOCK = DATA / "version-1-deadlock.mpitop"


def arrows(trace):
    events = json.loads(trace.read_text())["traceEvents"]
    starts, ends = ({event["bind_id"] for event in events if event.get(end)}
                    for end in ("flow_out", "flow_in"))
    return len(starts & ends)


class Version1(Case):
    """Ten times, rank 1 sleeps 50 ms in the region "work" and sends 1,000 bytes to rank 0 at
    late.c:14, which receives them at late.c:16."""

    def test_the_job_and_its_finding(self):
        report = self.report(VERSION_1)
        self.assertEqual([report[key] for key in ("command", "ranks", "complete", "damage")],
                         ["mpiexec.mpich -n 2 ./late", 2, True, None])
        self.assertEqual(report["elapsed"], 0.588306696)
        self.assertEqual([(found["kind"], found["ranks"]) for found in report["findings"]],
                         [("late_sender", [1])])

    def test_cells_briefs_and_lengths(self):
        for spec, row, column, value in [
            ("site/rank/count", "main late.c:14", "1", 10),
            ("rank/peer/sum(sent)", "1", "0", 10000),
            ("comm/host/sum(received)", "MPI_COMM_WORLD", "node-a", 10000),
            ("region/size/count", "(none)", "512-1023", 20),
            ("region/type/sum(duration)", "work", "User_Marker_Interval", 0.500676),
            ("rank/all/sum(wait)", "0", "all", 0.504261),
            ("length/type/count", "33.6 ms-67.1 ms", "MPI_Recv", 10),
        ]:
            self.assertAlmostEqual(self.table(VERSION_1, spec)[row][column], value, 6, spec)

    def test_spans_and_their_messages(self):
        self.mpitop("export", VERSION_1, "--format", "perfetto", "-o", "trace.json")
        self.assertEqual(arrows(self.folder / "trace.json"), 10)

    def test_states(self):
        screen = self.mpitop("snapshot", VERSION_1, "--at", "0.3", "--size", "120x30").stdout
        self.assertRegex(screen, r" 0 +node-a .* MPI_Recv ")
        self.assertRegex(screen, r" 1 +node-a .* work ")


class Version1TraceAndDeadlock(Case):
    """In the trace, the ranks exchange 4 KiB 40 times without blocking, and rank 0 has a second
    thread for a while. In the deadlock, both receive at stuck.c:9 before they send."""

    def test_counts_times_and_bytes_are_those_that_the_release_reported(self):
        for path in TRACE, DEADLOCK:
            expected = path.with_suffix(".tsv").read_text()
            specs = re.findall(r"^([\w :]+/[\w:]+/[\w()]+)(?:\t|$)", expected, re.M)
            self.assertEqual(len(specs), 13)
            words = [word for spec in specs for word in ("--table", spec)]
            found = self.mpitop("report", path, "--format", "tsv", "--bins", 7, *words)
            self.assertEqual(found.stdout, expected)
            self.assertIsNone(self.report(path)["damage"])

    def test_gauges_with_those_of_the_thread_that_ended(self):
        for gauge, values in [
            ("resident", {"0:main": 14925824, "1:main": 14946304}),
            ("cpu_time", {"0:main": 0.846528466, "0:worker": 0.239155259, "1:main": 0.04906403}),
            ("migrations", {"0:main": 7, "0:worker": 0, "1:main": 21}),
            ("preemptions", {"0:main": 83, "0:worker": 77, "1:main": 18}),
        ]:
            table = self.table(TRACE, f"all/rank:role/last({gauge})")
            self.assertEqual(table["all"], values)

    def test_every_message_of_the_trace_has_its_arrow(self):
        self.mpitop("export", TRACE, "--format", "perfetto", "-o", "trace.json")
        self.assertEqual(arrows(self.folder / "trace.json"), 80)

    def test_the_deadlock_is_found_with_its_open_requests(self):
        finding = self.report(DEADLOCK)["findings"][0]
        self.assertEqual((finding["kind"], finding["ranks"]), ("deadlock", [0, 1]))
        self.assertIn("on a receive from rank 1 with tag 7", finding["evidence"][0])
        screen = self.mpitop("snapshot", DEADLOCK, "--at", 2.5, "--keys", "Enter").stdout
        self.assertIn("waits: receive from rank 1, tag 7, 4 B", screen)

    def test_a_later_version_is_refused_as_that(self):
        later = self.folder / "later.mpitop"
        later.write_bytes(TRACE.read_bytes().replace(b"MPITOP\n\1", b"MPITOP\n\3", 1))
        for command in "report", "snapshot":
            self.assertRegex(self.mpitop(command, later, status=1).stderr,
                             "format version 3 .* open it with a newer mpitop")
