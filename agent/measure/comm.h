/*
 * Communicators as the sender describes them, and the numbering of their messages. Windows and
 * files are communicators too, since each orders its own collective calls.
 *
 * Groups and labels outlive their handles and are never freed: requests and samples refer to them.
 */
#pragma once

#include "measure/key.h"
#include "measure/table.h"

enum { COMM_LIMIT = 8192, COMM_NAME_LIMIT = 64 };

/* The world ranks of a communicator's members. Equal groups are stored once. */
struct group {
    uint64_t hash;
    int32_t size;
    int32_t first, stride; /* unless they are listed */
    bool listed;
    int32_t ranks[];
};

struct comm_label {
    char name[COMM_NAME_LIMIT];
    _Atomic uint32_t version;
    uint64_t identity;
    const struct group *members, *remote;
    /* The last collective that this process finished on it. */
    _Atomic uint64_t finished_at;
    _Atomic uint64_t finished; /* the type above the sequence */
};

/* Stands for a group for which there was no room: all its peers are "other". */
INTERNAL const struct group group_other;

/* `ranks` are peers: world ranks, or none for those of another world. Never NULL. */
const struct group *group_intern(const int32_t *ranks, int32_t size);

HOT int32_t group_peer(const struct group *group, int rank)
{
    if (UNLIKELY((uint32_t)rank >= (uint32_t)group->size))
        return WIRE_PEER_NONE;
    return group->listed ? group->ranks[rank] : group->first + rank * group->stride;
}

/* Returns the id of a new communicator, or WIRE_OTHER. `remote` is NULL but between two groups. */
uint16_t comm_add(uint64_t identity, const struct group *members, const struct group *remote);
void comm_rename(uint16_t id, const char *name);

/* NULL if the id has no label, or not yet. */
struct comm_label *comm_label(uint32_t id);

/* Ids are below this. */
uint32_t comm_count(void);

/* Notes that a collective has ended here, which tells a hang in it from a rank that never came. */
void comm_finish(uint16_t id, int32_t type, uint32_t sequence, uint64_t now);

/* How often this was asked about `subject`, this time included. */
uint32_t comm_occurrence(uint64_t subject);

INTERNAL struct table comm_counters;
_Atomic uint32_t *comm_add_counter(uint64_t key);

/*
 * Counts the messages in one direction with one peer and tag, or is NULL. MPI delivers those in
 * order, so both ends count alike. Tags share counters, or a tag for each step would use them up.
 */
HOT _Atomic uint32_t *comm_counter(const struct leg *leg)
{
    if (leg->peer < 0 || leg->tag < 0 || leg->comm < WIRE_FIRST_ID)
        return NULL;
    uint64_t key = (uint64_t)leg->peer << 24 | (uint64_t)leg->comm << 8 |
                   (uint32_t)leg->tag % 127 << 1 | (leg->role == WIRE_LEG_SEND);
    _Atomic uint32_t *counter = table_find(&comm_counters, key).entry;
    return LIKELY(counter) ? counter : comm_add_counter(key);
}

/* Gives a message the next number. */
HOT void comm_number(struct leg *leg)
{
    _Atomic uint32_t *counter = comm_counter(leg);
    leg->sequence = counter ? table_count(counter) : 0;
}

/* Takes back the number of a message that will never be. */
HOT void comm_unnumber(const struct leg *leg)
{
    _Atomic uint32_t *counter = leg->sequence ? comm_counter(leg) : NULL;
    if (counter)
        (*counter)--;
}
