/*
 * The MPIs on this host, found by their compiler wrappers and launchers. With several installed the
 * name mpicc says nothing, so each tool is asked what it is.
 */
#pragma once

#include "base/error.h"

#include <limits.h>

/* A program runs only under a launcher of its own family. */
enum mpi_family { FAMILY_UNKNOWN, FAMILY_MPICH, FAMILY_OPEN_MPI, FAMILIES };

struct mpi_tool {
    char path[PATH_MAX]; /* empty if there is none */
    enum mpi_family family;
    char version[32];
};

struct mpi_tools {
    struct mpi_tool compiler, launcher;
};

/* "Open MPI", and "openmpi" as in the names of files. */
const char *mpis_title(enum mpi_family family);
const char *mpis_name(enum mpi_family family);

/*
 * Tools that go together, as a stb_ds array, with only their paths. First come those that "mpicc"
 * and "mpiexec" mean in a shell, then those of each folder of PATH and of mpitop's own build.
 */
struct mpi_tools *mpis_list(void);

/* Each runs the tool, to fill in its family and version. */
void mpis_ask_compiler(struct mpi_tool *compiler);
void mpis_ask_launcher(struct mpi_tool *launcher);

/* Keeps the jobs that this process starts with MPICH on this host, even in an allocation. */
void mpis_stay_local(void);

/* The first of the list whose two tools are MPICH's. */
bool mpis_find_mpich(struct mpi_tools *tools, struct error *error);
