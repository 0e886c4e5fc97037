/*
 * Gets the agent into a job's ranks. Hydra and srun pass the environment on to other hosts by
 * themselves; Open MPI has to be told to.
 */
#pragma once

#include "launch/job_options.h"

/* Whether the agent is installed, and can be preloaded from where it is. */
bool environment_check(const struct job_options *options, struct error *error);

/*
 * For the child that becomes the job: sets the variables, and returns the words to execute. These
 * are the user's, but with the agent added wherever they give LD_PRELOAD a value of their own.
 */
char **environment_prepare(const struct job_options *options, const char *contact);
