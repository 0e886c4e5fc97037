"""The command line as a whole: help, and first words that are no command."""
# labels: asan
import re

from harness import BUILD, Case


class Commands(Case):
    def test_every_command_has_help_with_examples(self):
        listing = self.mpitop("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        names = re.findall(r"^  (\w+) ", listing, re.M)
        self.assertLessEqual({"record", "replay", "report", "demo", "lab"}, set(names))
        for name in names:
            text = self.mpitop(name, "--help").stdout
            self.assertRegex(text, r"(?s)^usage: mpitop .*Examples:\n.*  mpitop")
            self.assertEqual(self.mpitop("help", name).stdout, text)
            self.assertLessEqual(max(map(len, text.splitlines())), 100, name)

    def test_version(self):
        self.assertRegex(self.mpitop("--version").stdout, r"^mpitop \d+\.\d+\.\d+\n$")

    def test_a_slip_names_the_nearest_command_or_option(self):
        self.assertIn("did you mean 'mpitop report'?", self.mpitop("reprot", status=127).stderr)
        self.assertIn("did you mean --table?", self.mpitop("report", "--tabel", status=2).stderr)
        self.assertEqual(list(self.folder.glob("*.mpitop")), [])

    def test_a_recording_is_not_run_as_a_job(self):
        self.run_command(BUILD / "tests" / "simulate-job", "a.mpitop", 2, 1)
        self.assertIn("put 'replay' or 'report'", self.mpitop("a.mpitop", status=2).stderr)

    def test_output_that_cannot_be_written_is_a_failure(self):
        with open("/dev/full", "w") as full:
            self.assertIn("No space left", self.mpitop("--help", stdout=full, status=1).stderr)
