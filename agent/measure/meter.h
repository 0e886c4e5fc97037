/*
 * What one thread of the job measures, and how the sender takes it without making the thread wait.
 *
 * A thread writes to one of two banks, and only inside a short window that it marks `busy`. The
 * sender announces a cut, a tick count, and makes every thread see it. A thread that next opens a
 * window notes what it was doing at the cut and turns to its other bank. So once a thread has
 * turned, or is seen outside a window, the old bank is the sender's. A thread that stays in one
 * call for an hour never turns, and the sender reads its activity where it stands.
 */
#pragma once

#include "measure/journal.h"
#include "measure/totals.h"

enum { METER_REQUESTS = 64 };

/* What a thread is doing. Times are ticks. */
struct activity {
    uint64_t since;   /* the start of the call or burst; 0 if no thread has this meter */
    uint64_t polling; /* the start of the run of failed polls that the last call was in, or 0 */
    uintptr_t frame;  /* the caller's stack pointer during a call, else 0 */
    struct key call;  /* the present call, or the last */
    uint32_t region;
    int32_t tid;
    bool has_called; /* MPI */
    /* What that call waits for. */
    uint32_t leg_count, request_count;
    bool any; /* one of them is enough */
    struct leg legs[2];
    uint64_t requests[METER_REQUESTS]; /* the handles of the first */
};

struct bank {
    struct totals totals;
    struct journal journal;
};

struct meter {
    atomic_bool busy;
    bool entered;  /* this burst began with the entry into a region */
    bool boundary; /* or with an exit */
    _Atomic uint64_t cut;
    struct bank *_Atomic bank;
    uint64_t from;                /* since when time is owed to this bank */
    uint64_t call_bar, other_bar; /* what lasts less than this needs no look from the journal */
    uint64_t momentum;            /* the weight that the next calls inherit from a long span */
    const _Atomic uint32_t *cpu;
    struct activity now;
    struct bank banks[2];

    void *scratch;
    size_t scratch_size;

    struct activity at_cut;
    struct bank *closed;
    _Atomic uint32_t last_cpu; /* from the sender, where the kernel does not tell the thread */
    atomic_bool taken;
    struct meter *next;

    /* The sender's own. */
    uint64_t harvested; /* up to here its time has been reported */
    uint64_t worked;    /* when it was last seen to compute between polls */
    int task;
};

INTERNAL THREAD_LOCAL struct meter *meter_self;
INTERNAL _Atomic uint64_t meter_cut;

/* Starts measuring, and gives the calling thread the first meter, as of `start`. */
struct meter *meter_start(uint64_t start, bool trace);

/* How many spans of each thread are kept in an interval. */
void meter_set_quota(uint32_t quota);

/* Gives the calling thread a meter. NULL before the start, or if there is no memory. */
struct meter *meter_attach(void);

/* Memory for the present call, or NULL. */
void *meter_scratch(struct meter *meter, size_t size);

/* The program's marks, each of which ends the present burst at a boundary. */
void meter_begin_region(const char *name);
void meter_end_region(const char *name);

/* For the sender: all meters, the newest first. They are never freed. */
struct meter *meter_list(void);

/* For the sender: ends the interval for all threads. */
struct instant meter_announce_cut(void);

/*
 * For the sender: what a thread was doing at the cut, and the bank that it has left, to be emptied
 * by meter_recycle(). NULL if the thread is stuck in a window; its counts then come later.
 */
struct bank *meter_collect(struct meter *meter, struct activity *activity);
void meter_recycle(struct bank *bank);

/* The rest serves the inline functions. */
uint64_t meter_turn(struct meter *meter);
void meter_note_call(struct meter *meter, const struct cell *cell, uint64_t now, int64_t sent,
                     int64_t received);
void meter_note_burst(struct meter *meter, struct cell *cell, uint64_t now);

/* Opens the window, and returns the time. */
HOT uint64_t meter_open(struct meter *meter)
{
    uint64_t now = clock_ticks();
    atomic_store_explicit(&meter->busy, true, memory_order_relaxed);
    /* The sender's barrier makes this a full one when it matters. */
    atomic_signal_fence(memory_order_seq_cst);
    FENCE(memory_order_release);
    if (UNLIKELY(LOAD(meter_cut) != PEEK(meter->cut)))
        now = meter_turn(meter);
    return now > meter->from ? now : meter->from;
}

HOT void meter_close(struct meter *meter)
{
    STORE(meter->busy, false);
}

/* Books the burst outside MPI that ends now, at a call from `until`. */
HOT void meter_end_burst(struct meter *meter, uint64_t now, uint32_t until, uint32_t cpu)
{
    struct key key = key_outside(key_get(meter->now.call, KEY_SITE), until, meter->now.region, cpu);
    struct cell *cell = totals_cell(&PEEK(meter->bank)->totals, key);
    cell->time += now - meter->from;
    if (UNLIKELY(now - meter->now.since >= meter->other_bar))
        meter_note_burst(meter, cell, now);
    meter->from = meter->now.since = now;
}

/* Whether the call that ends now may get a span, and so wants its legs. */
HOT bool meter_wants_legs(const struct meter *meter, uint64_t now)
{
    return now - meter->now.since >= meter->call_bar;
}

/* Books the call that ends now. */
HOT void meter_end_call(struct meter *meter, uint64_t now, struct key key, int64_t sent,
                        int64_t received, int64_t messages)
{
    struct totals *totals = &PEEK(meter->bank)->totals;
    struct cell *cell = totals_cell(totals, key);
    uint64_t since = meter->now.since;
    cell->time += now - meter->from;
    totals_count(totals, cell, now - since);
    if (sent | received | messages) {
        cell->sent += sent;
        cell->received += received;
        cell->messages += messages;
    }
    if (UNLIKELY(meter_wants_legs(meter, now)))
        meter_note_call(meter, cell, now, sent, received);

    if (key_get(key, KEY_AWAITS) != WIRE_AWAITS_POLL)
        meter->now.polling = 0;
    else if (!meter->now.polling)
        meter->now.polling = since;
    meter->from = meter->now.since = now;
    meter->now.frame = 0;
}
