/* Finds the command that the first word names. Any other word starts a job. */
#include "cli/command.h"

#include "base/array.h"
#include "base/spelling.h"
#include "store/recording.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

const struct command *const commands[] = {
    &command_watch,    &command_demo,   &command_record, &command_attach,   &command_replay,
    &command_snapshot, &command_report, &command_export, &command_diff,     &command_scale,
    &command_lab,      &command_doctor, &command_manual, &command_complete, NULL,
};

const struct command *command_named(const char *name)
{
    for (const struct command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    return NULL;
}

static void print_help(void)
{
    puts("usage: mpitop [OPTION]... LAUNCH...   run an MPI job, record it and show it live\n"
         "       mpitop                         list your running and recent jobs\n"
         "       mpitop COMMAND [ARGUMENT]...\n"
         "\n"
         "htop for MPI jobs: shows where an unmodified program's time goes, who makes whom wait\n"
         "and why it hangs, and leaves a recording.\n"
         "\n"
         "Commands:");
    for (const struct command *const *command = commands; *command; command++)
        if (!(*command)->unlisted)
            printf("  %-10s %s\n", (*command)->name, (*command)->summary);
    puts("\n"
         "Examples:\n"
         "  mpitop demo\n"
         "  mpitop mpiexec -n 8 ./app\n"
         "  mpitop record -o app.mpitop -- srun ./app\n"
         "  mpitop report app.mpitop\n"
         "\n"
         "'mpitop COMMAND --help' says more; 'mpitop --version' prints the version.");
}

static int run_help(const char *name)
{
    const struct command *command = name ? command_named(name) : NULL;
    if (command)
        command_help(command);
    else if (!name)
        print_help();
    else
        command_say("there is no command '%s'; 'mpitop --help' lists them", name);
    return command || !name ? STATUS_OK : STATUS_MISUSED;
}

/* Watches a job, unless the first word was meant as something else. */
static int run_job(int argc, char **argv)
{
    enum { NOT_FOUND = 127, TWO_SLIPS = 4 };
    const char *word = argv[1];
    if (recording_recognise(word)) {
        command_say("%s is a recording; put 'replay' or 'report' before it", word);
        return STATUS_MISUSED;
    }
    struct spelling nearest = {.typed = word};
    for (const struct command *const *command = commands; *command; command++)
        if (!(*command)->unlisted)
            spelling_offer(&nearest, (*command)->name);
    int status = command_run(&command_watch, argc, argv);
    if (status == NOT_FOUND && nearest.distance <= TWO_SLIPS)
        command_say("did you mean 'mpitop %s'?", nearest.best);
    return status;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2)
        return command_run(&command_attach, argc, argv);
    const char *word = argv[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
        return run_help(argv[2]);
    if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0) {
        puts("mpitop " MPITOP_VERSION);
        return STATUS_OK;
    }
    const struct command *command = command_named(word);
    return command ? command_run(command, argc - 1, argv + 1) : run_job(argc, argv);
}

static _Noreturn void out_of_memory(void)
{
    fputs("mpitop: out of memory\n", stderr);
    exit(STATUS_FAILED);
}

int main(int argc, char **argv)
{
    /* Only the character set follows the user: numbers are written one way everywhere. */
    setlocale(LC_CTYPE, "");
    array_on_exhaustion(out_of_memory);

    int status = dispatch(argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE && status == STATUS_OK)
        return command_fail("cannot write the output: %s", strerror(errno));
    return status;
}
