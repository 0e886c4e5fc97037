/*
 * Which launch a process belongs to. The agent adds no MPI communication, so the ranks of one
 * MPI_COMM_WORLD can be recognised only by what their launcher gave them.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct world {
    uint64_t named; /* from the launcher's variables */
    bool hydra;     /* which names it only on the command line of its proxies */
};

/* Call this on the job's thread: MPI_Init changes the environment. */
struct world world_from_environment(void);

/* Equal for the ranks of one launch; 0 if the launcher is unknown. Reads files. */
uint64_t world_identity(const struct world *world);
