/*
 * A wire_key as the job's threads hold it: two words, so that it stays in registers. Its ids are
 * the measuring side's own; measure/names gives them their ids on the wire.
 */
#pragma once

#include "measure/shared.h"
#include "wire/sample.h"

struct key {
    uint64_t where, what;
};

#define KEY_PART(first_bit, bits) ((first_bit) << 8 | (bits))

enum key_part {
    KEY_SITE = KEY_PART(0, 16),
    KEY_REGION = KEY_PART(16, 16),
    KEY_CPU = KEY_PART(32, 16),
    KEY_COMM = KEY_PART(48, 16),
    KEY_UNTIL = KEY_COMM, /* outside MPI there is no communicator */
    KEY_TYPE = KEY_PART(64, 16),
    KEY_KIND = KEY_PART(80, 4),
    KEY_AWAITS = KEY_PART(84, 4),
    KEY_SIZE = KEY_PART(88, 8),
    KEY_PEER = KEY_PART(96, 32),
};

HOT uint32_t key_get(struct key key, enum key_part part)
{
    unsigned first = part >> 8;
    uint64_t mask = (UINT64_C(1) << (part & 0xff)) - 1;
    return (uint32_t)((first < 64 ? key.where : key.what) >> first % 64 & mask);
}

HOT void key_set(struct key *key, enum key_part part, uint32_t value)
{
    unsigned first = part >> 8;
    uint64_t mask = (UINT64_C(1) << (part & 0xff)) - 1;
    uint64_t *word = first < 64 ? &key->where : &key->what;
    *word = (*word & ~(mask << first % 64)) | (value & mask) << first % 64;
}

HOT struct key key_make(uint32_t type, enum wire_kind kind, uint32_t site, uint32_t region,
                        uint32_t cpu)
{
    struct key key = {0};
    key_set(&key, KEY_SITE, site);
    key_set(&key, KEY_REGION, region);
    key_set(&key, KEY_CPU, cpu);
    key_set(&key, KEY_TYPE, type);
    key_set(&key, KEY_KIND, kind);
    key_set(&key, KEY_PEER, (uint32_t)WIRE_PEER_NONE);
    return key;
}

/* The key of a burst outside MPI. */
HOT struct key key_outside(uint32_t site, uint32_t until, uint32_t region, uint32_t cpu)
{
    bool marked = region != WIRE_NONE;
    struct key key = key_make(marked ? WIRE_TYPE_MARKER : WIRE_TYPE_RUNNING,
                              marked ? WIRE_KIND_MARKED : WIRE_KIND_RUNNING, site, region, cpu);
    key_set(&key, KEY_UNTIL, until);
    return key;
}

HOT bool key_in_mpi(struct key key)
{
    return wire_in_mpi(key_get(key, KEY_KIND));
}

HOT bool key_equal(struct key a, struct key b)
{
    return a.where == b.where && a.what == b.what;
}

/* A wire_leg with the measuring side's ids. */
struct leg {
    int64_t bytes;
    uint32_t sequence;
    int32_t peer, tag;
    uint16_t comm;
    uint8_t role, flags;
};

/*
 * An assignment would read in wide pieces what was just written in narrow ones, and each such load
 * stalls for as long as the rest of a wrapper takes.
 */
HOT void leg_copy(struct leg *to, const struct leg *from)
{
    to->bytes = from->bytes;
    to->sequence = from->sequence;
    to->peer = from->peer;
    to->tag = from->tag;
    to->comm = from->comm;
    to->role = from->role;
    to->flags = from->flags;
}
