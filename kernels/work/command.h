/*
 * A subcommand of mpitop-work. Its options are rows of a table, which both parses the command line
 * and writes the help. main.c starts MPI, and prints a failure once for all ranks.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/failure.h"

/* For a count whose absence means something. No option can be given this value. */
#define COMMAND_UNSET SIZE_MAX

/* Exactly one of the pointers `count`, `real`, `choice`, `path` and `flag` is set. */
struct command_option {
    const char *name;
    const char *argument; /* its name in the help; a choice lists its `choices` instead */
    const char *help;
    size_t *count;
    double *real;
    double least, most; /* of a count or a real */
    int *choice;
    const char *const *choices; /* ends with NULL */
    const char **path;
    bool *flag;
};

struct command {
    const char *name;
    const char *summary;
    const char *description;
    const char *examples;
    const struct command_option *options; /* ends with a row without a name */
    const size_t *threads;                /* optional: where the options put the count of threads */
    /* Optional, before MPI starts: checks that the options go together. */
    bool (*prepare)(struct failure *failure);
    /* On all ranks, which all return the same. */
    bool (*run)(struct failure *failure);
};

extern const struct command command_powerdiff, command_reduce, command_multigrid;

/* Stores the options in the words after the command's name, and notes whether one is --help. */
bool command_parse(const struct command *command, int argc, char **argv, bool *help,
                   struct failure *failure);

void command_print_help(const struct command *command);

/* Prints on rank 0 only, and at once, also into a pipe. */
void command_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
