#include "stream/world.h"

#include "base/array.h"
#include "base/host.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_WRAPPERS = 16 }; /* between a launcher and its rank */

/* The first that is set counts: Open MPI's mpiexec runs inside a step of Slurm's, for one. */
static const char *const launch_variables[] = {
    "PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PALS_APID", "ALPS_APP_ID",
    "FLUX_JOB_ID",    "SLURM_STEP_ID",
};

struct world world_from_environment(void)
{
    struct world world = {.hydra = getenv("MPI_LOCALRANKID") != NULL};
    for (size_t i = 0; i < COUNT_OF(launch_variables) && !world.named; i++) {
        const char *value = getenv(launch_variables[i]);
        if (value)
            world.named = host_hash(i + 1, value);
    }
    return world;
}

/* All proxies of a launch call one port of mpiexec's, and each spawned world is another group. */
static uint64_t proxy_identity(pid_t pid)
{
    char path[32], line[4096];
    snprintf(path, sizeof path, "/proc/%d/cmdline", pid);
    size_t size = host_read(path, line, sizeof line);
    const char *port = NULL, *group = "", *option = "";
    for (const char *word = line; word < line + size; option = word, word += strlen(word) + 1) {
        if (strcmp(option, "--control-port") == 0)
            port = strrchr(word, ':');
        else if (strcmp(option, "--pgid") == 0)
            group = word;
    }
    return port ? host_hash(host_hash(0, port), group) : 0;
}

uint64_t world_identity(const struct world *world)
{
    pid_t ancestor = getppid();
    for (int i = 0; world->hydra && i < MAX_WRAPPERS && ancestor > 1; i++) {
        uint64_t identity = proxy_identity(ancestor);
        if (identity)
            return identity;
        ancestor = host_parent(ancestor);
    }
    return world->named;
}
