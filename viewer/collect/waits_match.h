/*
 * Finds the other ends of a call, and so when it could have stopped waiting.
 *
 * A span lies within its sample, so only ends that began in the same frame can lengthen its wait.
 * The frame before is kept too, for processes whose samples arrive out of step.
 */
#pragma once

#include "store/catalog.h"

/* The span waited at least until `from`, and at most until `to`: they are equal if it matched. */
struct match {
    int64_t from, to;
    int32_t culprit; /* the process that it waited for until `from`, or -1 */
    uint8_t awaits;  /* enum wire_awaits: in what way */
};

struct matcher;

struct matcher *matcher_new(void);
void matcher_free(struct matcher *matcher);

/* Takes in a frame. It and the catalog must stay as they are while its spans are matched. */
void matcher_load(struct matcher *matcher, const struct catalog *catalog,
                  const struct wire_batch *frame);

/* For a span of a call that awaits other ranks, or of MPI_Finalize. */
struct match matcher_match(const struct matcher *matcher, uint32_t process,
                           const struct wire_span *span);
