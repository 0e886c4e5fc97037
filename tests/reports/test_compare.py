"""mpitop diff and mpitop scale on simulated jobs, whose lengths are exact."""
# labels: asan
import json

from harness import Case
from reports.readers import cut


class Diff(Case):
    def test_changes_are_means_over_ranks_and_the_largest_comes_first(self):
        a, b = self.simulate(4, 2), self.simulate(8, 3)
        diff = json.loads(self.mpitop("diff", a, b, "--format", "json").stdout)
        self.assertEqual((diff["slowdown"], diff["a"]["ranks"], diff["b"]["ranks"]), (0.5, 4, 8))
        for part in ("functions", "regions", "sites"):
            sizes = [abs(change["change"]) for change in diff[part]]
            self.assertGreater(len(sizes), 2)
            self.assertEqual(sizes, sorted(sizes, reverse=True))
        functions = {change["name"]: change for change in diff["functions"]}
        for side, path, ranks in (("a", a, 4), ("b", b, 8)):
            total = self.table(path, "type/all/sum(duration)")["MPI_Waitall"]["all"]
            self.assertAlmostEqual(functions["MPI_Waitall"][side], total / ranks)
        self.assertAlmostEqual(sum(change["change"] for change in functions.values()), 1, 2)

        text = self.mpitop("diff", a, b).stdout
        self.assertRegex(text, r"\nElapsed +2.00 s +3.00 s +\+1.00 s +\+50.0%\n")
        self.assertRegex(text, r"\nElapsed x ranks +8.00 s +24.0 s")
        self.assertIn("MPI_Allreduce in norm norm.c:88", text)
        self.assertIn("simulated", text)

    def test_fail_above_is_a_regression_check(self):
        a, b = self.simulate(4, 2), self.simulate(4, 2.2)
        self.mpitop("diff", a, b, "--fail-above", "10")
        self.mpitop("diff", b, a, "--fail-above", "0")
        self.assertIn("+10.00%", self.mpitop("diff", a, b, "--fail-above=9.9%", status=1).stderr)
        self.mpitop("diff", a, b, "--fail-above", "much", status=2)
        self.mpitop("diff", a, status=2)
        self.assertIn("absent", self.mpitop("diff", a, "absent", status=1).stderr)

    def test_a_run_that_ended_early_does_not_pass_for_a_quick_one(self):
        a, b = self.simulate(4, 2), cut(self.simulate(4, 2))
        self.assertIn("cut short", self.mpitop("diff", a, b).stdout)
        self.assertIn("not a whole", self.mpitop("diff", a, b, "--fail-above=5", status=1).stderr)


class Scale(Case):
    def test_strong_scaling_by_amdahl(self):
        paths = [self.simulate(ranks, 0.8 + 3.2 / ranks) for ranks in (8, 1, 2, 4)]
        paths += [self.simulate(2, 2), self.simulate(2, 9)]
        study = json.loads(self.mpitop("scale", "--format", "json", *paths).stdout)
        self.assertAlmostEqual(study["serial_fraction"], 0.2)
        self.assertEqual([(point["ranks"], point["runs"], round(point["speedup"], 3))
                          for point in study["points"]],
                         [(1, 1, 1), (2, 3, 1.667), (4, 1, 2.5), (8, 1, 3.333)])

        text = self.mpitop("scale", *paths, env={"LC_ALL": "C"}).stdout
        self.assertIn("20% by Amdahl's law, which would limit the speed-up to 5.0", text)
        self.assertRegex(text, r"\n +4 +1 +1.60 s +- +2.50 +6[23]% ")
        plot = text.splitlines()[-14:]
        self.assertEqual([line.index("O") for line in plot if "O" in line], [68, 48, 28, 8])
        self.assertEqual(plot[-1].split(), ["ranks", "1", "2", "4", "8"])

    def test_weak_scaling(self):
        paths = self.simulate(2, 2), self.simulate(8, 2.5)
        done = self.mpitop("scale", "--weak", "-f", "csv", *paths)
        self.assertRegex(done.stdout.splitlines()[2], r"^8,1,2.500000,.*,3.2,0.8,0.266667,3.2,")
        self.assertIn("simulated", done.stderr)

    def test_a_region_can_be_timed_alone(self):
        paths = self.simulate(1, 2), self.simulate(2, 2)
        study = json.loads(self.mpitop("scale", "--region", "norm", "-f", "json", *paths).stdout)
        expected = self.table(paths[0], "region/all/sum(duration)")["solve/norm"]["all"]
        self.assertAlmostEqual(study["points"][0]["time"], expected)
        self.assertIn("no region 'x'", self.mpitop("scale", "--region=x", *paths, status=1).stderr)

    def test_what_is_no_study_is_refused(self):
        one = self.simulate(2, 1)
        for words, status, cause in (([one, one], 1, "two or more different"),
                                     ([one, cut(self.simulate(4, 2))], 1, "not a whole"),
                                     ([one, "--weak"], 2, "before the recordings"),
                                     (["--ranks", "1,2", "true"], 2, "put {}"),
                                     (["--ranks", "1,,2", "echo", "{}"], 2, "a list such as"),
                                     (["echo", "{}"], 2, "--ranks 1,2,4")):
            self.assertIn(cause, self.mpitop("scale", *words, status=status).stderr)
