#include "measure/comm.h"

#include <string.h>

const struct group group_other = {.size = INT32_MAX, .first = WIRE_PEER_OTHER};

struct table comm_counters = {.entry_size = sizeof(uint64_t), .detail_tiers = 5};

static struct table groups = {.entry_size = sizeof(struct group *), .detail_tiers = 4};
static struct table occurrences = {.entry_size = sizeof(uint64_t), .detail_tiers = 4};
static struct comm_label *_Atomic labels[COMM_LIMIT];
static _Atomic uint32_t label_count = WIRE_FIRST_ID;

static uint64_t key_of(uint64_t hash)
{
    return hash >> 1 | 1;
}

const struct group *group_intern(const int32_t *ranks, int32_t size)
{
    struct group shape = {.size = size};
    shape.first = size > 0 ? ranks[0] : 0;
    shape.stride = size > 1 ? ranks[1] - ranks[0] : 0;
    for (int32_t i = 0; i < size; i++) {
        shape.hash = hash_add(shape.hash, (uint64_t)ranks[i]);
        shape.listed |= i > 0 && ranks[i] - ranks[i - 1] != shape.stride;
    }
    struct group **known = table_find(&groups, key_of(shape.hash)).entry;
    if (known)
        return *known;

    size_t list_size = shape.listed ? (size_t)size * sizeof *ranks : 0;
    struct group *group = budget_take(sizeof *group + list_size, NEED_DETAIL);
    if (!group)
        return &group_other;
    *group = shape;
    if (shape.listed)
        memcpy(group->ranks, ranks, list_size);
    table_put(&groups, key_of(shape.hash), &group, NEED_DETAIL);
    return group;
}

uint16_t comm_add(uint64_t identity, const struct group *members, const struct group *remote)
{
    if (members == &group_other || remote == &group_other || PEEK(label_count) >= COMM_LIMIT)
        return WIRE_OTHER;
    struct comm_label *label = budget_take(sizeof *label, NEED_DETAIL);
    uint32_t id = label ? label_count++ : COMM_LIMIT;
    if (id >= COMM_LIMIT) {
        budget_give(label, sizeof *label);
        return WIRE_OTHER;
    }
    label->identity = identity;
    label->members = members;
    label->remote = remote;
    STORE(labels[id], label);
    return (uint16_t)id;
}

void comm_rename(uint16_t id, const char *name)
{
    struct comm_label *label = comm_label(id);
    if (!label)
        return;
    size_t length = strnlen(name, COMM_NAME_LIMIT - 1);
    memcpy(label->name, name, length);
    label->name[length] = '\0';
    label->version++;
}

struct comm_label *comm_label(uint32_t id)
{
    return LOAD(labels[id]);
}

uint32_t comm_count(void)
{
    uint32_t count = LOAD(label_count);
    return count < COMM_LIMIT ? count : COMM_LIMIT;
}

void comm_finish(uint16_t id, int32_t type, uint32_t sequence, uint64_t now)
{
    struct comm_label *label = comm_label(id);
    if (label && sequence) {
        STORE(label->finished, (uint64_t)type << 32 | sequence);
        STORE(label->finished_at, now);
    }
}

uint32_t comm_occurrence(uint64_t subject)
{
    _Atomic uint32_t *count = table_find(&occurrences, key_of(subject)).entry;
    if (!count)
        count = table_put(&occurrences, key_of(subject), &(uint64_t){0}, NEED_DETAIL);
    return count ? table_count(count) : 0;
}

_Atomic uint32_t *comm_add_counter(uint64_t key)
{
    /* Once one is refused all are: a counter that came later would have missed messages. */
    static atomic_bool full;
    if (PEEK(full))
        return NULL;
    if (!table_put(&comm_counters, key, &(uint64_t){0}, NEED_DETAIL))
        STORE(full, true);
    /* If two threads added it at once, both go on with the first. */
    return table_find(&comm_counters, key).entry;
}
