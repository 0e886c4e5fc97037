/*
 * Follows each wait back to the rank that was late without having been kept waiting itself.
 *
 * A rank that is waited for passes on as much of the blame as its own waiting explains, to the rank
 * that it mostly waited for. With one such rank each, a frame takes time in proportion to its size.
 */
#pragma once

#include "store/catalog.h"
#include "wire/batch.h"

/* Time that a process lost in calls under one key. */
struct delay {
    int64_t time;
    uint32_t process;
    uint32_t cell;
    int32_t culprit; /* the process that it waited for, or -1 for the latest of the communicator */
    uint8_t awaits;  /* enum wire_awaits */
    bool running;    /* the call had not returned by the end of its sample */
};

struct blamer;

struct blamer *blamer_new(void);
void blamer_free(struct blamer *blamer);

/* Adds the cells with WIRE_CAUSED to a frame whose waits are filled, given as a stb_ds array. */
void blamer_fill(struct blamer *blamer, const struct catalog *catalog, struct wire_batch *frame,
                 const struct delay *delays);
