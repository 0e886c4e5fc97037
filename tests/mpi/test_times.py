"""Known calls and waits give their counts and times, and a rank that waits is seen doing so."""
# labels: alone
from harness import SOURCE, launcher, program
from samples import ANY_PEER, AgentCase

SECOND = 1e9


def legs(state, **where):
    return [(leg["role"], leg["peer"], leg["tag"]) for leg in state["pending"]
            if all(leg[name] == value for name, value in where.items())]


class Times(AgentCase):
    def test_known_counts_and_waits(self):
        self.each_mpi(lambda mpi: self.check_known(mpi, {}))

    def test_known_counts_and_waits_without_the_counter_or_rseq(self):
        run = self.check_known("mpich", dict(MPITOP_CLOCK="clock_gettime",
                                             GLIBC_TUNABLES="glibc.pthread.rseq=0"))
        self.assertEqual({process["clock"] for process in run.processes}, {"clock_gettime"})

    def check_known(self, mpi, env):
        run = self.watch(mpi, 2, "timing", "late_sender", "needle", "nesting", env=env)
        common = dict(Init_thread=1, Comm_rank=1, Comm_size=1, Barrier=6, Bcast=3, Allreduce=1,
                      Finalize=1)
        self.assertEqual(run.calls(rank=0), dict(common, Recv=4, Send=200000))
        self.assertEqual(run.calls(rank=1), dict(common, Send=200004))

        seen = {name: float(time) for name, time in map(str.split, run.job.stdout.splitlines())}
        self.assertGreater(seen["waited"], 0.3)
        times = self.table(run.path, "rank/type/sum(duration)")
        self.assertAlmostEqual(times["0"]["MPI_Recv"] / seen["waited"], 1, delta=0.05)
        worked = run.total("time", region="late_sender/work") / SECOND
        self.assertAlmostEqual(worked / seen["worked"], 1, delta=0.05)
        self.assertGreater(max(c["longest"] for c in run.select(run.cells, type="MPI_Recv")), 9e7)
        self.assertEqual(sum(row["count"] for row in run.select(run.lengths, type="MPI_Recv")
                             if 24 <= row["length"] <= 29), 4)
        self.assertLess(max(cell["cpu"] for cell in run.select(run.cells, type="MPI_Send")), 65535)

        source = (SOURCE / "tests/mpi/programs/timing.c").read_text().splitlines()
        [site] = run.sites_of(type="MPI_Recv")
        self.assertEqual(site["function"], "late_sender")
        self.assertIn("site: receive", source[site["line"] - 1])
        self.check_spans(run)
        self.check_regions(run)
        return run

    def check_spans(self, run):
        """The few spans that are kept hold both ends of each long wait."""
        sent, received = run.messages()
        self.assertEqual((len(sent), sent), (4, received))
        both = run.select(run.spans, type="MPI_Allreduce", counted=True)
        self.assertEqual(sorted(span["rank"] for span in both), [0, 1])
        self.assertLess(len(run.spans), 140 * len(run.samples))

        [site] = run.by("site", "count", type="MPI_Send", region="needle")
        [until] = run.by("site", "count", type="MPI_Allreduce")
        pause = run.select(run.spans, rank=0, site=site, until=until)
        self.assertGreater(pause[-1]["earlier"] + pause[-1]["duration"], 0.095 * SECOND)

    def check_regions(self, run):
        entries = run.by("region", "count", rank=0, type="User_Marker_Interval")
        self.assertEqual({region: n for region, n in entries.items() if "nesting" in region},
                         {"nesting": 1, "nesting/outer": 3, "nesting/outer/inner": 3,
                          "nesting/outer/inner/left open": 3})
        self.assertEqual(run.by("region", "count", rank=0, type="MPI_Barrier"),
                         {"": 3, "nesting/outer/inner/left open": 3})
        self.assertEqual(run.by("region", "count", rank=0, type="MPI_Bcast"), {"nesting/outer": 3})

    def test_a_waiting_rank_says_for_what_and_since_when(self):
        self.each_mpi(self.check_standstill)

    def check_standstill(self, mpi):
        run = self.watch(mpi, 2, "timing", "standstill")
        blocked = run.select(run.states, rank=0, thread=0, type="MPI_Recv")
        last = blocked[-1]
        self.assertGreater(last["at"] - last["since"], SECOND)
        self.assertAlmostEqual(blocked[0]["since"], last["since"], delta=1e6)
        self.assertEqual((last["awaits"], last["peer"], last["more"]), ("sender", 1, False))
        self.assertEqual(legs(last, awaited=True), [("receive", 1, 1)])
        self.assertEqual(legs(last, awaited=False, posted=True), [("receive", 1, 9)])
        so_far = sum(cell["time"] for cell in run.select(run.cells, rank=0, type="MPI_Recv")
                     if cell["at"] <= last["at"])
        self.assertAlmostEqual(so_far, last["at"] - last["since"], delta=1e6)

        either = run.select(run.states, rank=0, type="MPI_Waitany")[-1]
        self.assertEqual((either["awaits"], either["any"]), ("sender", True))
        self.assertEqual(legs(either, awaited=True), [("receive", ANY_PEER, 2), ("receive", 1, 3)])

        polling = run.select(run.states, rank=0, type="MPI_Test")[-1]
        self.assertEqual(polling["awaits"], "poll")
        self.assertGreater(polling["at"] - polling["since"], 0.15 * SECOND)
        self.assertEqual(legs(polling, awaited=True), [("receive", 1, 3)])

        sleeper = run.select(run.states, rank=1, thread=0, at=run.select(
            run.states, rank=1, region="standstill")[5]["at"])[0]
        self.assertEqual(sleeper["type"], "User_Marker_Interval")
        self.assertGreaterEqual(min(sleeper["cpu_time"], sleeper["preemptions"]), 0)
        self.assertGreater(run.samples[-1]["resident"], 1 << 20)
        self.assertRegex(run.processes[0]["threads"][0]["affinity"], r"^\d[-,\d]*$")

    def test_a_trace_has_the_bounds_of_every_region(self):
        run = self.watch("mpich", 2, "timing", "nesting", flags=["--trace"])
        marks = run.select(run.spans, rank=0, type="User_Marker_Interval", counted=True)
        self.assertEqual([span["region"].split("/")[-1] for span in marks],
                         ["nesting"] + 3 * ["outer", "inner", "left open"])

    def test_a_trace_without_room_says_so_and_keeps_its_totals(self):
        run = self.observe(*launcher(1), program("timing"), "flood", flags=["--trace"],
                           env=dict(MPITOP_MEMORY="1"))
        self.assertEqual(run.calls(region="flood"), dict(Send=4000000))
        self.assertIn(False, [sample["traced"] for sample in run.samples])
