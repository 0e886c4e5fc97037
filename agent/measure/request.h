/*
 * The process's open requests, by handle. The thread that posts one adds it, the thread that
 * completes it removes it, and the sender reads them to say what a thread is waiting for. A message
 * that a probe has matched is kept here too, as a request that is not active.
 */
#pragma once

#include "measure/comm.h"

enum {
    REQUEST_ACTIVE = 1,
    REQUEST_PERSISTENT = 2,
    REQUEST_READS = 4,     /* its status says how many bytes came in */
    REQUEST_WRITES = 8,    /* or went out */
    REQUEST_NUMBERED = 16, /* each start is the next message to or from its peer */
};

struct request {
    struct leg leg; /* without a communicator, as for a file, it is none of the wire's */
    union {
        const struct group *senders; /* of a receive */
        int64_t received;            /* by each start of a persistent collective */
    };
    int64_t sent;    /* by each start */
    uint64_t posted; /* in ticks */
    /* The call that posted it. */
    uint16_t site, region, type;
    uint8_t kind, flags;
};

INTERNAL struct table request_table;

struct slot request_find_among_threads(uint64_t handle, uint64_t since);

/* The request that had this handle when a call began at `since`. */
HOT struct slot request_find(uint64_t handle, uint64_t since)
{
    return table_concurrent ? request_find_among_threads(handle, since)
                            : table_find(&request_table, handle);
}

/* For the sender: copies the request in a slot, unless it is removed meanwhile. */
bool request_read(struct slot slot, struct request *request);

HOT enum wire_awaits request_awaits(const struct leg *leg)
{
    if (leg->comm == WIRE_NONE)
        return WIRE_AWAITS_NOTHING;
    return leg->role == WIRE_LEG_SEND      ? WIRE_AWAITS_RECEIVER
           : leg->role == WIRE_LEG_RECEIVE ? WIRE_AWAITS_SENDER
                                           : WIRE_AWAITS_ALL;
}

/* What several requests have in common, for the key of the call that waits for them. */
struct request_sum {
    uint32_t count;
    int32_t peer;
    int64_t bytes;
    uint16_t comm;
    uint8_t kind, awaits;
};

HOT void request_sum_add(struct request_sum *sum, const struct leg *leg, uint8_t kind)
{
    int32_t peer = leg->role == WIRE_LEG_COLLECTIVE ? WIRE_PEER_NONE : leg->peer;
    uint8_t awaits = request_awaits(leg);
    sum->bytes += leg->bytes;
    if (sum->count++ == 0) {
        sum->peer = peer;
        sum->comm = leg->comm;
        sum->kind = kind;
        sum->awaits = awaits;
        return;
    }
    if (sum->peer != peer)
        sum->peer = WIRE_PEER_NONE;
    if (sum->comm != leg->comm)
        sum->comm = WIRE_NONE;
    if (sum->kind != kind)
        sum->kind = WIRE_KIND_POINT_TO_POINT;
    if (sum->awaits != awaits && awaits != WIRE_AWAITS_NOTHING)
        sum->awaits = sum->awaits == WIRE_AWAITS_NOTHING ? awaits : WIRE_AWAITS_BOTH;
}

/* A poll keeps what it awaits. */
HOT void request_sum_apply(const struct request_sum *sum, struct key *key, bool blocking)
{
    if (sum->count == 0)
        return;
    key_set(key, KEY_PEER, (uint32_t)sum->peer);
    key_set(key, KEY_COMM, sum->comm);
    key_set(key, KEY_KIND, sum->kind);
    key_set(key, KEY_SIZE, wire_size_class((uint64_t)sum->bytes));
    if (blocking)
        key_set(key, KEY_AWAITS, sum->awaits);
}
