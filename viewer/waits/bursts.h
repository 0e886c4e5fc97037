/* The burst that makes each process late: where it most exceeds the others' time. */
#pragma once

#include "wire/batch.h"

/* All zero knows of none. */
struct bursts {
    struct burst_total *totals;
    struct region_total *regions;
    struct burst_choice *choices; /* by process */
    struct wire_cell *spare;
};

void bursts_free(struct bursts *bursts);

/* Waiting of each pattern, by enum wire_awaits, in nanoseconds. */
struct blame {
    double time[WIRE_AWAITS_COUNT];
};

/*
 * Moves the blame of each process that has a sample into new cells under its burst. One that
 * hardly left MPI keeps its earlier burst. `owed` is a stb_ds array, by process.
 */
void bursts_charge(struct bursts *bursts, struct wire_batch *frame, struct blame *owed);
