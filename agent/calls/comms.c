/* Making, naming and freeing communicators. */
#include "calls/collective_call.h"

/* For calls among processes that share no communicator yet. */
HOOK(founding)
{
    call_awaits(call, WIRE_AWAITS_ALL);
}

HOOK(copied)
{
    if (call_succeeded(call))
        context_copy(HANDLE(*a->new_comm), a->context, collective_call_origin(call, a->context),
                     "");
    collective_call_end(call, a->context);
}

/* The handle may not be queried before the request completes, and a copy needs no query. */
HOOK(copy_posted)
{
    if (call_succeeded(call))
        context_copy(HANDLE(*a->new_comm), a->context, collective_call_origin(call, a->context),
                     "");
    collective_call_post(call, a->context, a->request);
}

HOOK(derived)
{
    if (call_succeeded(call))
        context_add(*a->new_comm, collective_call_origin(call, a->context));
    collective_call_end(call, a->context);
}

/* Its members have no one parent in common. */
HOOK(founded)
{
    if (call_succeeded(call))
        context_add(*a->new_comm, 0);
    collective_call_end(call, a->context);
}

HOOK(named)
{
    uint16_t id = context_of(a->comm)->id;
    key_set(&call->key, KEY_COMM, id);
    if (call_succeeded(call))
        comm_rename(id, a->name);
}

/* Collective by the standard, but neither library waits in it. */
HOOK(dropping)
{
    if (!a->new_comm || *a->new_comm == MPI_COMM_SELF)
        return;
    key_set(&call->key, KEY_COMM, context_of(*a->new_comm)->id);
    context_remove(HANDLE(*a->new_comm));
}

HOOK(disconnecting)
{
    if (a->new_comm)
        collective_call_last(call, HANDLE(*a->new_comm));
}

#define KIND WIRE_KIND_MANAGEMENT
COMM_FUNCTIONS(WRAP)
