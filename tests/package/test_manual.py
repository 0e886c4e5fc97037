"""The help, the man page and the completions agree, and real shells complete with them."""
import re
import shutil

from harness import BUILD, MPITOP, SOURCE
from screens.screen import ScreenCase, Terminal

SCRIPTS = SOURCE / "viewer" / "package"

# What is typed before Tab, and what it becomes.
COMPLETIONS = {
    "mpitop snaps": "mpitop snapshot",
    "mpitop report --for": "mpitop report --format",
    "mpitop report --format js": "mpitop report --format json",
    "mpitop report --format=ts": "mpitop report --format=tsv",
    "mpitop report -t a:b/c/count sol": "mpitop report -t a:b/c/count solver.mpitop",
    "mpitop record --output=sol": "mpitop record --output=solver.mpitop",
    "mpitop demo --theme mono": "mpitop demo --theme monochrome",
    "mpitop lab che": "mpitop lab check",
    "mpitop lab run -n 4 dead": "mpitop lab run -n 4 deadlock",
    "mpitop record --ports=5000 -- sha512s": "mpitop record --ports=5000 -- sha512sum",
    "mpitop --trace env cat sol": "mpitop --trace env cat solver.mpitop",
}


class Manual(ScreenCase):
    def helps(self):
        listed = self.mpitop("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        names = [line.split()[0] for line in listed.splitlines()]
        self.assertLessEqual({"watch", "report", "lab", "doctor"}, set(names))
        return {name: self.mpitop(name, "--help").stdout for name in names}

    def offers(self, *words):
        kind, *lines = self.mpitop("complete", "--", *words).stdout.splitlines()
        return [line.split("\t")[0] for line in lines] if kind == "words" else kind

    def test_the_man_page_has_all_of_the_help(self):
        page = BUILD / "package" / "mpitop.1.gz"
        complaints = self.run_command("mandoc", "-Tlint", "-Wwarning", page, status=None).stdout
        self.assertEqual([line for line in complaints.splitlines() if "date" not in line], [])
        shown = self.run_command("mandoc", "-Tascii", "-Owidth=1000", page).stdout
        shown = " ".join(re.sub(".\b", "", shown).split())
        for name, text in self.helps().items():
            self.assertRegex(text, r"Examples:\n(  #.*\n)*  .*mpitop")
            for line in text.splitlines()[3:]:
                if "--help" not in line and line != "Options:":
                    self.assertIn(" ".join(line.split()), shown, name)

    def test_every_option_is_offered_and_every_offered_value_is_taken(self):
        helps = self.helps()
        self.assertEqual(self.offers("help", ""), list(helps))
        for name, text in helps.items():
            options = re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", text.split("Options:")[1], re.M)
            self.assertEqual(self.offers(name, "--"), options)
            for option in options:
                values = self.offers(name, f"{option}=")
                refusal = self.mpitop(name, f"{option}=?", "--help", status=None).stderr
                if listed := re.search(r"takes ((?:[\w-]+, )*[\w-]+ or [\w-]+), not", refusal):
                    self.assertEqual(values, re.split(", | or ", listed[1]), (name, option))
                for value in values if isinstance(values, list) else []:
                    self.mpitop(name, f"{option}={value}", "--help")

    def complete_in(self, terminal):
        (self.folder / "solver.mpitop").touch()
        terminal.wait(r"^ready>")
        for typed, completed in COMPLETIONS.items():
            terminal.type(f"{typed}\t")
            terminal.wait(rf"^ready> {completed}$")
            terminal.press("C-u")

    def test_bash(self):
        terminal = Terminal(self)
        terminal.type(f"PATH={MPITOP.parent}:$PATH; . /usr/share/bash-completion/bash_completion; "
                      f". {SCRIPTS}/mpitop.bash; PS1='ready> '\n")
        self.complete_in(terminal)

    def test_zsh(self):
        shutil.copy(SCRIPTS / "mpitop.zsh", self.folder / "_mpitop")
        (self.folder / ".zshrc").write_text(
            f"path=({MPITOP.parent} $path) fpath=($ZDOTDIR $fpath) PS1='ready> '\n"
            "bindkey -e; autoload compinit; compinit -u -D\n")
        terminal = Terminal(self)
        terminal.type(f"ZDOTDIR={self.folder} exec zsh -d\n")
        self.complete_in(terminal)
