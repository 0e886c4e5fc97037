/* mpitop record: runs a job and records it, without a screen. */
#include "cli/launch.h"

static int run(int argc, char **argv)
{
    struct launch launch = {0};
    for (int key; (key = command_option(argc, argv)) != -1;)
        launch_option(key, &launch);
    if (optind == argc)
        command_misuse("give the command that starts the job, such as: "
                       "mpitop record -- mpiexec -n 4 ./app");
    launch.job.argv = argv + optind;
    struct job_result result;
    launch_run(&launch, &result);
    return result.status;
}

const struct command command_record = {
    .name = "record",
    .arguments = "[OPTION]... [--] LAUNCH...",
    .summary = "run a job and record it, without a screen",
    .details = "LAUNCH is any command that starts MPI programs: mpiexec, srun or a script. The job "
               "keeps its stdin, stdout and stderr, gets the signals that mpitop gets, and gives "
               "mpitop its exit status. Deadlocks and stalls are reported on stderr when they "
               "happen, and a summary at the end.\n\n"
               "Where a TCP port is needed, MPITOP_INTERFACE in the environment is the default for "
               "--interface.",
    .options = (const struct command_option[]){LAUNCH_OPTIONS, {0}},
    .examples = "mpitop record -- mpiexec -n 4 ./solver\n"
                "# in a batch script; watch it from the login node with `mpitop attach`\n"
                "mpitop record -o solver.mpitop --on-deadlock=abort -- srun ./solver\n",
    .launches = true,
    .run = run,
};
