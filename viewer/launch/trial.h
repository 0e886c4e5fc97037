/* Records a job of two ranks on this host, to find out at which step watching an MPI fails. */
#pragma once

#include "launch/job.h"
#include "launch/mpis.h"

enum trial_outcome {
    TRIAL_WATCHED,
    TRIAL_UNBUILT,
    TRIAL_UNRECORDED,
    TRIAL_HUNG,
    TRIAL_FAILED,
    TRIAL_UNWATCHED,
    TRIAL_APART,
    TRIAL_OUTCOMES
};

struct trial {
    enum trial_outcome outcome;
    char *detail; /* lines from whatever failed, for the caller to free; may be NULL */
};

/* Set `libraries` and `collector` in the options. The program gets the argument --version. */
struct trial trial_run(const struct mpi_tool *launcher, const char *program,
                       struct job_options options);

/* The same for a small program that is built for the purpose. */
struct trial trial_build_and_run(const struct mpi_tools *tools, struct job_options options);

/* The end of a sentence about the program, and a sentence on what to do. */
const char *trial_summary(enum trial_outcome outcome);
const char *trial_remedy(enum trial_outcome outcome);
