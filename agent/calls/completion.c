/*
 * Starting, waiting for, testing and freeing requests. Before a call its handles are only copied,
 * and after it only those that completed are looked up, so a long array costs little to poll.
 */
#include "calls/wrap.h"

#include <string.h>

static void start(struct call *call, MPI_Request handle, struct request_sum *sum)
{
    struct request *request = request_find(HANDLE(handle), call->now).entry;
    if (!request)
        return;
    if (request->flags & REQUEST_NUMBERED)
        comm_number(&request->leg);
    request->flags |= REQUEST_ACTIVE;
    call_sign(call, request);
    if (!(request->flags & REQUEST_READS)) {
        struct key key = call->key;
        key_set(&key, KEY_KIND, request->kind);
        call_credit(call, key, &request->leg, request->sent, request->received);
    }
    call_add_leg(call, &request->leg, WIRE_LEG_POSTED);
    request_sum_add(sum, &request->leg, request->kind);
}

HOOK(all_started)
{
    struct request_sum sum = {0};
    for (int i = 0; call_succeeded(call) && i < a->length; i++)
        start(call, a->requests[i], &sum);
    request_sum_apply(&sum, &call->key, false);
}

HOOK(one_started)
{
    a->length = 1;
    all_started(call, a);
}

/* Lets the sender see the first of the requests. */
static void publish(struct activity *now, const MPI_Request *handles, int length)
{
    uint32_t count = 0;
    for (int i = 0; i < length && count < METER_REQUESTS; i++)
        if (abi_is_open(handles[i]))
            now->requests[count++] = HANDLE(handles[i]);
    now->request_count = count;
}

/* MPI overwrites the handles of the requests that it completes. */
static void keep_originals(struct call *call, struct arguments *a, bool statuses)
{
    if (a->length <= 0 || !a->requests)
        return;
    size_t length = (size_t)a->length;
    size_t status_size = statuses ? length * sizeof(MPI_Status) : 0;
    size_t size = status_size + length * sizeof(MPI_Request);
    struct meter *meter = call->meter;
    char *scratch =
        LIKELY(size <= meter->scratch_size) ? meter->scratch : meter_scratch(meter, size);
    if (UNLIKELY(!scratch))
        return;
    MPI_Request *original = (MPI_Request *)(scratch + status_size);
    if (length > 8)
        memcpy(original, a->requests, length * sizeof *original);
    else /* one by one, as the program has just stored them */
        for (size_t i = 0; i < length; i++)
            original[i] = ((volatile MPI_Request *)a->requests)[i];
    a->original = original;
    if (statuses)
        a->statuses = (MPI_Status *)scratch;
    publish(&meter->now, original, a->length);
}

HOOK(waiting_any)
{
    keep_originals(call, a, false);
    need_status(a);
    a->statuses = a->status;
    call->meter->now.any = true;
}

HOOK(waiting_one)
{
    a->length = 1;
    waiting_any(call, a);
    call->meter->now.any = false;
}

HOOK(waiting_all)
{
    keep_originals(call, a, a->statuses == MPI_STATUSES_IGNORE);
}

HOOK(waiting_some)
{
    waiting_all(call, a);
    call->meter->now.any = true;
}

#define TESTING(how)                                                                               \
    HOOK(testing_##how)                                                                            \
    {                                                                                              \
        waiting_##how(call, a);                                                                    \
        call_awaits(call, WIRE_AWAITS_POLL);                                                       \
    }

TESTING(one)
TESTING(all)
TESTING(any)
TESTING(some)

/* Books what a status tells, under the call that posted the request. Returns false if cancelled. */
static bool settle(struct call *call, const struct request *request, struct leg *leg,
                   const MPI_Status *status)
{
    if (leg->comm == WIRE_NONE) {
        leg->bytes = call_status_bytes(status, leg->bytes);
    } else if (UNLIKELY(abi_status_cancelled(status))) {
        comm_unnumber(leg);
        return false;
    } else {
        call_resolve(leg, request->senders, status);
    }
    struct key key = key_make(request->type, request->kind, request->site, request->region,
                              key_get(call->key, KEY_CPU));
    bool reads = request->flags & REQUEST_READS;
    call_credit(call, key, leg, reads ? 0 : leg->bytes, reads ? leg->bytes : 0);
    return true;
}

static void finish(struct call *call, MPI_Request handle, const MPI_Status *status,
                   struct request_sum *sum)
{
    struct slot slot = {0};
    if (abi_is_open(handle))
        slot = request_find(HANDLE(handle), call->meter->now.since);
    struct request *request = slot.entry;
    if (!request || !(request->flags & REQUEST_ACTIVE))
        return;
    struct leg leg;
    leg_copy(&leg, &request->leg);
    if (!(request->flags & (REQUEST_READS | REQUEST_WRITES)) ||
        settle(call, request, &leg, status)) {
        if (leg.comm != WIRE_NONE)
            call_add_leg(call, &leg, WIRE_LEG_COMPLETED);
        if (UNLIKELY(leg.role == WIRE_LEG_COLLECTIVE))
            call_finish_collective(call, &leg);
        request_sum_add(sum, &leg, request->kind);
    }
    if (request->flags & REQUEST_PERSISTENT)
        request->flags &= (uint8_t)~REQUEST_ACTIVE;
    else
        table_remove(slot);
}

/* After an error, only the requests that MPI has freed are known to have ended. */
static void finish_at(struct call *call, const struct arguments *a, int index,
                      const MPI_Status *status, struct request_sum *sum)
{
    if (call_succeeded(call) || (status && a->requests[index] == MPI_REQUEST_NULL))
        finish(call, a->original[index], status, sum);
}

static void conclude(struct call *call, const struct request_sum *sum)
{
    bool blocking = key_get(call->key, KEY_AWAITS) != WIRE_AWAITS_POLL;
    call_awaits(call, WIRE_AWAITS_NOTHING);
    request_sum_apply(sum, &call->key, blocking);
}

static bool found_nothing(const struct call *call, const struct arguments *a)
{
    return call_succeeded(call) && (a->flag ? !*a->flag : a->done && *a->done == 0);
}

HOOK(all_done)
{
    if (found_nothing(call, a))
        return;
    struct request_sum sum = {0};
    for (int i = 0; a->original && a->statuses && i < a->length; i++)
        finish_at(call, a, i, &a->statuses[i], &sum);
    conclude(call, &sum);
}

static void finish_listed(struct call *call, const struct arguments *a, int count)
{
    struct request_sum sum = {0};
    for (int i = 0; a->original && a->statuses && a->indices && i < count && i < a->length; i++)
        if (a->indices[i] >= 0 && a->indices[i] < a->length)
            finish_at(call, a, a->indices[i], &a->statuses[i], &sum);
    conclude(call, &sum);
}

HOOK(one_done)
{
    if (!found_nothing(call, a))
        finish_listed(call, a, 1);
}

HOOK(some_done)
{
    if (!found_nothing(call, a))
        finish_listed(call, a, a->done ? *a->done : 0);
}

HOOK(peeking)
{
    publish(&call->meter->now, &(MPI_Request){a->handle}, 1);
    call_awaits(call, WIRE_AWAITS_POLL);
}

HOOK(peeked)
{
    if (!found_nothing(call, a))
        call_awaits(call, WIRE_AWAITS_NOTHING);
}

/* A receive that is freed can be counted only if it has arrived already. */
HOOK(freeing)
{
    struct slot slot = {0};
    if (a->requests && abi_is_open(*a->requests))
        slot = request_find(HANDLE(*a->requests), call->meter->now.since);
    if (!slot.key)
        return;
    struct request request = *(struct request *)slot.entry;
    table_remove(slot);
    int arrived = 0;
    if (request.flags & REQUEST_ACTIVE && request.flags & (REQUEST_READS | REQUEST_WRITES) &&
        REAL(Request_get_status)(*a->requests, &arrived, a->spare) == MPI_SUCCESS && arrived)
        settle(call, &request, &request.leg, a->spare);
}

#define KIND WIRE_KIND_POINT_TO_POINT
REQUEST_FUNCTIONS(WRAP)
