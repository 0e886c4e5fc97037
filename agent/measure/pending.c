#include "measure/pending.h"

#include "base/array.h"
#include "measure/names.h"
#include "measure/request.h"

enum { FINISHED_COLLECTIVES = 16 };

static void append(struct wire_leg **legs, uint8_t **records, struct leg leg, uint8_t flags)
{
    leg.flags = flags;
    struct wire_leg named = names_leg(records, &leg);
    arrput(*legs, named);
}

static bool read_open(struct slot slot, struct request *request)
{
    return request_read(slot, request) && request->flags & REQUEST_ACTIVE;
}

void pending_awaited(struct wire_leg **legs, uint8_t **records, const struct activity *activity,
                     struct key *key)
{
    for (uint32_t i = 0; i < activity->leg_count; i++)
        append(legs, records, activity->legs[i], activity->legs[i].flags | WIRE_LEG_AWAITED);

    struct request_sum sum = {0};
    for (uint32_t i = 0; i < MIN(activity->request_count, METER_REQUESTS); i++) {
        struct request request;
        uint64_t handle = activity->requests[i];
        if (handle == TABLE_FREE || !read_open(table_find(&request_table, handle), &request))
            continue;
        request_sum_add(&sum, &request.leg, request.kind);
        if (request.leg.comm != WIRE_NONE)
            append(legs, records, request.leg, WIRE_LEG_AWAITED);
    }
    request_sum_apply(&sum, key, key_get(*key, KEY_AWAITS) != WIRE_AWAITS_POLL);
}

static bool awaits(const struct activity *activity, uint64_t handle)
{
    for (uint32_t i = 0; activity && i < MIN(activity->request_count, METER_REQUESTS); i++)
        if (activity->requests[i] == handle)
            return true;
    return false;
}

bool pending_others(struct wire_leg **legs, uint8_t **records, const struct activity *awaiting,
                    uint32_t most)
{
    uint64_t position = 0;
    for (struct slot slot; (slot = table_next(&request_table, &position)).key;) {
        struct request request;
        if (awaits(awaiting, PEEK(*slot.key)) || !read_open(slot, &request) ||
            request.leg.comm == WIRE_NONE)
            continue;
        if (most-- == 0)
            return true;
        append(legs, records, request.leg, WIRE_LEG_POSTED);
    }
    return false;
}

/* The communicator whose last collective ended latest before `*before`, which becomes that time. */
static uint32_t latest_comm(uint64_t *before)
{
    uint32_t latest = WIRE_NONE;
    uint64_t latest_at = 0;
    for (uint32_t id = WIRE_FIRST_ID, count = comm_count(); id < count; id++) {
        const struct comm_label *label = comm_label(id);
        uint64_t at = label ? LOAD(label->finished_at) : 0;
        if (at < *before && at > latest_at) {
            latest = id;
            latest_at = at;
        }
    }
    *before = latest_at;
    return latest;
}

void pending_finished(struct wire_leg **legs, uint8_t **records)
{
    uint64_t before = UINT64_MAX;
    uint32_t id;
    for (int i = 0; i < FINISHED_COLLECTIVES && (id = latest_comm(&before)) != WIRE_NONE; i++) {
        uint64_t finished = LOAD(comm_label(id)->finished);
        struct leg leg = {.sequence = (uint32_t)finished,
                          .peer = WIRE_PEER_NONE,
                          .tag = (int32_t)(finished >> 32),
                          .comm = (uint16_t)id,
                          .role = WIRE_LEG_COLLECTIVE};
        append(legs, records, leg, WIRE_LEG_COMPLETED);
    }
}
