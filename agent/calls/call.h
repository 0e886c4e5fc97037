/*
 * One call on its way through a wrapper: begin, forward, return, end. Hooks run between the first
 * two steps and between the last two, inside the meter's window, and describe the call here.
 */
#pragma once

#include "calls/abi.h"
#include "calls/functions.h"
#include "measure/meter.h"
#include "measure/request.h"
#include "measure/site.h"

/* A function that fast wrappers inline and all others share. */
#define STEP static __attribute__((unused))

#define TYPE_ID(name, ...) TYPE_##name,
enum type { TYPE_MARKER = WIRE_TYPE_MARKER, ALL_FUNCTIONS(TYPE_ID) TYPES };

INTERNAL void *calls_real[SYMBOLS];

/* The library's own function. Its name alone would lead back to the preload. */
#define REAL(name) ((__typeof__(PMPI_##name) *)calls_real[SYMBOL_MPI_##name])

/* Where a wrapper was called from. */
struct caller {
    uintptr_t address;
    const uintptr_t *frame;
};

#define CALLER                                                                                     \
    ((struct caller){(uintptr_t)__builtin_return_address(0),                                       \
                     (const uintptr_t *)__builtin_dwarf_cfa()})

struct call {
    struct meter *meter;
    struct key key;
    uint64_t now; /* when it returned */
    int64_t sent, received, messages;
    int code; /* that it returned */
};

/* The meter for a call that finds none, or finds its thread in MPI; NULL if it does not count. */
struct meter *call_admit(const uintptr_t *frame);

/* Ends the thread's present call, which will never return. */
void call_abandon(void);

HOT void call_abandon_if(const bool *unfinished)
{
    if (*unfinished)
        call_abandon();
}

HOT void call_disarm(bool *unfinished)
{
    *unfinished = false;
}

/* Makes the library's call, which an error handler's exception or a cancellation may leave. */
#define GUARDED(counts, expression)                                                                \
    ({                                                                                             \
        __attribute__((cleanup(call_abandon_if))) bool unfinished = (counts);                      \
        int result = (expression);                                                                 \
        call_disarm(&unfinished);                                                                  \
        result;                                                                                    \
    })

/* Returns false if the call is only to be forwarded. See site_find() for `function`. */
STEP bool call_begin(struct call *call, enum type type, enum wire_kind kind, struct caller caller,
                     const char *function)
{
    struct meter *meter = meter_self;
    if (UNLIKELY(!meter || meter->now.frame) && !(meter = call_admit(caller.frame)))
        return false;
    uint32_t site = site_find(caller.address, caller.frame, function);
    if (function && site == SITE_HELPER)
        return false;

    uint64_t now = meter_open(meter);
    uint32_t cpu = PEEK(*meter->cpu);
    meter_end_burst(meter, now, site, cpu);
    meter->now.frame = (uintptr_t)caller.frame;
    meter->now.leg_count = meter->now.request_count = 0;
    meter->now.any = false;
    meter->now.has_called = true;
    *call = (struct call){meter, .key = key_make(type, kind, site, meter->now.region, cpu)};
    return true;
}

STEP void call_forward(struct call *call)
{
    /* Word by word, for the reason that leg_copy() gives. */
    call->meter->now.call.where = call->key.where;
    call->meter->now.call.what = call->key.what;
    meter_close(call->meter);
}

STEP void call_return(struct call *call, int code)
{
    call->now = meter_open(call->meter);
    call->code = code;
}

STEP int call_end(struct call *call)
{
    meter_end_call(call->meter, call->now, call->key, call->sent, call->received, call->messages);
    meter_close(call->meter);
    return call->code;
}

HOT bool call_succeeded(const struct call *call)
{
    return LIKELY(call->code == MPI_SUCCESS);
}

int call_error_class(int code);

HOT void call_awaits(struct call *call, enum wire_awaits awaits)
{
    key_set(&call->key, KEY_AWAITS, awaits);
}

/* Before the call: says that it waits for a leg. */
HOT void call_await(struct call *call, const struct leg *leg)
{
    struct activity *now = &call->meter->now;
    leg_copy(&now->legs[now->leg_count++], leg);
}

/* After the call: adds a leg to its span, if it gets one. */
STEP void call_add_leg(struct call *call, const struct leg *leg, uint8_t flags)
{
    if (UNLIKELY(meter_wants_legs(call->meter, call->now)))
        journal_add_leg(&PEEK(call->meter->bank)->journal, leg, flags);
}

HOT void call_finish_collective(const struct call *call, const struct leg *leg)
{
    comm_finish(leg->comm, leg->tag, leg->sequence, call->now);
}

HOT void key_set_message(struct key *key, const struct leg *leg)
{
    key_set(key, KEY_COMM, leg->comm);
    key_set(key, KEY_PEER,
            (uint32_t)(leg->role == WIRE_LEG_COLLECTIVE ? WIRE_PEER_NONE : leg->peer));
    key_set(key, KEY_SIZE, wire_size_class((uint64_t)leg->bytes));
}

/* After the call: books the bytes of a transfer that has a key of its own. */
STEP void call_credit(struct call *call, struct key key, const struct leg *leg, int64_t sent,
                      int64_t received)
{
    key_set_message(&key, leg);
    key_set(&key, KEY_AWAITS, WIRE_AWAITS_NOTHING);
    struct cell *cell = totals_cell(&PEEK(call->meter->bank)->totals, key);
    cell->sent += sent;
    cell->received += received;
    cell->messages += leg->role == WIRE_LEG_SEND && leg->peer != WIRE_PEER_NONE;
}

/* Makes this call the one that a request's bytes go to. */
HOT void call_sign(const struct call *call, struct request *request)
{
    request->site = (uint16_t)key_get(call->key, KEY_SITE);
    request->region = (uint16_t)key_get(call->key, KEY_REGION);
    request->type = (uint16_t)key_get(call->key, KEY_TYPE);
}

/* After the call: remembers a request or a matched message. Returns the entry, or NULL. */
STEP struct request *call_remember(struct call *call, uint64_t handle, const struct leg *leg,
                                   const struct group *senders, uint8_t flags)
{
    /* Without a merely active one only a leg is lost; the others still have bytes to count. */
    enum need need = flags == REQUEST_ACTIVE ? NEED_DETAIL : NEED_TOTALS;
    struct slot slot = table_claim(&request_table, handle, need);
    struct request *request = slot.entry;
    if (UNLIKELY(!request))
        return NULL;
    leg_copy(&request->leg, leg);
    request->senders = senders;
    request->posted = call->now;
    request->kind = (uint8_t)key_get(call->key, KEY_KIND);
    request->flags = flags;
    call_sign(call, request);
    table_publish(slot, handle);
    return request;
}

/* After the call: the same for a request that it has started, which may have ended already. */
STEP void call_post(struct call *call, MPI_Request handle, const struct leg *leg,
                    const struct group *senders, uint8_t flags)
{
    bool open = abi_is_open(handle);
    if (leg->comm != WIRE_NONE)
        call_add_leg(call, leg, WIRE_LEG_POSTED | (open ? 0 : WIRE_LEG_COMPLETED));
    if (open)
        call_remember(call, HANDLE(handle), leg, senders, flags | REQUEST_ACTIVE);
}

/* After the call: the same for a persistent request that moves known bytes with each start. */
STEP void call_prepare(struct call *call, MPI_Request handle, const struct leg *leg, int64_t sent,
                       int64_t received, uint8_t flags)
{
    struct request *request =
        call_remember(call, HANDLE(handle), leg, NULL, flags | REQUEST_PERSISTENT);
    if (request) {
        request->sent = sent;
        request->received = received;
    }
}

int64_t call_type_size(MPI_Datatype type);

/* The payload of `count` items. A type that MPI will ignore or refuse is not looked at. */
STEP int64_t call_bytes(int64_t count, MPI_Datatype type)
{
    if (count <= 0)
        return 0;
    int64_t size = abi_type_size(type), bytes;
    if (size == 0)
        size = call_type_size(type);
    return __builtin_mul_overflow(count, size, &bytes) || bytes > WIRE_MAX_VALUE ? 0 : bytes;
}

/* What a status says was moved, which a failed call may have left undefined. */
HOT int64_t call_status_bytes(const MPI_Status *status, int64_t most)
{
    uint64_t bytes = (uint64_t)abi_status_bytes(status);
    return bytes < (uint64_t)most ? (int64_t)bytes : most;
}

/* Completes the leg of a receive from its status. Wildcards are numbered only now. */
STEP void call_resolve(struct leg *leg, const struct group *senders, const MPI_Status *status)
{
    leg->bytes = call_status_bytes(status, leg->bytes);
    if (leg->peer != WIRE_PEER_ANY && leg->tag != WIRE_TAG_ANY)
        return;
    if (leg->peer == WIRE_PEER_ANY)
        leg->peer = group_peer(senders, status->MPI_SOURCE);
    leg->tag = status->MPI_TAG < 0 ? WIRE_TAG_ANY : status->MPI_TAG;
    comm_number(leg);
}
