"""No count or byte is lost among threads, and no thread has more time than has passed."""
# labels: asan tsan
from samples import AgentCase, size_class


class Threads(AgentCase):
    def test_threads_that_call_at_once_and_threads_that_come_and_go(self):
        self.each_mpi(self.check_callers)

    def check_callers(self, mpi):
        run = self.watch(mpi, 1, "crowd", "together", "visitors")
        self.assertEqual(run.calls(region="converse"), dict(Irecv=6000, Issend=6000, Waitall=6000))
        self.assertEqual(sorted(run.by("thread", "received", region="converse").values()),
                         [1500, 3000, 4500, 6000])
        self.assertEqual(run.by("thread size", "received", region="converse"),
                         run.by("thread size", "sent", region="converse"))
        self.assertEqual(run.calls()["Wait"], 300)
        self.assertEqual(run.by("type size", "received", region="visitors"),
                         {("MPI_Irecv", size_class(4)): 1200})
        roles = [thread["role"] for thread in run.processes[0]["threads"]]
        self.assertEqual(roles[0], "main")
        self.assertIn(roles.count("mpi"), range(4, 9))

    def test_a_thread_that_never_calls_mpi_has_its_time_on_the_cpu(self):
        self.each_mpi(self.check_workers)

    def check_workers(self, mpi):
        run = self.watch(mpi, 1, "crowd", "workers")
        threads = run.processes[0]["threads"]
        self.assertFalse([t for t in threads if t["name"] == "mpitop" or "ZMQ" in t["name"]])
        busy = {thread: time for thread, time in run.by("thread", "time", type="Running").items()
                if thread > 0 and time > 3e7}
        self.assertEqual([threads[thread]["role"] for thread in busy], ["worker", "worker"])
        for time in busy.values():
            self.assertAlmostEqual(time, 1e8, delta=1.5e7)
        self.assertGreaterEqual(run.total("time", region="marked"), 0.99e8)
