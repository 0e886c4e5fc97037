/*
 * When each message and collective of the last three frames was started.
 *
 * A span lies within its sample, so only what starts at the same time can lengthen its wait. That
 * is in the same frame or, where samples are out of step, in the one before or after.
 */
#pragma once

#include "store/catalog.h"
#include "wire/batch.h"

/* A time at which something started or, if that is not exact, by which it had. */
struct start {
    bool found, exact;
    int64_t time;
};

/* What is known of one collective operation. */
struct instance {
    bool exact;         /* the start of every member was seen */
    int32_t last;       /* the process that started at `latest`, or -1 */
    int64_t latest;     /* the last start that was seen */
    int64_t all_in;     /* all had started by then; INT64_MAX if unknown */
    int64_t first_exit; /* INT64_MAX while none has left */
};

/* What the frames hold of one process, or of all that are running. */
struct coverage {
    int64_t from, until; /* both 0 if nothing */
    int64_t since;       /* when it entered the call or burst that the current frame ends in */
    bool untraced;       /* short calls may be missing */
    bool unlisted;       /* open requests may be missing */
};

/* How a call went on after the end of a sample, as far as is known. */
struct continuation {
    int64_t end;                 /* 0 if nothing is known */
    const struct wire_leg *legs; /* those that it returned with; NULL while it runs */
    uint32_t count;
};

struct ledger;

struct ledger *ledger_new(void);
void ledger_free(struct ledger *ledger);

/* Enters a frame and forgets the oldest. The current frame is then the newest but `lag`, 0 or 1. */
void ledger_enter(struct ledger *ledger, const struct catalog *catalog,
                  const struct wire_batch *frame, int lag);

/* The other end of a message of `rank`'s, or the root's side of a collective. */
struct start ledger_other_end(const struct ledger *ledger, const struct wire_leg *leg,
                              int32_t rank);

struct instance ledger_instance(const struct ledger *ledger, const struct wire_leg *leg,
                                int32_t members);

/* For the call that a thread was in at `time`, the end of one of the current frame's samples. */
struct continuation ledger_continuation(const struct ledger *ledger, uint32_t process,
                                        uint16_t thread, int64_t time);

const struct coverage *ledger_coverage(const struct ledger *ledger, int32_t process);
const struct coverage *ledger_coverage_all(const struct ledger *ledger);
