#include "calls/collective_call.h"

static struct leg *leg_of(const struct call *call)
{
    return &call->meter->now.legs[0];
}

void collective_call_begin(struct call *call, struct context *context, enum wire_awaits awaits,
                           int32_t root, int64_t sent, int64_t received)
{
    uint32_t place = table_count(&context->collectives);
    struct leg leg = {.bytes = sent > received ? sent : received,
                      .sequence = context->id == WIRE_OTHER ? 0 : place,
                      .peer = root,
                      .tag = (int32_t)key_get(call->key, KEY_TYPE),
                      .comm = context->id,
                      .role = WIRE_LEG_COLLECTIVE,
                      .flags = WIRE_LEG_POSTED};
    call_await(call, &leg);
    key_set(&call->key, KEY_COMM, context->id);
    if (leg.bytes > 0)
        key_set(&call->key, KEY_SIZE, wire_size_class((uint64_t)leg.bytes));
    call_awaits(call, awaits);
    call->sent = sent;
    call->received = received;
}

/* A call that MPI refused has moved nothing, and has no place among the collectives. */
static bool took_place(struct call *call, struct context *context)
{
    if (call_succeeded(call))
        return true;
    call->sent = call->received = 0;
    if (context)
        context->collectives--;
    return false;
}

void collective_call_end(struct call *call, struct context *context)
{
    if (call->meter->now.leg_count > 0 && took_place(call, context)) {
        call_add_leg(call, leg_of(call), WIRE_LEG_POSTED | WIRE_LEG_COMPLETED);
        call_finish_collective(call, leg_of(call));
    }
}

void collective_call_post(struct call *call, struct context *context, const MPI_Request *request)
{
    if (!took_place(call, context))
        return;
    call_post(call, *request, leg_of(call), NULL, 0);
    if (!abi_is_open(*request))
        call_finish_collective(call, leg_of(call));
}

void collective_call_prepare(struct call *call, struct context *context, const MPI_Request *request)
{
    if (!took_place(call, context))
        return;
    call_finish_collective(call, leg_of(call));
    leg_of(call)->sequence = 0; /* members may start such requests in different orders */
    call_prepare(call, *request, leg_of(call), call->sent, call->received, 0);
    call->sent = call->received = 0;
}

uint64_t collective_call_origin(const struct call *call, const struct context *context)
{
    uint32_t place = leg_of(call)->sequence;
    return place ? hash_add(context->identity, place) | 1 : 0;
}
