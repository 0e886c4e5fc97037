/*
 * Simulated samples with no sense but every shape, for property tests: processes that start and end
 * apart, samples out of step and late, several threads, repeated keys, and spans.
 */
#pragma once

#include "store/catalog.h"
#include "wire/batch.h"

struct random_job {
    struct catalog catalog;
    struct wire_batch all; /* every sample, as it was given to the writer */
    char path[64];
    char *output; /* a stb_ds array of what the job printed */
};

/* Makes a job of about `frames` frames and writes its recording to a temporary file. */
void random_job_make(struct random_job *job, uint64_t seed, int frames);
void random_job_remove(struct random_job *job);

/* A random number from 0 to `limit` - 1. */
int64_t random_below(uint64_t *state, int64_t limit);
