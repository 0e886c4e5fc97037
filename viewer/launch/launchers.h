/* What mpitop knows of the programs that start MPI jobs: their names, options and files. */
#pragma once

#include <stdbool.h>

struct launcher {
    const char *name;
    bool internal; /* the program behind a name that users type */
};

/* Ends with a NULL name. */
extern const struct launcher launchers[];

/* Whether a name without its folder is a launcher's, perhaps with a version or an MPI after it. */
bool launchers_include(const char *name);

/* The word most likely to be the MPI program, without its folder: "solver". */
const char *launchers_program(char *const *argv);

/*
 * False only if that is certain: the command is an MPI launcher, and no option, variable or file of
 * its own or of a scheduler names a host.
 */
bool launchers_may_leave_host(char *const *argv);

/* Whether the launchers on PATH have a setting with this in its name, in a file of their own. */
bool launchers_configured(const char *setting);
