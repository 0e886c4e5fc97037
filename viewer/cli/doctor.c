/* mpitop doctor: lists the MPIs, tries a job with each, and says how to mend what fails. */
#include "cli/launch.h"

#include "base/array.h"
#include "base/human.h"
#include "base/text.h"
#include "base/utf8.h"
#include "launch/command_line.h"
#include "launch/trial.h"

#include <string.h>
#include <unistd.h>

enum level { FINE, NOTE, FAULT };
enum { MOST_LINES = 8 };

#define INDENT "        "
#define MEND   INDENT "Mend: "

static int faults;

__attribute__((format(printf, 2, 3))) static void report(enum level level, const char *format, ...)
{
    static const char *const leads[] = {"  ok    ", "  note  ", "  FAIL  "};
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    text_wrap(stdout, leads[level], text, MOST_LINES);
    fflush(stdout);
    free(text);
    faults += level == FAULT;
}

static bool installed(const char *relative)
{
    return access(command_installed(relative), R_OK) == 0;
}

static bool has_agent(enum mpi_family family)
{
    return installed(human_format("lib/mpitop/libmpitop-%s.so", mpis_name(family)).text);
}

static void check_installation(void)
{
    static const char *const parts[] = {"lib/mpitop/libmpitop.so",
                                        "lib/mpitop/libmpitop-unwatched.so", "bin/mpitop-work",
                                        "share/mpitop/themes", "share/mpitop/labs/common"};
    text_print(stdout, "", MOST_LINES, "mpitop " MPITOP_VERSION " in %s", command_installed(""));
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (!installed(parts[i]))
            report(FAULT, "%s is missing.", parts[i]);
    if (faults)
        text_print(stdout, MEND, MOST_LINES,
                   "Install mpitop again, and keep its bin, lib and share together.");
    for (int family = FAMILY_MPICH; family < FAMILIES; family++)
        report(has_agent(family) ? FINE : NOTE, "There is %s agent for %s.",
               has_agent(family) ? "an" : "no", mpis_title(family));
    if (!utf8_locale())
        report(NOTE, "The locale is not UTF-8, so the screens are drawn in ASCII. "
                     "LANG=C.UTF-8 gives finer charts.");
}

static void quote(const char *output)
{
    int lines = 0;
    for (const char *at = output; at && *at && lines < MOST_LINES; at += *at == '\n') {
        int length = (int)strcspn(at, "\n");
        if ((int)strspn(at, "-= \t") < length)
            lines += text_print(stdout, INDENT "> ", 2, "%.*s", length, at);
        at += length;
    }
}

static const char *remedy_for(const struct trial *trial, enum mpi_family family)
{
    if (trial->outcome == TRIAL_UNWATCHED && family && !has_agent(family))
        return "Build mpitop again with this MPI's mpicc on the PATH, so that it gets an agent.";
    return trial_remedy(trial->outcome);
}

/* Frees the trial, and returns whether it went well. */
static bool report_trial(struct trial trial, const char *what, enum mpi_family family)
{
    bool fine = trial.outcome == TRIAL_WATCHED;
    report(fine ? FINE : FAULT, "%s %s.", what, trial_summary(trial.outcome));
    if (!fine) {
        quote(trial.detail);
        text_print(stdout, MEND, MOST_LINES, "%s", remedy_for(&trial, family));
    }
    free(trial.detail);
    return fine;
}

static void report_tool(const char *role, const struct mpi_tool *tool)
{
    if (tool->family)
        report(FINE, "The %s %s is of %s%s%s.", role, tool->path, mpis_title(tool->family),
               *tool->version ? " " : "", tool->version);
    else if (*tool->path)
        report(NOTE, "The %s %s does not work, or is of another MPI.", role, tool->path);
    else
        report(NOTE, "It has no %s.", role);
}

struct checkup {
    int watched;   /* trials that went well */
    bool workload; /* has been tried */
    bool course;   /* can be taken */
};

static void check_mpi(struct checkup *checkup, struct mpi_tools *tools)
{
    struct mpi_tool *compiler = &tools->compiler, *launcher = &tools->launcher;
    mpis_ask_compiler(compiler);
    mpis_ask_launcher(launcher);
    enum mpi_family family = compiler->family ? compiler->family : launcher->family;
    printf("\n%s\n", mpis_title(family));
    report_tool("compiler", compiler);
    report_tool("launcher", launcher);
    if (launcher->family && launcher->family != family) {
        report(FAULT, "They are of different MPIs: N ranks would start as N jobs of one.");
        text_print(stdout, MEND, MOST_LINES,
                   "Call both by their full names, as mpicc.%s and mpiexec.%s, or load one "
                   "MPI's module alone. On Debian: sudo update-alternatives --config mpi, "
                   "and --config mpirun.",
                   mpis_name(family), mpis_name(family));
        return;
    }
    if (family == FAMILY_OPEN_MPI && geteuid() == 0 && !getenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM")) {
        report(NOTE, "No job was tried: Open MPI refuses root. Work as another user.");
        return;
    }
    if (*compiler->path && *launcher->path) {
        bool fine = report_trial(trial_build_and_run(tools, launch_defaults()),
                                 "A new program on two ranks", family);
        checkup->watched += fine;
        checkup->course |= fine && family == FAMILY_MPICH;
    }
    if (launcher->family == FAMILY_MPICH && !checkup->workload) {
        const char *work = command_installed("bin/mpitop-work");
        checkup->watched += report_trial(trial_run(launcher, work, launch_defaults()),
                                         "The demo's program, mpitop-work, on two ranks", family);
        checkup->workload = true;
    }
}

static void conclude(const struct checkup *checkup)
{
    char path[PATH_MAX];
    printf("\nIn all\n");
    if (command_line_find("srun", path))
        report(NOTE,
               "Slurm's %s was not tried, as it would queue a job. MPICH needs "
               "srun --mpi=pmi2, and Open MPI --mpi=pmix.",
               path);
    if (!checkup->course)
        report(NOTE, "The labs need MPICH with its headers, and a C compiler.");
    if (!checkup->watched) {
        report(FAULT, "No job could be watched.");
        text_print(stdout, MEND, MOST_LINES,
                   "Load your MPI's module, or install one. On Debian: sudo apt-get install "
                   "mpich libmpich-dev gcc");
    } else if (faults) {
        report(FAULT, "Some jobs can be watched, but see the fault%s above.", text_plural(faults));
    } else {
        report(FINE, "mpitop is ready. Try: mpitop demo");
    }
}

static int run(int argc, char **argv)
{
    command_option(argc, argv);
    if (optind < argc)
        command_misuse("it takes no arguments, not '%s'", argv[optind]);
    check_installation();
    struct checkup checkup = {0};
    struct mpi_tools *list = mpis_list();
    for (size_t i = 0; i < arrlenu(list); i++)
        check_mpi(&checkup, &list[i]);
    conclude(&checkup);
    arrfree(list);
    return faults ? STATUS_FAILED : STATUS_OK;
}

const struct command command_doctor = {
    .name = "doctor",
    .arguments = "",
    .summary = "check this installation and the MPIs that it finds",
    .details =
        "Lists mpitop's agents, and the compiler wrappers and launchers on the PATH. With each "
        "MPI it builds a small program, records it on two ranks of this host and reads the "
        "recording. It says how to mend what fails, and then exits with 1.",
    .examples = "# on a cluster, first load the module of the MPI that you use\n"
                "mpitop doctor\n",
    .run = run,
};
