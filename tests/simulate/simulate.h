/*
 * A simulated job, for tests and benchmarks at sizes that no test machine can run: a stencil code
 * on a grid of ranks, with uneven and drifting load, changing phases and one slow rank. The same
 * seed gives the same job. `simulate-job` in tests/bench writes one from the command line.
 */
#pragma once

#include "base/error.h"
#include "wire/batch.h"
#include "wire/record.h"

struct simulation {
    uint32_t ranks, ranks_per_node;
    int64_t duration;
    uint64_t seed;
};

/* Gives every record of the job as it starts, or as it has ended. Strings last for the call. */
void simulate_records(const struct simulation *simulation, bool ended,
                      void (*take)(void *context, const struct wire_record *record), void *context);

/* Appends the `index`th sample of a rank, waits included. Returns false if it is past the end. */
bool simulate_sample(const struct simulation *simulation, uint32_t rank, int64_t index,
                     struct wire_batch *batch);

/* Writes the whole job to a new file through the real writer, marked as simulated. */
bool simulate_recording(const struct simulation *simulation, const char *path, struct error *error);

/* The next of a seeded series of random numbers (splitmix64). */
uint64_t simulate_random(uint64_t *state);
