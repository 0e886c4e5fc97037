"""A recording of each released format opens, whole. Never make these files again.

Each is a real trace of two ranks on node-a. Ten times, rank 1 sleeps 50 ms in the region "work" and
sends 1,000 bytes to rank 0 at late.c:14, which receives them at late.c:16.
"""
# labels: asan
import json

from harness import SOURCE, Case

VERSION_1 = SOURCE / "tests" / "data" / "version-1.mpitop"


class Version1(Case):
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
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        starts, ends = ({event["bind_id"] for event in events if event.get(end)}
                        for end in ("flow_out", "flow_in"))
        self.assertEqual(len(starts & ends), 10)

    def test_states(self):
        screen = self.mpitop("snapshot", VERSION_1, "--at", "0.3", "--size", "120x30").stdout
        self.assertRegex(screen, r" 0 +node-a .* MPI_Recv ")
        self.assertRegex(screen, r" 1 +node-a .* work ")
