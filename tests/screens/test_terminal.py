"""The viewer on a real terminal, with real keys, and how it leaves that terminal."""
# labels: asan
import os
import re
import signal
from pathlib import Path

from harness import wait_for
from jobs import alive
from screens.screen import ScreenCase, Terminal, theme_colours


class Replay(ScreenCase):
    def setUp(self):
        super().setUp()
        self.path = self.known_job()
        self.terminal = Terminal(self)
        self.modes = self.read_modes()

    def read_modes(self):
        flags = "alternate_on", "cursor_flag", "keypad_cursor_flag", "mouse_any_flag"
        line = self.run_command("stty", "-g", "-F", self.terminal.ask("pane_tty")).stdout
        return line, [self.terminal.ask(flag) for flag in flags]

    def assert_restored(self):
        wait_for(lambda: self.read_modes() == self.modes, "the terminal to be as it was")

    def replay(self, *words, before=""):
        self.terminal.start("replay", self.path, *words, before=before)
        return self.terminal.wait("Overview")

    def test_playing_pausing_and_seeking(self):
        terminal = self.terminal
        self.replay("--paused")
        terminal.wait(r"PAUSED 00:00\.0")
        for keys, shown in (("@1.5\n", r"PAUSED 00:01\.5"), (",", r"00:01\.4"), ("]", r"00:01\.6"),
                            ("sssss", r"PAUSED 0\.1x"), (" ", r"PLAY 0\.1x 00:01\.[7-9]"),
                            ("f" * 12, r"ENDED 00:04\.0"), ("0", r"PAUSED 00:00\.0"),
                            ("$", "ENDED"), ("?", "drill down"), ("?q", r"^\$")):
            terminal.type(keys)
            terminal.wait(shown)
        self.assertEqual(terminal.finish(), 0)
        self.assert_restored()

    def test_the_terminal_shows_what_a_snapshot_does(self):
        self.replay("--at", "end", before="COLORTERM=truecolor")
        keys = ""
        for key, size in ("4", "100x30"), ("Down", "100x30"), ("2", "100x30"), ("3", "133x41"), \
                         ("5", "80x24"), ("7", "30x8"), ("1", "100x30"):
            width, height = size.split("x")
            self.terminal.tmux("resize-window", "-x", width, "-y", height)
            self.terminal.press(key)
            keys += f" {key}"
            wanted = self.snapshot(self.path, keys=keys, size=size, form="ansi")
            wait_for(lambda: self.terminal.screen().rows == wanted.rows, f"this:\n{wanted.text}")

    def test_the_mouse(self):
        screen = self.replay("--at", "end")
        self.terminal.click(*screen.find("4 Calls"))
        place = self.terminal.wait("Functions").find("MPI_Recv")
        self.terminal.click(*place)
        self.terminal.wait("›MPI_Recv")
        self.terminal.click(*place)
        self.terminal.wait("all › MPI_Recv")

    def test_a_theme_is_remembered(self):
        accent = theme_colours("light")["accent"]
        self.replay(before="COLORTERM=truecolor")
        self.terminal.type("TT")
        self.assertEqual(self.terminal.wait("Theme: light").cell("mpitop").foreground, accent)
        self.terminal.type("q")
        self.terminal.finish()
        self.assertEqual(self.snapshot(self.path, form="ansi").cell("mpitop").foreground, accent)

    def test_poorer_terminals(self):
        for before, colours, bar in (("TERM=tmux-256color", range(16, 256), "│"),
                                     ("TERM=screen", range(8), "│"), ("NO_COLOR=1", (), "│"),
                                     ("TERM=vt100 LANG=C", (), "|"),
                                     ("TERM=unheard-of LANG= LC_CTYPE=C.UTF-8", range(256), "│")):
            with self.subTest(before):
                self.replay("--at", "end", before="clear; " + before)
                screen = self.terminal.wait(rf"^{re.escape(bar)}. +2 +beta .*\+50%")
                self.assertLessEqual(screen.colours(), set(colours))
                self.assertEqual(bool(screen.colours()), bool(colours))
                self.terminal.type("q")
                self.assertEqual(self.terminal.finish(), 0)
                self.terminal.type("clear\n")
                self.terminal.wait("Overview", present=False)

    def test_signals_restore_the_terminal(self):
        for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGABRT:
            with self.subTest(number):
                self.replay(before="ulimit -c 0;")
                os.kill(self.terminal.viewer(), number)
                self.assertEqual(self.terminal.finish(), 128 + number)
                self.assert_restored()

    def test_suspending(self):
        self.replay("--at", "end")
        for stop in lambda: self.terminal.press("C-z"), \
                lambda: os.kill(self.terminal.viewer(), signal.SIGTSTP):
            stop()
            self.terminal.wait("Stopped")
            self.assert_restored()
            self.terminal.type("clear; fg\n")
            self.terminal.wait(r"\+50%")
        self.terminal.press("Down")
        self.terminal.wait(r"› +1 ")

    def test_a_lost_terminal_ends_the_viewer_even_without_sighup(self):
        self.replay(before="trap '' HUP; setsid -w")
        viewer = self.terminal.viewer()
        viewer = int(Path(f"/proc/{viewer}/task/{viewer}/children").read_text() or viewer)
        self.terminal.close()
        wait_for(lambda: not alive(viewer), "the viewer to end")

    def test_a_paused_viewer_never_wakes(self):
        self.replay("--at", "2", "--paused")
        self.terminal.wait("Rank 2")
        status = Path(f"/proc/{self.terminal.viewer()}/status")
        wait_for(lambda: "sleeping" in status.read_text(), "the viewer to sleep")
        before = re.findall("ctxt_switches.*", status.read_text())
        self.run_command("sleep", "0.5")
        self.assertEqual(re.findall("ctxt_switches.*", status.read_text()), before)
