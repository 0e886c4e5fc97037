/*
 * The offset from one host's clock to the recording's. A message cannot arrive before it was sent,
 * so each one to the collector bounds the offset from above, and each acknowledgement from below.
 * The tightest bounds are kept, and loosen with age by what the clocks may drift apart.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct clock_bound {
    int64_t offset;
    int64_t time; /* on the host's clock; 0 if there is no bound yet */
};

/* All zero is a clock of which nothing is known. */
struct clock {
    bool exact; /* the collector's own: `high.offset` is the offset */
    struct clock_bound low, high;
    struct clock_bound anchor; /* an early estimate, from which the drift is measured */
    int64_t anchor_error;
    double drift;
    int probes;
};

struct clock_estimate {
    int64_t offset;
    int64_t error; /* the most that it may be off */
};

/* The last answer that a host had, and its next message. */
struct clock_exchange {
    int64_t answer_sent;                /* on the recording's clock */
    int64_t answer_heard, message_sent; /* on the host's; `answer_heard` is 0 if there was none */
    int64_t message_heard;              /* on the recording's */
};

void clock_observe(struct clock *clock, const struct clock_exchange *exchange);

/* The offset at a time of the host's. */
struct clock_estimate clock_estimate(const struct clock *clock, int64_t time);

/* Whether another exchange at once is worth its cost. Counts it if so. */
bool clock_wants_probe(struct clock *clock, int64_t time);
