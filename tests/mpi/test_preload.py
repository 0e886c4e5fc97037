"""The preload covers every function of both MPIs, and stays out of the way wherever it lands."""
import re
from pathlib import Path

from harness import BUILD, SOURCE, launcher, tool
from samples import AgentCase

GUESTS = SOURCE / "tests" / "mpi" / "guests"
LIBRARIES = BUILD / "lib" / "mpitop"
UNTIMED = re.compile(r"MPI_T_|MPI_Abi_|MPI_Wti|MPI_Aint_|"
                     r".*_(\w2\w|c2f08|f082\w|f2f08|toint|fromint)$")


class Preload(AgentCase):
    def exports(self, library):
        listing = self.run_command("nm", "-D", "--defined-only", library).stdout
        return set(re.findall(r" [TW] (\w+)$", listing, re.M))

    def build(self, compiler, output, source, *flags):
        self.run_command(compiler, f"-I{SOURCE / 'agent'}", "-o", output, GUESTS / source, *flags,
                         f"-Wl,-rpath,{self.folder}")
        return self.folder / output

    def build_solver(self, mpi, *flags):
        mpicc = tool(mpi, "mpicc")
        self.build(mpicc, "libsolve.so", "library.c", "-shared", "-fPIC", *flags)
        return self.build(mpicc, "solver", "program.c", "-L.", "-lsolve", *flags)

    def test_every_function_of_the_library_is_in_the_table(self):
        self.each_mpi(self.check_table)

    def check_table(self, mpi):
        linked = self.run_command("ldd", self.build_solver(mpi)).stdout
        library = re.search(r"libmpi(?:ch)?\.so\S* => (\S+)", linked)[1]
        theirs = self.exports(library)
        timed = {name for name in theirs if name.startswith("MPI_") and f"P{name}" in theirs
                 and not name.isupper() and not UNTIMED.match(name)}
        ours = self.exports(LIBRARIES / "libmpitop.so")
        self.assertGreater(len(timed), 300)
        self.assertEqual(timed - ours, set())
        self.assertEqual({f"P{name}" for name in timed} - ours, set())
        self.check_parameters(mpi, timed)

    def check_parameters(self, mpi, timed):
        """A row may pass on more parameters than one of its forms has, but never fewer."""
        def declared(prefix, source):
            self.run_command(tool(mpi, "mpicc"), "-D_GNU_SOURCE", f"-I{SOURCE / 'agent'}",
                             "-fsyntax-only", "-aux-info", "found", source)
            found = re.findall(rf"extern \w+ {prefix}(MPIX?_\w+) \((.*?)\);",
                               (self.folder / "found").read_text())
            return {name: listed.count(",") + 1 for name, listed in found}

        ours = {}
        for source in (SOURCE / "agent" / "calls").glob("*.c"):
            ours |= declared("wrap_", source)
        theirs = declared("P", GUESTS / "library.c")
        self.assertEqual({name for name in timed & set(theirs) if ours[name] != theirs[name]}
                         - {"MPI_Type_get_contents", "MPI_Type_get_envelope", "MPI_Grequest_start"},
                         set())

    def test_it_needs_only_libc_and_the_agents_export_one_name(self):
        needed = self.run_command("readelf", "-d", LIBRARIES / "libmpitop.so").stdout
        self.assertLessEqual(set(re.findall(r"NEEDED.*\[lib(\w+)", needed)), {"c", "dl", "pthread"})
        self.each_mpi(lambda mpi: self.assertEqual(self.exports(LIBRARIES / f"libmpitop-{mpi}.so"),
                                                   {"mpitop_agent"}))

    def test_an_unknown_mpi_runs_untouched_and_is_named(self):
        self.build("cc", "libstrange.so", "library.c", "-DSTRANGER", "-shared", "-fPIC")
        stranger = self.build("cc", "stranger", "program.c", "-DSTRANGER", "-L.", "-lstrange")
        _, job = self.record(stranger, status=4)
        self.assertEqual(job.stdout, "36\n")
        self.assertIn("Strange MPI 1.2", job.stderr)

    def test_a_program_without_mpi_finds_none(self):
        serial = self.build("cc", "serial", "program.c", "-DSERIAL", "-fPIC", "-Wl,-z,now")
        self.assertEqual(self.record(serial, status=None)[1].stdout, "serial\n")

    def test_without_a_collector_calls_are_only_forwarded(self):
        self.each_mpi(lambda mpi: self.run_command(
            *launcher(2, mpi), self.build_solver(mpi),
            env=dict(LD_PRELOAD=str(LIBRARIES / "libmpitop.so"))))

    def test_sites_in_libraries_and_stripped_programs(self):
        def check(mpi):
            run = self.observe(*launcher(1, mpi), self.build_solver(mpi, "-g"))
            [site] = run.sites_of(type="MPI_Barrier", region="solving")
            self.assertEqual(Path(site["module"]).name, "libsolve.so")
            self.assertEqual(site["function"], "solve")
            source = Path(site["file"]).read_text().splitlines()
            self.assertIn("site: solve", source[site["line"] - 1])

            run = self.observe(*launcher(1, mpi), self.build_solver(mpi, "-s"))
            sites = self.table(run.path, "site/type/count")
            self.assertRegex(next(s for s in sites if sites[s]["MPI_Barrier"]), r"^solve\b")
            self.assertRegex(next(s for s in sites if sites[s]["MPI_Init"]), r"^solver\+0x")
        self.each_mpi(check)

    def test_another_profiler_works_before_and_behind_it_and_through_a_shell(self):
        def check(mpi):
            solver = self.build_solver(mpi)
            profiler = self.build(tool(mpi, "mpicc"), "libprofiler.so", "library.c", "-DPROFILER",
                                  "-shared", "-fPIC")
            for order in f"{profiler}:$LD_PRELOAD", f"$LD_PRELOAD:{profiler}":
                run = self.observe(*launcher(1, mpi), "sh", "-c", f"LD_PRELOAD={order} {solver}; :")
                self.assertEqual(run.job.stdout, "profiler saw a barrier\n")
                self.assertEqual(run.calls(), dict(Init=1, Barrier=1, Finalize=1))
        self.each_mpi(check)

    def test_only_one_program_of_several_is_watched(self):
        def check(mpi):
            solver = self.build_solver(mpi)
            run = self.observe(*launcher(1, mpi), "env", "-u", "LD_PRELOAD", solver, ":",
                               "-n", 1, solver)
            self.assertEqual(run.by("rank", "count", type="MPI_Barrier"), {1: 1})
        self.each_mpi(check)
