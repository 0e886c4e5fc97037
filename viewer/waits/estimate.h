/*
 * Estimates the wait of calls whose other end is not known: it is what they took beyond the time
 * that such a call needs when nobody is late. Failed polls are waiting if no work lies between.
 */
#pragma once

#include "store/catalog.h"
#include "wire/batch.h"

/* All zero is an estimator that has seen nothing. */
struct estimator {
    struct shortest *shortest;
    uint32_t *polls; /* scratch */
};

void estimator_free(struct estimator *estimator);

/* Takes note of the shortest durations in a frame. */
void estimator_learn(struct estimator *estimator, const struct catalog *catalog,
                     const struct wire_batch *frame);

/* What one call under `key` takes when nobody is late. */
int64_t estimator_transfer(struct estimator *estimator, const struct catalog *catalog,
                           uint32_t process, const struct wire_key *key);

/* The waiting in calls that took `time` where `transfer` would have done. */
int64_t estimate_wait(int64_t time, int64_t transfer);

/* Clears the waits of a frame, and sets those of its spins: the polls and the gaps between them. */
void estimator_fill_spins(struct estimator *estimator, struct wire_batch *frame);
