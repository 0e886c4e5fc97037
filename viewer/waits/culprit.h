/* The stretch of code that makes each process late: where it most exceeds the others' time. */
#pragma once

#include "wire/batch.h"
#include "wire/sample.h"

#include <stddef.h>

/* All zero knows of none. */
struct stretches {
    struct stretch_total *totals;
    struct region_total *regions;
    struct stretch_choice *choices; /* by process */
    struct wire_cell *spare;
};

void stretches_free(struct stretches *stretches);

/* Waiting of each sort, by enum wire_awaits, in nanoseconds. */
struct blame {
    double time[WIRE_AWAITS_COUNT];
};

/*
 * Moves the blame of each process that has a sample into new cells under its stretch. One that
 * hardly left MPI keeps its earlier stretch. `owed` is a stb_ds array, by process.
 */
void stretches_charge(struct stretches *stretches, struct wire_batch *frame, struct blame *owed);
