/* Tells from the other ends of a call when it could have stopped waiting. */
#pragma once

#include "waits/ledger.h"

/* The span waited at least until `from`, and at most until `to`: they are equal if it matched. */
struct match {
    int64_t from, to;
    int32_t culprit; /* the process that it waited for until `from`, or -1 */
    uint8_t awaits;  /* enum wire_awaits: in what way */
};

/* Borrows all three. */
struct matcher {
    const struct ledger *ledger;
    const struct catalog *catalog;
    const struct wire_batch *frame; /* the ledger's current one */
    struct last_entry *finalize;    /* by step */
};

struct matcher matcher_open(const struct ledger *ledger, const struct catalog *catalog,
                            const struct wire_batch *frame);
void matcher_close(struct matcher *matcher);

/* For a span of a call that awaits other ranks, or of MPI_Finalize. */
struct match matcher_match(const struct matcher *matcher, uint32_t process,
                           const struct wire_span *span);
