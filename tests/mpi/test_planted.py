"""Faults of known size are found, measured and blamed; their healthy twins get no finding."""
# labels: alone
import json
import os
import unittest

from harness import MPIS, Case, launcher, program

# The finding, its ranks, and which of the program's own measurements its seconds should equal.
FAULTS = {
    "imbalance": ("load_imbalance", [1], "waited"),
    "moving": ("load_imbalance", [0, 1], "waited"),
    "late_sender": ("late_sender", [1], "idle"),
    "short_waits": ("late_sender", [1], "idle"),
    "late_receiver": ("late_receiver", [1], "waited"),
    "late_root": ("late_root", [1], "idle"),
    "early_root": ("load_imbalance", [1], "idle"),
    "waitall": ("late_sender", [1], "idle"),
    "turns": ("serialization", [0, 1], "idle"),
}


@unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "two ranks need two cpus")
class Planted(Case):
    def run_planted(self, *words, ranks=2, mpi="mpich", flags=(), prefix=()):
        """Returns the report, and the truth that the program measured itself."""
        self.path, done = self.record(*prefix, *launcher(ranks, mpi), program("planted", mpi),
                                      *words, flags=flags)
        self.summary = done.stderr
        return self.report(self.path), json.loads(done.stdout)

    def assert_finding(self, finding, kind, ranks, seconds=None):
        self.assertEqual((finding["kind"], finding["ranks"]), (kind, ranks), finding)
        if seconds is not None:
            self.assertAlmostEqual(finding["seconds"], seconds, delta=seconds / 10, msg=finding)

    def assert_efficiency(self, report, truth):
        truth["parallel"] = truth["load_balance"] * truth["communication"]
        for name in ("parallel", "load_balance", "communication"):
            self.assertAlmostEqual(report["efficiency"][name], truth[name], delta=0.02, msg=name)

    def check_fault(self, name, **options):
        kind, ranks, measure = FAULTS[name]
        report, truth = self.run_planted(name, **options)
        self.assertEqual(len(report["findings"]), 1, report["findings"])
        self.assert_finding(report["findings"][0], kind, ranks, truth[measure])
        if name != "short_waits":
            self.assert_efficiency(report, truth)
        return report["findings"][0]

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
                for _ in range(3):
                    report, truth = self.run_planted(name, "healthy")
                    # A noisy machine can make any job uneven, and then a finding is right.
                    if name == "short_waits" and not report["findings"] or \
                            truth["load_balance"] * truth["communication"] > 0.94:
                        break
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
        findings = [each for each in report["findings"] if each["kind"] != "oversubscribed"]
        self.assertEqual(len(findings), 1, findings)
        self.assert_finding(findings[0], "late_sender", [2], truth["idle"])

    def test_a_spin_is_polling_and_waiting(self):
        report, truth = self.run_planted("polling")
        findings = {each["kind"]: each for each in report["findings"]}
        self.assertEqual(findings.keys(), {"polling", "late_sender"})
        self.assert_finding(findings["polling"], "polling", [0], truth["idle"])
        self.assert_finding(findings["late_sender"], "late_sender", [1], truth["idle"])

    def test_small_messages(self):
        report, _ = self.run_planted("small_messages")
        times = self.table(self.path, "all/type/sum(duration)")["all"]
        self.assert_finding(report["findings"][0], "small_messages", [1],
                            times["MPI_Send"] + times["MPI_Recv"])

    def test_growing_memory(self):
        report, _ = self.run_planted("leak")
        self.assert_finding(report["findings"][-1], "memory_growth", [0, 1])
        report, _ = self.run_planted("leak", "healthy")
        self.assertNotIn("memory_growth", [each["kind"] for each in report["findings"]])

    def test_more_ranks_than_cpus_is_said_first(self):
        cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
        report, _ = self.run_planted("busy", ranks=6, prefix=["taskset", "-c", cpus])
        self.assert_finding(report["findings"][0], "oversubscribed", list(range(6)))

    def test_ranks_pinned_to_one_cpu(self):
        report, _ = self.run_planted("busy", prefix=["taskset", "-c", min(os.sched_getaffinity(0))])
        self.assert_finding(report["findings"][0], "oversubscribed", [0, 1])
        self.assert_finding(report["findings"][1], "pinned", [0, 1])
