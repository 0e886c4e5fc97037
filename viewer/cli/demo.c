/* mpitop demo: watches the built-in workload. */
#include "base/human.h"
#include "cli/watch.h"
#include "report/page.h"

#include <sched.h>
#include <unistd.h>

enum { OPTION_SECONDS = COMMAND_LONG_ONLY };
enum { USUAL_RANKS = 4, MAX_RANKS = 256, SECONDS_WATCHED = 60, SECONDS_UNWATCHED = 3 };

static int print_report(const char *path)
{
    struct error error;
    struct recording *recording = recording_open(path, &error);
    bool printed = recording && page_report(stdout, recording, &error);
    recording_close(recording);
    return printed ? STATUS_OK : command_error(&error);
}

static int run_workload(const struct watch *watch, struct launch launch, long ranks, long seconds)
{
    struct short_text count = human_format("%ld", ranks), duration = human_format("%ld", seconds);
    const char *work = command_installed("bin/mpitop-work");
    /* The workload is built with MPICH, and a plain mpiexec may be another MPI's. */
    const char *launcher = access(MPITOP_MPIEXEC, X_OK) == 0 ? MPITOP_MPIEXEC : "mpiexec";
    const char *argv[] = {launcher,      "-n", count.text,  work,          "powerdiff",
                          "--imbalance", "2",  "--seconds", duration.text, NULL};
    launch.job.argv = (char *const *)argv;
    launch.job.local = true;
    launch.quiet = !terminal_present();

    struct job_result result = {0};
    int status = watch_job(watch, &launch, &result);
    return launch.quiet && status == STATUS_OK && result.path[0] ? print_report(result.path)
                                                                 : status;
}

/* Ranks that share a cpu would be the top finding, in place of the imbalance. */
static long default_ranks(void)
{
    cpu_set_t cpus;
    bool few = sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) < USUAL_RANKS;
    return few ? 2 : USUAL_RANKS;
}

static int run(int argc, char **argv)
{
    struct launch launch = {0};
    struct watch watch = {0};
    long ranks = default_ranks();
    long seconds = terminal_present() ? SECONDS_WATCHED : SECONDS_UNWATCHED;
    for (int key; (key = command_option(argc, argv)) != -1;) {
        if (key == 'n')
            ranks = command_number(1, MAX_RANKS);
        else if (key == OPTION_SECONDS)
            seconds = command_number(1, 86400);
        else if (!watch_option(key, &watch))
            launch_option(key, &launch);
    }
    if (optind < argc)
        command_misuse("it takes only options, not '%s'", argv[optind]);
    return run_workload(&watch, launch, ranks, seconds);
}

const struct command command_demo = {
    .name = "demo",
    .arguments = "[OPTION]...",
    .summary = "watch the built-in workload",
    .details = "Runs mpitop-work on this host, with one rank given twice the work of the others. "
               "Without a terminal it runs for a few seconds and prints its report.",
    .options =
        (const struct command_option[]){
            {"ranks", 'n', "N", "run N ranks; by default 4, or 2 with fewer cpus"},
            {"seconds", OPTION_SECONDS, "S", "run that long; 60 by default"},
            LAUNCH_RECORDING_OPTIONS,
            WATCH_OPTIONS,
            {0},
        },
    .examples = "mpitop demo\n"
                "mpitop demo -n 8 --trace --view timeline\n",
    .run = run,
};
