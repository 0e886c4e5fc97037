/* The simulated job as its agents would report it, for testing and loading a real collector. */
#pragma once

#include "simulate/simulate.h"
#include "wire/message.h"

/* All zero but for the simulation at first. */
struct reports {
    const struct simulation *simulation;
    struct wire_report report;

    uint8_t *names;    /* records that every rank sends */
    uint8_t **started; /* by rank */
    uint8_t **ended;
    uint8_t *records;
};

/*
 * The `index`th report of a rank whose clock shows `origin` when the simulation starts; NULL past
 * the end. It is valid until the next call.
 */
const struct wire_report *reports_make(struct reports *reports, uint32_t rank, int64_t index,
                                       int64_t origin);
void reports_free(struct reports *reports);

/* The calls that a batch counts. */
int64_t reports_calls(const struct wire_batch *batch);
