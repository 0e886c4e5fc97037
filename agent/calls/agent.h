/* What the preload and an agent know of each other. */
#pragma once

#include "calls/functions.h"

struct agent {
    void (*region_begin)(const char *name);
    void (*region_end)(const char *name);
    const void *wrappers[SYMBOLS];
};

/*
 * An agent's only export. `real` has the library's PMPI_ function for each symbol, or NULL; it and
 * `library`, the MPI's name and version, must last. Returns NULL if no collector is waiting.
 */
typedef const struct agent *agent_entry(void *const real[SYMBOLS], const char *library);

#define AGENT_ENTRY "mpitop_agent"
