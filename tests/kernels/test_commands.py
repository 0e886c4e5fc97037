"""mpitop-work, as a user runs it."""
# labels: asan
import math
import random
import re
import struct
import unittest

from harness import SANITIZER, WORK, Case, launcher


def to_f16(value):
    return struct.unpack("e", struct.pack("e", value))[0]


class WorkCase(Case):
    def work(self, ranks, *words, **options):
        return self.run_command(*(launcher(ranks) if ranks > 1 else []), WORK, *words, **options)

    def refused(self, ranks, status, message, *words):
        """One rank gives the message, and all end."""
        errors = self.work(ranks, *words, status=status).stderr
        self.assertEqual(errors.count("mpitop-work: "), 1, errors)
        self.assertIn(message, errors)


class PowerDifference(WorkCase):
    FILES = ["powerdiff", "--x", "x.txt", "--y", "y.txt", "--out", "out.txt"]

    def write(self, **files):
        for name, text in files.items():
            (self.folder / f"{name}.txt").write_text(text)

    def results(self):
        return [float(line) for line in (self.folder / "out.txt").read_text().splitlines()]

    def test_files_give_the_same_results_however_the_work_is_shared(self):
        chance = random.Random(1)
        x = [chance.randrange(-40, 40) / 8 for _ in range(1001)]
        for ranks, y_count, options in [(1, 1001, []),
                                        (3, 7, ["--imbalance", 2.5, "--threads", 2]),
                                        (2, 1001, ["--level", "portable", "--iterations", 3]),
                                        (4, 143, ["--schedule", "dynamic", "--iterations", 2])]:
            y = [chance.randrange(-40, 40) / 8 for _ in range(y_count)]
            self.write(x=" ".join(map(str, x)), y="\n".join(map(str, y)))
            output = self.work(ranks, *self.FILES, "--pow", 3, "--tile", 64, *options).stdout
            expected = [to_f16((a - y[i % y_count]) ** 3) for i, a in enumerate(x)]
            self.assertEqual([to_f16(value) for value in self.results()], expected)
            l2, largest = re.search(r"l2 norm (\S+), infinity norm (\S+),", output).groups()
            self.assertAlmostEqual(float(l2) / math.hypot(*expected), 1, places=7)
            self.assertEqual(float(largest), max(map(abs, expected)))

    def test_overflows_are_counted_and_ranks_may_have_nothing(self):
        self.write(x="300 inf nan -300 3", y="1")
        done = self.work(3, *self.FILES)
        self.assertEqual((self.folder / "out.txt").read_text(), "inf\ninf\nnan\ninf\n4\n")
        self.assertIn("l2 norm nan, infinity norm nan, overflows 2", done.stdout)
        self.assertEqual(done.stderr.count("2 of 5 results overflowed f16"), 1)

    def test_bad_files_end_all_ranks_and_keep_the_old_output(self):
        self.write(x="1 2\n3 four\n", y="1", out="precious")
        self.refused(3, 1, "x.txt:2: 'four' is not a number", *self.FILES)
        self.write(x="1 2\n3 4\n", y="1\n2\n\n3\n")
        self.refused(2, 1, "y.txt:4: y ends after 3 numbers, but x has 4 (x.txt:2)", *self.FILES)
        self.refused(1, 1, "cannot read .: Is a directory", *self.FILES, "--x", ".")
        self.assertEqual((self.folder / "out.txt").read_text(), "precious")
        self.refused(1, 1, "cannot write no/out: No such", "powerdiff", "--out", "no/out",
                     "--seconds", 1000)
        self.refused(2, 1, "No space left", "powerdiff", "--n", 10, "--out", "/dev/full")

    def test_dynamic_tiles_across_nodes(self):
        size = ["powerdiff", "--n", 9000001, "--tile", 1000]
        outputs = [self.work(1, *size), self.work(2, *size, "--schedule", "dynamic",
                                                  env={"MPIR_CVAR_NOLOCAL": "1"})]
        self.assertEqual(*(re.search(r"^l2 norm.*", done.stdout, re.M)[0] for done in outputs))

    def test_a_timed_uneven_run_has_the_results_of_a_plain_one(self):
        size = ["powerdiff", "--n", 300001, "--tile", 1000]
        plain = self.work(1, *size, "--out", "plain.txt").stdout
        timed = self.work(5, *size, "--out", "out.txt", "--imbalance", 2, "--seconds", 1).stdout
        self.assertEqual(*((self.folder / name).read_bytes() for name in ("plain.txt", "out.txt")))
        self.assertIn(re.search(r"^l2 norm.*", plain, re.M)[0], timed)
        self.assertIn("rank 2 has 2 times the share", timed)
        self.assertRegex(timed, r" s  iteration \d+")
        self.assertGreaterEqual(float(re.search(r"iterations \d+ in (\S+) s", timed)[1]), 1)


class Reduce(WorkCase):
    def test_sweeps_and_verifies(self):
        for ranks, options in [(3, ["--rows", 2, "--type", "i32", "--root", 2]),
                               (2, ["--rows", 250])]:
            lines = self.work(ranks, "reduce", "--columns", 300, "--iterations", 2,
                              *options).stdout.splitlines()
            self.assertEqual(lines[1].split()[2:], ["sum", "max", "min", "argmax", "norm"])
            self.assertEqual([int(line.split()[0]) for line in lines[2:-1]],
                             [1, 4, 16, 64, 256, 300])
            self.assertEqual(lines[-1], "all results were right")

    def test_a_root_that_is_no_rank(self):
        self.refused(2, 1, "the root is 2, but the ranks are 0 to 1", "reduce", "--root", 2)


class Multigrid(WorkCase):
    def test_the_error_is_of_second_order(self):
        errors = []
        for ranks, n, options in (1, 48, []), (3, 96, ["--overlap"]), (2, 192, ["--cycle", "v"]):
            output = self.work(ranks, "multigrid", "--n", n, *options).stdout
            errors.append(re.search(r"rms (\S+), largest (\S+)", output).groups())
        for coarse, fine in zip(errors, errors[1:]):
            for before, after in zip(coarse, fine):
                self.assertAlmostEqual(math.log2(float(before) / float(after)), 2, delta=0.1)

    def test_no_convergence_is_a_failure(self):
        self.refused(2, 1, "after 2 cycles", "multigrid", "--n", 64, "--cycles", 2)


@unittest.skipIf(SANITIZER, "each start is slow under a sanitizer")
class Calls(WorkCase):
    def test_help_is_printed_once_and_has_examples(self):
        overview = self.work(2, "--help").stdout
        self.assertEqual(overview.count("usage:"), 1)
        for command in "powerdiff", "reduce", "multigrid":
            self.assertIn(f"  {command} ", overview)
            text = self.work(1, command, "--help").stdout
            self.assertIn(f"mpitop-work {command}", text.split("Examples:")[1])
            self.assertLessEqual(max(map(len, text.splitlines())), 80)

    def test_wrong_calls(self):
        self.refused(2, 2, "there is no command 'power'", "power")
        for message, words in [("--pow takes a whole number from 0", "--pow -1"),
                               ("not '2.5'", "--pow 2.5"),
                               ("--tile takes a whole number from 64", "--tile 63"),
                               ("one of f16|bf16|f32|f64, not 'f8'", "--type f8"),
                               ("no option '--size'", "--n 5 --size 5"),
                               ("--n needs a value", "--n"),
                               ("--x and --y go together", "--x x.txt")]:
            self.refused(1, 2, message, "powerdiff", *words.split())

    def test_sizes_beyond_the_memory_are_refused_at_once(self):
        for words in "powerdiff --n 1e14", "reduce --rows 1e12", "multigrid --n 1e6":
            self.refused(1, 1, "GB of memory on a node that has", *words.split())
