/*
 * Moves a process's samples from its host's clock to the recording's. Each sample starts where the
 * last one ended, so a change in the offset stretches the sample, and all that is in it alike:
 * cells still add up to the sample, and spans to their cells.
 */
#pragma once

#include "collect/clock.h"
#include "wire/batch.h"

/* An interval on both clocks. */
struct retime_stretch {
    int64_t from_begin, from_end;
    int64_t begin, end;
};

/* One for each process; all zero at first. */
struct retime {
    struct retime_stretch last;
    int64_t error;               /* the most that any time so far may be off */
    struct retime_since *states; /* by thread */
};

/* Moves the only sample of a batch. Fails if it overlaps the last, or would end after `latest`. */
bool retime_sample(struct retime *retime, const struct clock *clock, struct wire_batch *batch,
                   int64_t latest);

/* Moves a time in or near the last sample. 0, for what has not happened, stays 0. */
int64_t retime_time(const struct retime *retime, int64_t time);

void retime_free(struct retime *retime);
