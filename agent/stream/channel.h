/*
 * Delivers reports to the collector once and in order, over a link that may lose them. Reports wait
 * in a bounded queue until they are acknowledged. A channel belongs to one thread, and does its
 * work in channel_advance().
 */
#pragma once

#include "stream/link.h"

struct channel_part {
    uint8_t *bytes;
    bool last;
};

struct channel {
    struct link link;
    struct wire_message envelope; /* of the next message */
    int64_t interval, offset;     /* as last acknowledged */

    struct channel_part *queue;
    size_t queued_bytes;
    uint64_t taken; /* messages before the queue's first */
    uint64_t asked; /* the last message that asked for an answer */
    size_t sent;    /* of the queue, on this connection */

    bool ready;          /* the collector has answered, and knows our clock */
    bool hurried;        /* the process is about to end; set it before its last report is sent */
    int silences;        /* reconnects since the last answer */
    int64_t quiet_since; /* when an answer became overdue, or 0 if none is owed */
    int64_t rewound;     /* when the queue was last sent anew */
    int64_t nudged;      /* when a silent relay was last looked into */
    int64_t widen_at;    /* when to try another route, or 0 */
    uint8_t *scratch;
};

struct channel_setup {
    void *context;
    const struct wire_contact *contact; /* is kept */
    uint64_t clock, world;              /* as in a wire_message */
    int32_t ranks;                      /* in that world, or -1 */
};

void channel_open(struct channel *channel, const struct channel_setup *setup);
void channel_close(struct channel *channel);

/* Whether to hold back further reports. channel_send() takes them all the same. */
bool channel_full(const struct channel *channel);
void channel_send(struct channel *channel, const struct wire_report *report);

/* Takes answers, sends what can be sent, and reconnects after a silence. Never blocks. */
void channel_advance(struct channel *channel);

/* Whether an answer is owed, so that channel_advance() has something to wait for. */
bool channel_busy(const struct channel *channel);

/* Works until the collector has everything, also from ranks that we relay, or until `deadline`. */
void channel_drain(struct channel *channel, int64_t deadline);

/* The first time after `now` at which all agents harvest. */
int64_t channel_next_harvest(const struct channel *channel, int64_t now);
