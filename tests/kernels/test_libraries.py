"""Runs the checkers of the kernels' libraries: on many ranks, and on other CPUs under QEMU."""
# labels: asan
import platform
import shutil
import unittest

from harness import BUILD, SANITIZER, SOURCE, Case, launcher

POWERDIFF = BUILD / "tests" / "check_powerdiff"
REDUCE = BUILD / "tests" / "check_reduce"
MULTIGRID = BUILD / "tests" / "check_multigrid"
SERIAL_CHECKS = ["conversions", "values", "widening", "ranks", "short-y"]

# Many threads share few cores here, so none may spin.
PASSIVE = {"OMP_WAIT_POLICY": "passive"}


def emulated(*tools):
    usable = not SANITIZER and platform.machine() == "x86_64" and all(map(shutil.which, tools))
    return unittest.skipUnless(usable, f"needs a plain x86-64 build and {', '.join(tools)}")


class PowerDifference(Case):
    def test_every_level_length_and_count_of_workers(self):
        self.run_command(POWERDIFF, 7 if SANITIZER else 1, *SERIAL_CHECKS, "threads", "streaming",
                         env=PASSIVE)

    @unittest.skipIf(SANITIZER, "too slow under a sanitizer")
    def test_counts_above_2_to_the_31(self):
        self.run_command(POWERDIFF, 1, "huge")

    @emulated("aarch64-linux-gnu-gcc", "qemu-aarch64")
    def test_neon(self):
        kernels, tests = SOURCE / "kernels", SOURCE / "tests"
        self.run_command(
            "aarch64-linux-gnu-gcc", "-O2", "-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE",
            "-ffp-contract=off", "-fopenmp", "-static", f"-I{kernels}", "-o", "check",
            tests / "kernels" / "check_powerdiff.c", *kernels.glob("common/*.c"),
            *(path for path in kernels.glob("powerdiff/*.c") if "numbers" not in path.name), "-lm")
        levels = self.run_command("qemu-aarch64", "./check", 37, *SERIAL_CHECKS).stdout
        self.assertEqual(levels.split(), ["portable", "neon"])

    @emulated("qemu-x86_64")
    def test_older_cpus_get_a_level_that_they_have(self):
        for cpu, levels in ("Nehalem", ["portable"]), ("Haswell", ["portable", "avx2"]):
            done = self.run_command("qemu-x86_64", "-cpu", cpu, POWERDIFF, 101, "ranks", "widening")
            self.assertEqual(done.stdout.split(), levels)


class Reductions(Case):
    def test_on_one_rank_and_on_more_ranks_than_rows(self):
        for ranks in 1, 2, 5:
            self.run_command(*launcher(ranks), REDUCE)

    def test_with_each_rank_taken_for_a_node(self):
        self.run_command(*launcher(3), REDUCE, env={"MPIR_CVAR_NOLOCAL": "1"})


class Multigrid(Case):
    def test_operators_and_layouts(self):
        self.run_command(MULTIGRID, "layouts", "galerkin")

    @unittest.skipIf(SANITIZER, "too slow under a sanitizer")
    def test_convergence_does_not_degrade(self):
        self.run_command(MULTIGRID, "convergence", "reefs", "weights")

    def test_same_bits_on_1_to_8_ranks_and_failing_together(self):
        self.run_command(*launcher(4 if SANITIZER else 8), MULTIGRID, "ranks", "zero-diagonal")
