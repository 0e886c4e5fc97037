"""The tarball and the .deb, unpacked somewhere else and used by an ordinary user."""
import json
import os
import pwd
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, CACHE, SOURCE, Case, launcher, tool

APP = """
#include <mpi.h>
#include <mpitop.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    mpitop_begin("mine");
    MPI_Barrier(MPI_COMM_WORLD);
    mpitop_end("mine");
    return MPI_Finalize();
}
"""

PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(app C)
find_package(mpitop 0.1 REQUIRED)
add_executable(app app.c)
target_link_libraries(app PRIVATE mpitop::mpitop)
"""


class Packages(Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="mpitop-test-")
        cls.addClassCleanup(scratch.cleanup)
        cls.packages = Path(scratch.name)
        subprocess.run([CACHE["CMAKE_CPACK_COMMAND"], "-B", cls.packages], cwd=BUILD, check=True,
                       stdout=subprocess.DEVNULL)

    def setUp(self):
        super().setUp()
        self.home = self.folder / "home"
        self.home.mkdir()
        (self.home / "app.c").write_text(APP)
        self.env = {"PATH": f"{Path(tool('mpich', 'mpicc')).parent}:/usr/bin:/bin",
                    "HOME": str(self.home), "MPITOP_INTERFACE": "lo"}
        self.user = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self.user = dict(user=nobody.pw_uid, group=nobody.pw_gid, extra_groups=[])
            self.folder.chmod(0o755)
            os.chown(self.home, nobody.pw_uid, nobody.pw_gid)

    def as_user(self, *words, **options):
        return self.run_command(*words, cwd=self.home, **self.user, **options).stdout

    def assert_stands_alone(self, prefix):
        for path in filter(Path.is_file, prefix.rglob("*")):
            for tree in (BUILD, SOURCE / "viewer", SOURCE / "kernels"):
                self.assertNotIn(bytes(tree), path.read_bytes(), path)

    def assert_works(self, prefix, app):
        """Runs the demo, a user's job and a lab, through a link to the program."""
        mpitop = self.home / "mpitop"
        mpitop.symlink_to(prefix / "bin" / "mpitop")
        self.assertIn("2 ranks on 1 node", self.as_user(mpitop, "demo", "-n", 2, "--seconds", 1))
        self.as_user(mpitop, "-o", "app.mpitop", *launcher(2), app)
        report = json.loads(self.as_user(mpitop, "report", "app.mpitop", "-f", "json", "-t",
                                         "region/all/count", "-w", "type=MPI_Barrier"))
        self.assertEqual([report["tables"][0][key] for key in ("rows", "values")],
                         [["mine"], [[2]]])
        self.assertIn(" passes: ", self.as_user(mpitop, "lab", "check", "messages", "--solution"))

    def test_the_tarball(self):
        self.run_command("tar", "xf", *self.packages.glob("mpitop-*.tar.gz"))
        prefix = shutil.move(*self.folder.glob("mpitop-*"), self.folder / "my tools")
        self.assert_stands_alone(prefix)
        for part in ("bin/mpitop", "lib/mpitop/libmpitop-mpich.so"):
            needs = self.run_command("ldd", prefix / part).stdout
            for library in ("libzmq", "libsodium"):
                self.assertRegex(needs, rf"{library}\S+ => {re.escape(str(prefix))}/.*/bundled/")

        (self.home / "CMakeLists.txt").write_text(PROJECT)
        cmake = CACHE["CMAKE_COMMAND"]
        self.run_command(cmake, "-S", self.home, "-B", "app", f"-DCMAKE_PREFIX_PATH={prefix}",
                         f"-DCMAKE_C_COMPILER={tool('mpich', 'mpicc')}")
        self.run_command(cmake, "--build", "app")
        self.assert_works(prefix, self.folder / "app" / "app")

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this is not Debian")
    def test_the_deb(self):
        deb, = self.packages.glob("mpitop_*.deb")
        depends = self.run_command("dpkg-deb", "--field", deb, "Depends").stdout
        for package in ("mpich", "libmpich-dev", "gcc", "libzmq5", "libncursesw6"):
            self.assertRegex(depends, rf"(^|, ){package}\b")
        self.assertNotIn("openmpi", depends)

        self.run_command("dpkg-deb", "--extract", deb, "root")
        prefix = self.folder / "root" / "usr"
        self.assert_stands_alone(prefix)
        self.assertFalse((prefix / "lib" / "mpitop" / "bundled").exists())
        for part in ("man/man1/mpitop.1.gz", "bash-completion/completions/mpitop",
                     "zsh/vendor-completions/_mpitop", "doc/mpitop/docs/labs.md"):
            self.assertTrue((prefix / "share" / part).is_file(), part)

        flags = self.as_user("pkg-config", "--cflags", "mpitop",
                             env={"PKG_CONFIG_PATH": str(prefix / "share" / "pkgconfig")})
        self.as_user(tool("mpich", "mpicc"), *flags.split(), "app.c", "-o", "app")
        self.assert_works(prefix, "./app")
