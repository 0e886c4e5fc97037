"""mpitop lab run on a real terminal."""
from screens.screen import ScreenCase, Terminal


class LabScreen(ScreenCase):
    def test_the_deadlock_is_shown_on_its_screen_and_ends_by_itself(self):
        terminal = Terminal(self)
        terminal.start("lab", "run", "deadlock", "--seconds", 1, "-o", "lab.mpitop")
        terminal.wait(r"Use MPI_Sendrecv")
        terminal.wait(r"LIVE", present=False)
        terminal.press("q")
        self.assertNotEqual(terminal.finish(), 0)
        self.assertIn("Shifting 8 bytes", terminal.history())
        self.assertEqual(self.report("lab.mpitop")["findings"][0]["kind"], "deadlock")
