/* Reads what recording_moment() gives: where each rank and thread was at one time. */
#pragma once

#include "store/recording.h"
#include "wire/batch.h"

/* The end of its latest sample. */
int64_t moment_time(const struct wire_batch *moment);

/* NULL if the process, or that thread of it, had not been heard of. `sample` may be NULL. */
const struct wire_sample *moment_sample(const struct wire_batch *moment, uint32_t process);
const struct wire_state *moment_state(const struct wire_batch *moment,
                                      const struct wire_sample *sample, uint32_t thread);

/* The thread that stands for a rank: that longest in MPI, or else the main one, or any. */
const struct wire_state *moment_rank_state(const struct wire_batch *moment,
                                           const struct wire_sample *sample);

/*
 * How much a gauge that counts from its thread's start grew between two samples of a process, or
 * since that start if `first` is NULL. NAN if it is unknown.
 */
double moment_growth(const struct wire_batch *early, const struct wire_sample *first,
                     const struct wire_batch *late, const struct wire_sample *last, uint32_t thread,
                     enum wire_gauge gauge);
