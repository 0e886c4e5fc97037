/* mpitop-work: the MPI program that the demo and the labs watch. */
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "reduce/team.h"
#include "work/command.h"

enum status { SUCCESS, FAILURE, WRONG_CALL };

static const struct command *const commands[] = {&command_powerdiff, &command_reduce,
                                                 &command_multigrid, NULL};

/* What the command line asks for. With `help`, there may be no command. */
struct request {
    const struct command *command;
    bool help, version;
};

static void print_overview(void)
{
    puts("usage: mpitop-work COMMAND [OPTION...]\n\n"
         "Small MPI workloads to watch with mpitop. Start them with MPICH's mpiexec.\n\n"
         "Commands:");
    for (int i = 0; commands[i]; i++)
        printf("  %-11s%s\n", commands[i]->name, commands[i]->summary);
    puts("\n'mpitop-work COMMAND --help' lists a command's options.\n\n"
         "Example:\n"
         "  mpitop mpiexec -n 4 mpitop-work powerdiff --imbalance 2 --seconds 30");
}

static bool parse(int argc, char **argv, struct request *request, struct failure *failure)
{
    if (argc < 2)
        return failure_set(failure, "a command is missing");
    request->help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0;
    request->version = strcmp(argv[1], "--version") == 0;
    if (request->help || request->version)
        return true;

    for (int i = 0; commands[i]; i++)
        if (strcmp(argv[1], commands[i]->name) == 0)
            request->command = commands[i];
    const struct command *command = request->command;
    if (!command)
        return failure_set(failure, "there is no command '%s'", argv[1]);
    return command_parse(command, argc - 1, argv + 1, &request->help, failure) &&
           (request->help || !command->prepare || command->prepare(failure));
}

/*
 * Idle OpenMP threads spin, on cores that other ranks may need, and a profile shows them as busy.
 * The runtime reads its settings before main, so changing one takes a fresh start. If that fails,
 * the program is only slower.
 */
static void restart_with_sleeping_threads(char **argv)
{
    if (!getenv("OMP_WAIT_POLICY") && setenv("OMP_WAIT_POLICY", "passive", 0) == 0)
        execv((const char *)getauxval(AT_EXECFN), argv);
}

static enum status serve(const struct request *request, struct failure *failure)
{
    if (request->version)
        command_say("mpitop-work %s\n", MPITOP_VERSION);
    else if (request->command && !request->help)
        return request->command->run(failure) ? SUCCESS : FAILURE;
    else if (team_rank(MPI_COMM_WORLD) == 0)
        request->command ? command_print_help(request->command) : print_overview();
    return SUCCESS;
}

int main(int argc, char **argv)
{
    struct request request = {0};
    struct failure failure = {""};
    bool understood = parse(argc, argv, &request, &failure);
    if (request.command && request.command->threads && *request.command->threads > 1)
        restart_with_sleeping_threads(argv);

    /* Threads compute, but only this one calls MPI. */
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    enum status status =
        team_agree(understood, MPI_COMM_WORLD, &failure) ? serve(&request, &failure) : WRONG_CALL;
    if (status != SUCCESS && team_rank(MPI_COMM_WORLD) == 0) {
        fprintf(stderr, "mpitop-work: %s\n", failure.text);
        if (status == WRONG_CALL)
            fprintf(stderr, "Try 'mpitop-work %s%s--help'.\n",
                    request.command ? request.command->name : "", request.command ? " " : "");
    }
    MPI_Finalize();
    return status;
}
