"""Each call counts once, at the user's line, from every language.

MPITOP_TEST_PYTHONS names further Pythons with mpi4py, separated by colons. Each is run by the
mpiexec beside it, as in a conda environment.
"""
import os
import subprocess
from pathlib import Path

from harness import MPIS, SOURCE, launcher, tool
from samples import AgentCase

GUESTS = SOURCE / "tests" / "mpi" / "guests"
AGENT = SOURCE / "agent"
RING = {(0, 1): 60, (1, 0): 60}
DEBIAN_PYTHON = "/usr/bin/python3"


class Languages(AgentCase):
    def check_ring(self, run):
        for measure in "sent", "received":
            self.assertEqual(run.by("rank peer", measure, region="exchange"), RING)
        self.assertEqual(run.total("count", region="exchange", type="User_Marker_Interval"), 10)

    def test_fortran(self):
        self.run_command(tool("mpich", "mpifort"), "-std=f2008", "-Wall", "-Werror", "-c",
                         AGENT / "mpitop.f90")
        for binding in "HEADER", "MODULE", "F08":
            with self.subTest(binding):
                self.each_mpi(lambda mpi: self.check_fortran(mpi, binding))
        self.run_command(*launcher(2, MPIS[-1]), "./ring")

    def check_fortran(self, mpi, binding):
        self.run_command(tool(mpi, "mpifort"), "-g", "-w", "-fallow-argument-mismatch",
                         f"-D{binding}", "-o", "ring", GUESTS / "ring.F90", "mpitop.o")
        run = self.observe(*launcher(2, mpi), "./ring")
        once = "Init Comm_rank Comm_size Allreduce Allgatherv Bcast Cart_create Cart_rank " \
            "Comm_get_attr Finalize"
        self.assertEqual(run.calls(rank=1), dict(dict.fromkeys(once.split(), 1), Irecv=5, Isend=5,
                                                 Waitall=5, Barrier=10))
        self.check_ring(run)
        self.assertEqual(run.total("sent", type="MPI_Allreduce"), 8)
        source = (GUESTS / "ring.F90").read_text().splitlines()
        for name in run.calls():
            sites = run.sites_of(type=f"MPI_{name}")
            self.assertEqual(len(sites), 2 if name == "Barrier" else 1, name)
            for site in sites:
                self.assertEqual(Path(site["file"]).name, "ring.F90", name)
                # gfortran gives these two the line of the program, where they are generic.
                if binding == "HEADER" or name not in ("Init", "Finalize"):
                    self.assertIn(f"call MPI_{name}(", source[site["line"] - 1])

    def test_cxx_without_position_independence(self):
        def check(mpi):
            self.run_command(tool(mpi, "mpicxx"), "-g", "-fno-pic", "-no-pie", f"-I{AGENT}",
                             "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", "-o", "ring",
                             GUESTS / "ring.cpp")
            self.run_command(*launcher(2, mpi), "./ring")
            run = self.observe(*launcher(2, mpi), "./ring")
            self.check_ring(run)
            self.assertEqual(run.calls(rank=0, region="exchange"), dict(Sendrecv_replace=5))
            self.assertEqual(run.calls(rank=0)["Send"], 1)
            self.assertIn("exchange", run.sites_of(type="MPI_Sendrecv_replace")[0]["function"])
        self.each_mpi(check)

    def check_python(self, *launch):
        job, env = [*launch, "-B", GUESTS / "ring.py"], dict(PYTHONPATH=str(AGENT))
        self.run_command(*job, env=env)
        run = self.observe(*job, env=env)
        self.check_ring(run)
        calls = run.calls(rank=0, region="exchange")
        self.assertEqual({name: calls[name] for name in calls if not name.startswith("Type_get")},
                         dict(Irecv=5, Isend=5, Waitall=5))
        self.assert_balanced(run, region="objects")
        self.assertEqual([process["ending"] for process in run.processes], 2 * ["finalized"])

    def test_mpi4py(self):
        probe = [DEBIAN_PYTHON, "-c", "import mpi4py"]
        if "openmpi" not in MPIS or subprocess.run(probe, capture_output=True).returncode:
            self.skipTest("the system's Python has no mpi4py for Open MPI")
        self.check_python(*launcher(2, "openmpi"), DEBIAN_PYTHON)

    def test_other_pythons(self):
        pythons = os.environ.get("MPITOP_TEST_PYTHONS")
        if not pythons:
            self.skipTest("MPITOP_TEST_PYTHONS is not set")
        self.env["PRTE_MCA_rmaps_default_mapping_policy"] = ":oversubscribe"
        for python in map(Path, pythons.split(":")):
            with self.subTest(python):
                self.check_python(python.with_name("mpiexec"), "-n", 2, python)
