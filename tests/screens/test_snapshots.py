"""What each screen shows, for a job whose figures are known (known-job.c) and for large ones."""
# labels: asan
import re
import xml.etree.ElementTree as xml

from harness import SOURCE
from screens.screen import VIEWS, ScreenCase, theme_colours

DARK = theme_colours("dark")

FACTS = {
    "overview": [r"Efficiency \S+ 68% +Load balance .*75% +Communication .*90%", "Rank 2 ",
                 r" 0 +alpha .* 40% +0% +1\.20 s", r" 2 +beta .* 10% +\+50% +0 s"],
    "timeline": [r"^│› 0 ", r"^│  3 ", "0:02", r"Rank 0 at 0:03\.9", "^╰.*~~",
                 "only totals"],
    "nodes": [r"0 +alpha +0-1 .* 50% .* 40% .*3\.00 MiB +0:0 1:1", r"│ 1 +4\.00 s.* 4\.00 s",
              r"│ 1 +4\.40 s\W+640 ms\W+1\.60 s\W+1\.28 s", r"│ 1:0 +2\.80 s\W+320 ms"],
    "calls": [r"MPI_Allreduce .* 71% +3\.68 s +2\.40 s +160 +23\.0 ms",
              r"MPI_Recv .* 26% +1\.36 s +1\.20 s +80",
              "min 320 ms  mean 920 ms  max 1.52 s"],
    "matrix": [r"│ +0 .*160 KiB", r"│ +2 .*2\.50 MiB", r"2 → 3 +2\.50 MiB"],
    "findings": [r"Load imbalance +3\.60 s .* 2[23]% +2 ", "Evidence", "Remedy"],
    "output": [r"00:04\.0 │ round 39: fine"],
    "help": [r"Enter +drill down", r"\\ F4 +filter rows"],
}


class KnownJob(ScreenCase):
    def setUp(self):
        super().setUp()
        self.path = self.known_job()

    def look(self, keys, *words, **options):
        return self.snapshot(self.path, *words, keys=keys, **options)

    def assert_framed(self, screen, width, height):
        """Every cell is there, and every box is whole."""
        self.assertEqual([len(row) for row in screen.rows], [width] * height)
        self.assertEqual(len({screen.text.count(corner) for corner in "╭╮╰╯"}), 1, screen.text)

    def test_every_view_at_several_sizes_in_two_themes(self):
        for view in VIEWS:
            for width, height, theme in (80, 24, "dark"), (120, 40, "light"), (213, 57, "dark"):
                with self.subTest(view=view, width=width):
                    colours = theme_colours(theme)
                    screen = self.look("", "--view", view, "--theme", theme, form="ansi",
                                       size=f"{width}x{height}")
                    self.assert_framed(screen, width, height)
                    self.assert_shows(screen, "known +simulated +4 ranks on 2 nodes",
                                      "ENDED 00:04.0", *FACTS[view])
                    self.assertEqual(screen.cell("mpitop").foreground, colours["accent"])
                    self.assertEqual(screen.cell("╭").background,
                                     {"dark": "#13161f", "light": "#fbfbf9"}[theme])
                    if view != "help":
                        tab = screen.cell(f"{VIEWS.index(view) + 1} {view.title()}")
                        self.assertEqual(tab.background, colours["accent"])

    def test_single_calls_have_their_colours_and_messages(self):
        screen = self.look("2 + + + + + End", form="ansi")
        x, y = screen.find("MPI_Recv")
        row = [cell.background for cell in screen.rows[y][5:-2]]
        runs = [colour for i, colour in enumerate(row) if i == 0 or colour != row[i - 1]]
        self.assertEqual(runs[-5:], [DARK[role] for role in
                                     ("compute", "wait", "p2p", "collective", "compute")])
        arrows = [at for at, cell in enumerate(screen.rows[y - 1]) if cell.text == "▼"]
        self.assertEqual(screen.rows[y][arrows[-1]].background, DARK["p2p"])
        self.assert_shows(self.look(f"2 + + + + + Click:{x},{y}"), "Rank 3 at",
                          r"MPI_Recv  took 32\.0 ms +waited 30\.0 ms +at step known\.c:20",
                          r"receive from rank 2, tag 7, 64\.0 KiB, on MPI_COMM_WORLD")

    def test_drilling_down_and_back(self):
        way = ["3 Down Enter", "Down Enter", "Enter", "Enter"]
        facts = [r"all › beta  .*\n(.*\n)*│. +2 +beta", r"Rank 3 on beta, pid 103",
                 r"› thread 1 .*\n(.*\n)*.*MPI_Recv .* 80% +1\.28 s", r"MPI_Recv step known\.c:20"]
        for depth in range(len(way)):
            keys = " ".join(way[:depth + 1])
            self.assert_shows(self.look(keys), facts[depth])
            self.assertEqual(self.look(keys + " Esc" * (depth + 1)).text, self.look("3 Down").text)

    def test_sort_filter_and_search(self):
        def ranks(keys):
            return re.findall(r"^│(.) +(\d) +(?:alpha|beta)", self.look(keys).text, re.M)

        def order(keys):
            return "".join(rank for _, rank in ranks(keys))

        x, y = self.look("").find("WAIT")
        self.assertEqual([order(keys) for keys in ("", "I", f"Click:{x},{y}", "> > > I")],
                         ["0123", "3210", "0132", "2013"])
        self.assertEqual([order(keys) for keys in ("\\ BETA", "\\ beta Enter Esc")], ["23", "0123"])
        for keys, rank in ("/ bet", "2"), ("/ bet Enter n", "3"), ("/ bet Enter n n", "2"):
            self.assertIn(("›", rank), ranks(keys))
        self.assert_shows(self.look("3 < <", size="140x30"), "WORK▼")
        self.assert_shows(self.look("/ gamma"), "Nothing here matches 'gamma'")

    def test_a_range_applies_to_every_screen(self):
        for keys, fact in ("1", r" 0 +alpha .* 300 ms"), ("3", r"│ 0:0 +400 ms"), \
                          ("4", r"MPI_Allreduce .* 920 ms +600 ms +40 "), ("5", "640 KiB"):
            self.assert_shows(self.look(f"@ 1-2 Enter {keys}"), r"range 0:01\.00 to 0:02\.00", fact)
        self.assertEqual(self.look("@ 1 Enter v @ 2 Enter v 4").lines[1:],
                         self.look("@ 1-2 Enter 4").lines[1:])
        self.assertEqual(self.look("@ 1-2 Enter x 4").text, self.look("4").text)
        self.assert_shows(self.look("@ 9-10 Enter"), "holds none of the run")

    def test_a_moment_shows_nothing_of_its_future(self):
        self.assert_shows(self.look("4", "--at", "1"), "PAUSED 00:01.0", r"MPI_Send .* 40\.0 ms")
        output = self.look("7", "--at", "1")
        self.assert_shows(output, "round 9:")
        self.assert_lacks(output, "round 10:")
        self.assert_shows(self.look(", , . f", "--at", "1"), r"PAUSED 2x 00:00\.9")

    def test_any_table(self):
        self.assert_shows(self.look(": rank/type/count Space where Space node=1 Enter t"),
                          r"│ +2 +3 ", r"MPI_Allreduce\W+40\W+40")
        self.assert_shows(self.look(": bin/node/sum(wait) Enter"), r"50 bins of 80\.0 ms", "node 1")
        self.assert_shows(self.look(": rank/tipe/count Enter"), "tipe.*type", "Table  rank/tipe")

    def test_regions_sources_and_evidence(self):
        self.assert_shows(self.look("4", size="130x30"), r"1\.25 KiB +320 ms +920 ms +1\.52 s")
        self.assert_shows(self.look("4 Tab Tab"), r"solve .* 4[78]% +7\.60 s +0 s +160 ",
                          "Its efficiency .* 68% +Load balance 68% +Communication 100%")
        (self.folder / "known.c").write_text("".join(f"\tline {n};\r\n" for n in range(1, 60)))
        self.assert_shows(self.look("4 Tab"), r"  29  line 29;", r"▶  30  line 30; +│")
        self.assert_shows(self.look("6 Enter"), r"\[2 Timeline\]", r"^│› 2 ")

    def test_output_scrolls_and_searches(self):
        self.assert_shows(self.look("7 Home"), "round 0:", "scrolled back", "! round 5: slow")
        self.assert_shows(self.look("7 Home Down End"), "round 39:", "at the end")
        screen = self.look("7 / SLOW Enter", form="ansi")
        self.assertEqual(screen.find("round 5")[1], 2)
        self.assertEqual(screen.cell("slow").background, DARK["key"])
        self.assertEqual(re.findall(r"round (\d+)", self.look("7 \\ 7:").text),
                         ["7", "17", "27", "37"])

    def test_fewer_colours_and_characters(self):
        for depth, valid in ("256", range(16, 256)), ("16", range(16)), ("8", range(8)):
            colours = self.look("", "--colours", depth, form="ansi").colours()
            self.assertLessEqual(colours, set(valid))
            self.assertGreaterEqual(len(colours), 6)
        plain = self.look("2 + + + + +", form="ansi", env={"NO_COLOR": "1"})
        self.assertEqual(plain.colours(), set())
        self.assert_shows(plain, "· compute █ wait ▒ p2p ▓ collective", "█{5}.▓+·+")
        for view in VIEWS:
            screen = self.look("", "--view", view, env={"LANG": "C"})
            self.assertTrue(screen.text.isascii() and "??" not in screen.text, screen.text)

    def test_too_small(self):
        self.assert_shows(self.look("", size="39x24"), "Too small: mpitop needs 40x12")
        self.assert_shows(self.look("", size="40x12"), "Efficiency .* 68%")

    def test_a_recording_cut_short_says_so(self):
        self.path.write_bytes(self.path.read_bytes()[:self.path.stat().st_size // 2])
        self.assert_shows(self.look(""), r"^ ! .*(cut|ends|short)", r" 2 +beta .* 10%")

    def test_wrong_calls(self):
        for words, status, cause in ((["--view", "matrics"], 2, "matrix"),
                                     (["--size", "80"], 2, "120x40"),
                                     (["--theme", "ligth"], 1, "did you mean 'light'")):
            self.assertIn(cause, self.mpitop("snapshot", self.path, *words, status=status).stderr)
        self.assertIn("needs a terminal", self.mpitop("replay", self.path, status=1).stderr)
        self.assertIn("absent", self.mpitop("snapshot", "absent", status=1).stderr)
        self.assertIn("neither a file nor", self.mpitop("attach", "77", status=1).stderr)


class Names(ScreenCase):
    def test_text_stays_text(self):
        path = self.known_job("計算 <b>&\x1b]0;t\x07\x1b[31me\u0301\u202e\u009b\udcff")
        for keys in "1", "2 + + + + +", "3", "4 Tab", "4 Tab Tab", "5 b", "6", "7", "1 End Enter":
            with self.subTest(keys=keys):
                screen = self.snapshot(path, keys=keys, form="ansi")
                self.assertEqual([len(row) for row in screen.rows], [100] * 30)
                self.assertNotRegex(screen.text, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
                self.assertFalse([colour for colour in screen.colours() if isinstance(colour, int)])
                picture = self.mpitop("snapshot", path, "--keys", keys, "--format", "svg",
                                      env={"LANG": "C"}, encoding="utf-8").stdout
                self.assertRegex("".join(xml.fromstring(picture).itertext()), "計算 ?<b>&")
        self.assert_shows(self.snapshot(path, keys="7"), r"round 39: 計算 <b>&e")


class LargeJob(ScreenCase):
    def test_an_outlier_stays_visible(self):
        path = self.simulate(1024, 6, 64)
        slow, = self.report(path)["findings"][0]["ranks"]
        self.assert_shows(self.snapshot(path, size="80x24"), rf"^│› +{slow} ")
        timeline = self.snapshot(path, keys="2", size="80x24")
        self.assertEqual(re.findall(r"◀(\d+)", timeline.text), [str(slow)])
        self.assert_shows(timeline, "0-63 ", "960-1023 ")
        self.assert_shows(self.snapshot(path, keys=f"2 / {slow} Enter Enter Enter", size="80x24"),
                          rf"^│› *{slow} ")
        heaviest = re.search(r"\d+ → \d+", self.snapshot(path, keys="5").text)[0]
        self.assert_shows(self.snapshot(path, keys="5 Enter", size="80x24"),
                          heaviest + " .* rows send to columns")


class StatisticsFile(ScreenCase):
    def test_tables_and_what_is_unavailable(self):
        path = SOURCE / "tests" / "data" / "classic.tsv"
        self.assert_shows(self.snapshot(path), "4 bins of 250 ms, up to 900 ms", "node 0", "node 1",
                          "█", "ranks are unavailable")
        self.assert_shows(self.snapshot(path, keys="3"), r"1:0\W+200 ms\W+400 ms\W+400 ms",
                          r"node/type/sum\(duration\) unavailable")
        self.assert_shows(self.snapshot(path, keys="Enter m"), r"0\.50*\W+900 ms\W+100 ms")
        self.assert_shows(self.snapshot(path, keys="Enter Tab Tab"), "node/cpu.* 3 of 3")
        self.assert_shows(self.snapshot(path, keys=": rank/type/count Enter"), "unavailable")
        for keys in "24567":
            self.assert_shows(self.snapshot(path, keys=keys), "Unavailable")

    def test_our_own_tsv(self):
        path = self.folder / "own.tsv"
        path.write_text(self.mpitop("report", self.known_job(), "--format", "tsv").stdout)
        self.assert_shows(self.snapshot(path, keys="3"), *FACTS["nodes"][1:])


class Themes(ScreenCase):
    def write(self, name, text):
        path = self.folder / "config" / "mpitop" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def test_the_users_own_theme_and_settings(self):
        job = self.known_job()
        self.write("themes/mine.ini", "[colours]\naccent = #123456\n")
        self.write("settings.ini", "[viewer]\ntheme = mine\n")
        screen = self.snapshot(job, form="ansi")
        self.assertEqual(screen.cell("mpitop").foreground, "#123456")
        self.assertEqual(screen.cell("Load").foreground, DARK["text"])

        theme = self.write("themes/mine.ini", "[colours]\n\nacent = red\n")
        self.assertIn(f"{theme}:3: 'acent' is no role; did you mean 'accent'?",
                      self.mpitop("snapshot", job).stderr)

    def test_every_theme_that_is_shipped_loads(self):
        job = self.known_job()
        names = sorted(path.stem for path in (SOURCE / "themes").glob("*.ini"))
        start = names.index("dark")
        for presses in range(1, len(names) + 1):
            self.assert_shows(self.snapshot(job, keys="T" * presses),
                              f"Theme: {names[(start + presses) % len(names)]}$")
        self.assertEqual(self.snapshot(job, "--theme", "monochrome", form="ansi").colours(), set())
        self.assertFalse((self.folder / "config").exists())
