/* MPI-IO. Bytes written count as sent and bytes read as received, as the status reports them. */
#include "calls/collective_call.h"

#include <string.h>

HOOK(opened)
{
    if (call_succeeded(call))
        context_copy(HANDLE(*a->new_file), a->context, collective_call_origin(call, a->context),
                     basename(a->name));
    collective_call_end(call, a->context);
}

HOOK(closing)
{
    if (a->new_file)
        collective_call_last(call, HANDLE(*a->new_file));
}

HOOK(on_file)
{
    a->context = context_find(HANDLE(a->file));
    key_set(&call->key, KEY_COMM, a->context->id);
    need_status(a);
}

HOOK(all_on_file)
{
    on_file(call, a);
    collective_call_begin(call, a->context, WIRE_AWAITS_ALL, WIRE_PEER_NONE, 0, 0);
}

static int64_t moved(struct call *call, const MPI_Status *status, int64_t most)
{
    if (!call_succeeded(call) || !status)
        return 0;
    int64_t bytes = call_status_bytes(status, most);
    key_set(&call->key, KEY_SIZE, wire_size_class((uint64_t)bytes));
    return bytes;
}

HOOK(read_done)
{
    call->received = moved(call, a->status, bytes_from(a));
    collective_call_end(call, a->context);
}

HOOK(write_done)
{
    call->sent = moved(call, a->status, bytes_from(a));
    collective_call_end(call, a->context);
}

static void posted(struct call *call, const struct arguments *a, uint8_t direction)
{
    struct leg leg = {.bytes = bytes_from(a), .peer = WIRE_PEER_NONE};
    if (call_succeeded(call))
        call_post(call, *a->request, &leg, NULL, direction);
}

HOOK(read_posted)
{
    posted(call, a, REQUEST_READS);
}

HOOK(write_posted)
{
    posted(call, a, REQUEST_WRITES);
}

HOOK(read_begun)
{
    if (call_succeeded(call))
        a->context->split_bytes = bytes_from(a);
    collective_call_end(call, a->context);
}

HOOK(write_begun)
{
    read_begun(call, a);
}

HOOK(read_ended)
{
    call->received = moved(call, a->status, a->context->split_bytes);
}

HOOK(write_ended)
{
    call->sent = moved(call, a->status, a->context->split_bytes);
}

#define KIND WIRE_KIND_IO
FILE_FUNCTIONS(WRAP)
