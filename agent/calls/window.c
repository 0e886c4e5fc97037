/* One-sided communication. Bytes are counted at the origin: the target makes no call for them. */
#include "calls/collective_call.h"

HOOK(window_made)
{
    if (call_succeeded(call))
        context_copy(HANDLE(*a->new_window), a->context, collective_call_origin(call, a->context),
                     "window");
    collective_call_end(call, a->context);
}

HOOK(window_closing)
{
    if (a->new_window)
        collective_call_last(call, HANDLE(*a->new_window));
}

HOOK(on_window)
{
    a->context = context_find(HANDLE(a->window));
    key_set(&call->key, KEY_COMM, a->context->id);
}

HOOK(on_target)
{
    on_window(call, a);
    key_set(&call->key, KEY_PEER, (uint32_t)group_peer(a->context->peers, a->peer));
}

HOOK(window_named)
{
    on_window(call, a);
    if (call_succeeded(call))
        comm_rename(a->context->id, a->name);
}

HOOK(fencing)
{
    on_window(call, a);
    collective_call_begin(call, a->context, WIRE_AWAITS_ALL, WIRE_PEER_NONE, 0, 0);
}

HOOK(window_tested)
{
    if (call_succeeded(call) && !*a->flag)
        call_awaits(call, WIRE_AWAITS_POLL);
}

static bool reached_target(const struct call *call, const struct arguments *a)
{
    return call_succeeded(call) && a->peer != MPI_PROC_NULL;
}

static void moved(struct call *call, const MPI_Request *request, int64_t sent, int64_t received)
{
    struct leg leg = {.bytes = sent > received ? sent : received,
                      .peer = (int32_t)key_get(call->key, KEY_PEER)};
    call->sent = sent;
    call->received = received;
    call->messages = sent > 0;
    key_set(&call->key, KEY_SIZE, wire_size_class((uint64_t)leg.bytes));
    if (request)
        call_post(call, *request, &leg, NULL, 0);
}

HOOK(put)
{
    if (reached_target(call, a))
        moved(call, a->request, bytes_from(a), 0);
}

HOOK(got)
{
    if (reached_target(call, a))
        moved(call, a->request, 0, bytes_into(a));
}

HOOK(swapped)
{
    if (reached_target(call, a))
        moved(call, a->request, a->op == MPI_NO_OP ? 0 : bytes_from(a), bytes_into(a));
}

HOOK(fetched)
{
    if (reached_target(call, a))
        moved(call, NULL, call_bytes(a->op != MPI_NO_OP, a->type), call_bytes(1, a->type));
}

HOOK(compared)
{
    if (reached_target(call, a))
        moved(call, NULL, call_bytes(2, a->type), call_bytes(1, a->type));
}

#define KIND WIRE_KIND_ONE_SIDED
WINDOW_FUNCTIONS(WRAP)
