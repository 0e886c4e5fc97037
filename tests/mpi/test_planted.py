"""Faults of known size are found, measured and blamed; their healthy twins get no finding."""
# labels: alone
import json
import math
import os
import unittest

from harness import MPIS, Case, launcher, program

# The finding, and its ranks.
FAULTS = {
    "imbalance": ("load_imbalance", [1]),
    "moving": ("load_imbalance", [0, 1]),
    "late_sender": ("late_sender", [1]),
    "short_waits": ("late_sender", [1]),
    "late_receiver": ("late_receiver", [1]),
    "late_root": ("late_root", [1]),
    "early_root": ("load_imbalance", [1]),
    "waitall": ("late_sender", [1]),
    "turns": ("serialization", [0, 1]),
}


@unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "two ranks need two cpus")
class Planted(Case):
    def run_planted(self, *words, ranks=2, mpi="mpich", flags=(), prefix=()):
        """Returns the report, and the truth that the program measured itself."""
        self.path, done = self.record(*prefix, *launcher(ranks, mpi), program("planted", mpi),
                                      *words, flags=flags)
        self.summary = done.stderr
        return self.report(self.path), json.loads(done.stdout)

    def assert_finding(self, report, kind, ranks, truth=None):
        """Checks the finding of a kind, with its seconds within 10% of the truth. Returns it."""
        findings = {each["kind"]: each for each in report["findings"]}
        self.assertIn(kind, findings)
        self.assertEqual(findings[kind]["ranks"], ranks, findings[kind])
        if truth:
            self.assertGreater(findings[kind]["seconds"], 0.9 * truth["waited"], findings[kind])
            self.assertLess(findings[kind]["seconds"], 1.1 * truth["idle"], findings[kind])
        return findings[kind]

    def run_for_kinds(self, name, *kinds, **options):
        """As run_planted(), and checks that nothing else was found.

        A machine that adds waiting of its own gets more tries. If it stays noisy, other findings
        may cost no more than it added, and the strict check shows as skipped.
        """
        for _ in range(3):
            report, truth = self.run_planted(name, **options)
            if truth["idle"] < 1.15 * truth["waited"]:
                self.assertCountEqual([each["kind"] for each in report["findings"]], kinds)
                return report, truth
        others = [each for each in report["findings"] if each["kind"] not in kinds]
        self.assertLess(sum(each["seconds"] or math.inf for each in others),
                        1.1 * truth["idle"] - 0.9 * truth["waited"], others)
        with self.subTest(f"only {kinds} in {name}"):
            self.skipTest("the machine is so noisy that it may cause findings of its own")
        return report, truth

    def assert_efficiency(self, report, truth):
        truth["parallel"] = truth["load_balance"] * truth["communication"]
        for name in ("parallel", "load_balance", "communication"):
            self.assertAlmostEqual(report["efficiency"][name], truth[name], delta=0.02, msg=name)

    def check_fault(self, name, **options):
        kind, ranks = FAULTS[name]
        report, truth = self.run_for_kinds(name, kind, **options)
        # In steps of 50 us, the program's own bookkeeping is a part that it does not count.
        if name != "short_waits":
            self.assert_efficiency(report, truth)
        return self.assert_finding(report, kind, ranks, truth)

    def test_faults(self):
        for name in FAULTS:
            with self.subTest(name):
                self.check_fault(name)

    @unittest.skipUnless("openmpi" in MPIS, "needs Open MPI")
    def test_faults_under_open_mpi(self):
        for name in ("imbalance", "late_receiver", "waitall"):
            with self.subTest(name):
                self.check_fault(name, mpi="openmpi")

    def test_healthy_twins(self):
        # The twin of "moving" is that of "imbalance".
        for name in FAULTS.keys() - {"moving"} | {"polling", "small_messages"}:
            with self.subTest(name):
                for _ in range(2):
                    report, truth = self.run_planted(name, "healthy")
                    if truth["load_balance"] * truth["communication"] > 0.93:
                        break
                else:
                    self.skipTest("the machine is so noisy that the twin is not healthy")
                self.assertEqual(report["findings"], [], truth)

    def test_the_sentence_names_the_code_and_reaches_the_summary(self):
        text = self.check_fault("imbalance")["text"]
        self.assertRegex(text, r"^Rank 1 computes 1\.\dx the mean, in extra .*planted\.c:\d+; "
                               r"the others wait .* in MPI_Allreduce at planted\.c:\d+\.$")
        self.assertIn(text, " ".join(self.summary.replace("mpitop:", "").split()))

    def test_a_trace_gives_exact_waits(self):
        for name in ("imbalance", "short_waits"):
            with self.subTest(name):
                finding = self.check_fault(name, flags=["--trace"])
                self.assertFalse(finding["estimated"], finding)

    def test_blame_follows_a_chain(self):
        report, truth = self.run_planted("chain", ranks=3)
        self.assert_finding(report, "late_sender", [2], truth)

    def test_a_spin_is_polling_and_waiting(self):
        report, truth = self.run_for_kinds("polling", "polling", "late_sender")
        self.assert_finding(report, "polling", [0], truth)
        self.assert_finding(report, "late_sender", [1], truth)

    def test_small_messages(self):
        report, _ = self.run_planted("small_messages")
        time, wait = (self.table(self.path, f"all/all/sum({what})", "--where",
                                 "type=MPI_Send,MPI_Recv")["all"]["all"]
                      for what in ("duration", "wait"))
        self.assert_finding(report, "small_messages", [1], {"waited": time - wait, "idle": time})

    def test_growing_memory(self):
        report, _ = self.run_planted("leak")
        self.assert_finding(report, "memory_growth", [0, 1])
        report, _ = self.run_planted("leak", "healthy")
        self.assertNotIn("memory_growth", [each["kind"] for each in report["findings"]])

    def test_more_ranks_than_cpus_is_said_first(self):
        cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
        report, _ = self.run_planted("busy", ranks=6, prefix=["taskset", "-c", cpus])
        self.assertEqual(report["findings"][0]["kind"], "oversubscribed")

    def test_ranks_pinned_to_one_cpu(self):
        report, _ = self.run_planted("busy", prefix=["taskset", "-c", min(os.sched_getaffinity(0))])
        self.assertEqual(self.assert_finding(report, "oversubscribed", [0, 1]),
                         report["findings"][0])
        self.assert_finding(report, "pinned", [0, 1])
