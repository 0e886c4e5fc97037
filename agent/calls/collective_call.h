/* Hooks for any call that all members of a communicator, window or file make together. */
#pragma once

#include "calls/context.h"
#include "calls/wrap.h"

/* Before the call: takes the next place among the context's collectives, and awaits it. */
void collective_call_begin(struct call *call, struct context *context, enum wire_awaits awaits,
                           int32_t root, int64_t sent, int64_t received);

/* After it: for a blocking call, a nonblocking one, and one that makes a persistent request. */
void collective_call_end(struct call *call, struct context *context);
void collective_call_post(struct call *call, struct context *context, const MPI_Request *request);
void collective_call_prepare(struct call *call, struct context *context,
                             const MPI_Request *request);

/* What all members agree on about the handle that the present call makes. */
uint64_t collective_call_origin(const struct call *call, const struct context *context);

HOOK(collective)
{
    a->context = context_of(a->comm);
    collective_call_begin(call, a->context, a->request ? WIRE_AWAITS_NOTHING : WIRE_AWAITS_ALL,
                          WIRE_PEER_NONE, 0, 0);
}

/* The context goes first: once MPI has freed the handle, another thread may be given it. */
STEP void collective_call_last(struct call *call, uint64_t handle)
{
    collective_call_begin(call, context_find(handle), WIRE_AWAITS_ALL, WIRE_PEER_NONE, 0, 0);
    context_remove(handle);
}

HOOK(collective_returned)
{
    collective_call_end(call, a->context);
}
