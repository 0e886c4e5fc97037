"""Whatever a program does wrong and however it ends, it does as it would without mpitop."""
# labels: asan
import unittest

from harness import MPIS, launcher, program
from samples import NO_PEER, AgentCase


class Mishaps(AgentCase):
    def alike(self, mpi, *scenes):
        """Runs the scenes with and without mpitop, which must change neither output nor status."""
        job = [*launcher(2, mpi), program("mishaps", mpi), *scenes]
        bare = self.run_command(*job)
        run = self.observe(*job, flags=["--trace"])
        self.assertEqual(run.job.stdout, bare.stdout)
        self.assertEqual([process["ending"] for process in run.processes], 2 * ["finalized"])
        return run

    def test_bad_arguments_callbacks_and_children(self):
        self.each_mpi(self.check_mistakes)

    def check_mistakes(self, mpi):
        run = self.alike(mpi, "bad_arguments", "bad_handles", "callbacks", "children", "jump_out")
        self.assertEqual(len(run.job.stdout.splitlines()), 14)
        self.assertNotIn(": 0\n", run.job.stdout)
        for measure in "sent", "received":
            self.assertEqual(run.by("type", measure, region="bad_arguments"), dict(MPI_Sendrecv=8))
        self.assertEqual(run.calls(region="bad_arguments", rank=0)["Send"], 3)
        run.spans = run.select(run.spans, region="bad_arguments")
        sent, received = run.messages()
        self.assertEqual((len(sent), sent), (2, received), "a refused call takes no number")
        self.assertLessEqual(run.total("received", region="bad_handles", rank=0), 8)

        self.assertEqual(run.calls(region="callbacks", rank=0),
                         dict(Comm_create_keyval=1, Comm_set_attr=1, Comm_delete_attr=1))
        self.assertEqual(run.calls(region="children", rank=0), dict(Barrier=1))
        self.assertEqual(run.calls(region="jump_out", rank=0)["Barrier"], 2)

    def test_finalize_in_an_exit_handler_and_a_region_around_init(self):
        def check(mpi):
            run = self.alike(mpi, "finalize_at_exit")
            self.assertEqual(run.calls(rank=0, region="main"), dict(Init=1, Finalize=1))
            self.assertEqual(run.total("count", rank=0, type="User_Marker_Interval"), 1)
        self.each_mpi(check)

    def test_redirected_output_and_a_main_that_ends_by_pthread_exit(self):
        for attempt in range(4):
            file = self.folder / f"written-{attempt}"
            self.record(*launcher(1), program("descriptors"), file)
            self.assertEqual(file.read_text(), "kept\n")

    def test_sessions_without_init(self):
        run = self.alike("mpich", "session")
        self.assertEqual(run.by("rank peer", "sent"), {(0, 1): 8, (1, 0): 8})
        self.assertEqual(run.calls(rank=1)["Session_finalize"], 1)

    def test_endings(self):
        endings = dict(exits=("exited", 3), aborts=("aborted", 7), crashes=("vanished", None),
                       is_killed=("vanished", None))
        for scene, (ending, code) in endings.items():
            with self.subTest(scene):
                self.each_mpi(lambda mpi: self.check_ending(mpi, scene, ending, code))

    def check_ending(self, mpi, scene, ending, code):
        # Open MPI would give the other rank a second to end by itself.
        run = self.watch(mpi, 2, "mishaps", scene, status=None,
                         env=dict(OMPI_MCA_odls_base_sigkill_timeout="0"))
        self.assertNotEqual(run.job.returncode, 0)
        [process] = run.select(run.processes, rank=1)
        self.assertEqual(process["ending"], ending)
        if code:
            self.assertEqual(process["code"], code)
        self.assertEqual(run.calls(rank=1, region=scene), dict(Barrier=1))
        self.assertEqual(run.select(run.states, rank=0, thread=0)[-1]["type"], "MPI_Recv")

    @unittest.skipUnless("openmpi" in MPIS, "MPICH cannot spawn over UCX")
    def test_spawned_processes_are_another_world(self):
        run = self.watch("openmpi", 1, "mishaps", "spawns")
        self.assertEqual(run.by("step peer", "sent"), {(0, NO_PEER): 12})
        self.assertEqual(run.by("step peer", "received"), {(1, NO_PEER): 12})

    def test_a_rank_that_waits_in_init_is_seen_there(self):
        def check(mpi):
            job = [program("mishaps", mpi), "callbacks"]
            run = self.observe(*launcher(1, mpi), *job, ":",
                               "-n", 1, "sh", "-c", 'sleep 0.6; exec "$@"', "sh", *job)
            self.assertGreater(len(run.select(run.states, rank=0, type="MPI_Init_thread")), 1)
        self.each_mpi(check)
