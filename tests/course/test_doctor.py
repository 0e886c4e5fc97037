"""mpitop doctor on this machine, and on set-ups that are broken in the usual ways."""
import shutil
import unittest

from harness import BUILD, MPIS, MPITOP, Case, tool


class Doctor(Case):
    def setUp(self):
        super().setUp()
        self.tools = self.folder / "tools"
        self.tools.mkdir()
        self.env["PATH"] = f"{self.tools}:{self.env['PATH']}"

    def put(self, name, script):
        (self.tools / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.tools / name).chmod(0o755)

    def use(self, compiler, launcher):
        self.put("mpicc", f'exec {tool(compiler, "mpicc")} "$@"')
        self.put("mpiexec", f'exec {tool(launcher, "mpiexec")} "$@"')

    def doctor(self, status, program=MPITOP):
        """What it prints, with its lines joined."""
        return " ".join(self.run_command(program, "doctor", status=status).stdout.split())

    def test_a_sound_machine(self):
        self.use("mpich", "mpich")
        said = self.doctor(0)
        self.assertRegex(said, rf"The launcher {self.tools}/mpiexec is of MPICH \d+\.\d+")
        self.assertIn("ok A new program on two ranks ran and was recorded.", said)
        self.assertIn("mpitop-work, on two ranks ran and was recorded.", said)
        self.assertNotIn("FAIL", said)
        self.assertEqual([path.name for path in self.folder.glob("*.mpitop")], [])

    @unittest.skipUnless("openmpi" in MPIS, "needs two MPIs")
    def test_tools_of_different_mpis(self):
        self.use("openmpi", "mpich")
        self.assertIn("FAIL They are of different MPIs", self.doctor(1))

    def test_a_launcher_that_fails_or_drops_the_agent(self):
        self.use("mpich", "mpich")
        self.put("mpiexec", "echo no hosts are up >&2; exit 3")
        self.assertIn("two ranks failed. > no hosts are up Mend: Try the launcher", self.doctor(1))
        self.put("mpiexec", f'unset LD_PRELOAD; exec {tool("mpich", "mpiexec")} "$@"')
        self.assertRegex(self.doctor(1), "its ranks did not report. Mend: [^:]* LD_PRELOAD")

    def test_an_installation_without_its_parts(self):
        (self.folder / "bin").mkdir()
        shutil.copy(MPITOP, self.folder / "bin")
        shutil.copytree(BUILD / "share", self.folder / "share")
        said = self.doctor(1, self.folder / "bin" / "mpitop")
        self.assertIn("FAIL lib/mpitop/libmpitop.so is missing.", said)
        self.assertIn("There is no agent for MPICH", said)
        self.assertIn("FAIL No job could be watched.", said)
