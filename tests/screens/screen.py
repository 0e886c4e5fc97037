"""A screen as cells, from a snapshot or from a real terminal in tmux."""
import configparser
import re
import shlex
import subprocess
import unicodedata
from collections import namedtuple

from harness import BUILD, MPITOP, SOURCE, Case, wait_for

VIEWS = ["overview", "timeline", "nodes", "calls", "matrix", "findings", "output", "help"]

Cell = namedtuple("Cell", "text foreground background attributes")


def theme_colours(name):
    """The "#rrggbb" that each role of a theme starts with."""
    theme = configparser.ConfigParser()
    theme.read(SOURCE / "themes" / f"{name}.ini")
    return {role: re.search(r"#\w+", style)[0] for role, style in theme["colours"].items()}


def apply_codes(style, codes):
    """A style after one SGR sequence. Colours are "#rrggbb", an index, or None for the default."""
    while codes:
        code = codes.pop(0)
        side = "foreground" if code // 10 in (3, 9) else "background"
        if code == 0:
            style = Cell("", None, None, frozenset())
        elif code < 30:
            style = style._replace(attributes=style.attributes | {code})
        elif code in (38, 48):
            true = codes.pop(0) == 2
            colour = "#%02x%02x%02x" % tuple(codes[:3]) if true else codes[0]
            del codes[:3 if true else 1]
            style = style._replace(**{side: colour})
        else:
            index = None if code % 10 == 9 else code % 10 + (8 if code >= 90 else 0)
            style = style._replace(**{side: index})
    return style


class Screen:
    """`rows` of cells, in which a wide character is followed by an empty one, and their `text`."""

    def __init__(self, printed):
        self.rows = []
        style = apply_codes(None, [0])
        for line in printed.splitlines():
            self.rows.append([])
            for codes, character in re.findall(r"\x1b\[([\d;]*)m|(.)", line):
                if not character:
                    style = apply_codes(style, [int(code or 0) for code in codes.split(";")])
                elif not unicodedata.combining(character):
                    self.rows[-1].append(style._replace(text=character))
                    if unicodedata.east_asian_width(character) in "WF":
                        self.rows[-1].append(style._replace(text=""))
        self.lines = ["".join(cell.text for cell in row).rstrip() for row in self.rows]
        self.text = "\n".join(self.lines)

    def find(self, pattern):
        """The column and row at which a regular expression first matches."""
        for y, line in enumerate(self.lines):
            if match := re.search(pattern, line):
                return match.start(), y
        raise AssertionError(f"no '{pattern}' in\n{self.text}")

    def cell(self, pattern):
        x, y = self.find(pattern)
        return self.rows[y][x]

    def colours(self):
        return {colour for row in self.rows for cell in row for colour in cell[1:3]} - {None}


class Terminal:
    """A shell in a tmux server of the test's own."""

    def __init__(self, case, size=(100, 30)):
        self.case = case
        case.terminals += 1
        self.socket = case.folder / f"tmux-{case.terminals}"
        self.status = case.folder / f"status-{case.terminals}"
        self.tmux("-f", "/dev/null", "-u", "new-session", "-d", "-x", size[0], "-y", size[1],
                  "PS1='$ ' HISTFILE= exec bash --norc", ";", "set", "-g", "status", "off", ";",
                  "set", "-g", "escape-time", "0")
        case.addCleanup(self.close)
        self.wait(r"^\$")

    def tmux(self, *words, check=True):
        return subprocess.run(["tmux", "-S", self.socket, *map(str, words)], check=check,
                              env=self.case.env, cwd=self.case.folder, capture_output=True,
                              encoding="utf-8").stdout

    def close(self):
        self.tmux("kill-server", check=False)

    def ask(self, variable):
        return self.tmux("display", "-p", "#{%s}" % variable).strip()

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.press("-l", "--", text)

    def click(self, x, y):
        self.press("-H", *(f"{byte:x}" for button in (0, 3)
                           for byte in (27, *b"[M", 32 + button, 33 + x, 33 + y)))

    def start(self, *words, before=""):
        """Types a command of mpitop's, whose status `finish` returns."""
        self.status.unlink(missing_ok=True)
        self.type(f"{before} {shlex.join(map(str, [MPITOP, *words]))}; echo $? >{self.status}\n")

    def finish(self):
        return int(wait_for(lambda: self.status.exists() and self.status.read_text(),
                            "mpitop to exit"))

    def screen(self):
        return Screen(self.tmux("capture-pane", "-p", "-e", "-N"))

    def history(self):
        return self.tmux("capture-pane", "-p", "-J", "-S", "-")

    def wait(self, pattern, present=True):
        """Waits until a regular expression is on the screen, or no longer is."""
        def look():
            screen = self.screen()
            return bool(re.search(pattern, screen.text, re.M)) == present and screen
        try:
            return wait_for(look, f"'{pattern}' to {'come' if present else 'go'}")
        except AssertionError as error:
            raise AssertionError(f"{error}:\n{self.screen().text}") from None

    def viewer(self):
        """The process that the shell started."""
        shell = self.ask("pane_pid")
        with open(f"/proc/{shell}/task/{shell}/children") as children:
            return int(children.read().split()[0])


class ScreenCase(Case):
    def setUp(self):
        super().setUp()
        self.terminals = 0
        self.env = {name: value for name, value in self.env.items()
                    if not re.match("LC_|NO_COLOR|COLORTERM|TMUX$", name)} | {"LANG": "C.UTF-8"}

    def known_job(self, *text):
        """The recording that tests/screens/known-job.c describes."""
        self.recordings += 1
        path = self.folder / f"run-{self.recordings}.mpitop"
        self.run_command(BUILD / "tests" / "known-job", path, *text, errors="replace")
        return path

    def snapshot(self, path, *words, keys="", size="100x30", form="text", **options):
        return Screen(self.mpitop("snapshot", path, "--size", size, "--format", form, "--keys",
                                  keys, *words, encoding="utf-8", **options).stdout)

    def assert_shows(self, screen, *patterns):
        for pattern in patterns:
            self.assertTrue(re.search(pattern, screen.text, re.M),
                            f"no '{pattern}' in\n{screen.text}")

    def assert_lacks(self, screen, pattern):
        self.assertFalse(re.search(pattern, screen.text, re.M), f"'{pattern}' in\n{screen.text}")
