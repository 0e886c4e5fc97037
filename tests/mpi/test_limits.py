"""Past the agent's limits detail becomes "other", totals stay exact and memory stays bounded."""
from harness import launcher, program
from samples import AgentCase

MANY, OPEN, OTHER = 20000, 100000, 1


def peak_mib(output):
    return int(output.split()[1]) / 1024


class Limits(AgentCase):
    def check_totals(self, run):
        self.assertEqual(run.calls()["Sendrecv_replace"], 2 * MANY)
        self.assertEqual(run.calls()["Comm_dup"], MANY)
        self.assertEqual(run.by("type", "received"),
                         dict(MPI_Sendrecv_replace=8 * MANY, MPI_Irecv=OPEN))
        self.assertEqual(run.total("sent"), 8 * MANY + OPEN)
        self.assertGreater(run.total("count", region="other", type="MPI_Sendrecv_replace"), 0)
        self.assertGreater(run.total("count", comm=OTHER, type="MPI_Sendrecv_replace"), 0)

    def test_too_many_regions_communicators_tags_and_requests(self):
        scenes = ["many_regions", "many_communicators", "many_requests"]
        self.each_mpi(lambda mpi: self.check_totals(self.watch(mpi, 1, "crowd", *scenes)))
        small = self.watch("mpich", 1, "crowd", *scenes, env=dict(MPITOP_MEMORY="1"))
        self.check_totals(small)
        self.assertIn(True, [sample["folded"] for sample in small.samples])

    def test_memory_stays_under_the_cap(self):
        job = [*launcher(1), program("crowd")]
        load = ["many_regions", "many_communicators"]
        bare = [peak_mib(self.run_command(*job, *scenes, "peak_memory").stdout)
                for scenes in ([], load)]
        watched = [peak_mib(self.record(*job, *scenes, "peak_memory")[1].stdout)
                   for scenes in ([], load)]
        libraries = watched[0] - bare[0]
        self.assertLess(watched[1] - bare[1] - libraries, 16)

    def test_thread_local_data_larger_than_a_stack(self):
        def check(mpi):
            self.assertEqual(self.watch(mpi, 2, "threadprivate").total("received"), 100)
        self.each_mpi(check)
