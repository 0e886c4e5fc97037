/*
 * Sends, receives and probes. A transfer with MPI_PROC_NULL, or one that MPI refuses, is a call
 * with no message. Bytes sent are counted when the send is posted, bytes received when they have
 * arrived.
 */
#include "calls/context.h"
#include "calls/wrap.h"

static struct leg outgoing(struct arguments *a)
{
    a->context = context_of(a->comm);
    return (struct leg){.bytes = bytes_from(a),
                        .peer = group_peer(a->context->peers, a->peer),
                        .tag = a->tag < 0 ? WIRE_TAG_ANY : a->tag,
                        .comm = a->context->id,
                        .role = WIRE_LEG_SEND,
                        .flags = WIRE_LEG_POSTED};
}

/* Its bytes are those that fit, until it has arrived. */
static struct leg incoming(struct arguments *a, enum wire_leg_role role)
{
    a->context = context_of(a->comm);
    return (struct leg){.bytes = bytes_into(a),
                        .peer = a->source == MPI_ANY_SOURCE
                                    ? WIRE_PEER_ANY
                                    : group_peer(a->context->peers, a->source),
                        .tag = a->source_tag < 0 ? WIRE_TAG_ANY : a->source_tag,
                        .comm = a->context->id,
                        .role = role,
                        .flags = WIRE_LEG_POSTED};
}

static void name_source(struct call *call, const struct leg *leg)
{
    key_set(&call->key, KEY_COMM, leg->comm);
    key_set(&call->key, KEY_PEER, (uint32_t)leg->peer);
}

static void count_sent(struct call *call, const struct leg *leg)
{
    key_set_message(&call->key, leg);
    call->sent = leg->bytes;
    call->messages = leg->peer != WIRE_PEER_NONE;
}

static struct leg *awaited(const struct call *call, uint32_t index)
{
    return &call->meter->now.legs[index];
}

HOOK(buffering)
{
    if (a->peer == MPI_PROC_NULL)
        return;
    struct leg leg = outgoing(a);
    comm_number(&leg);
    key_set_message(&call->key, &leg);
    call_await(call, &leg);
}

HOOK(sending)
{
    buffering(call, a);
    if (a->peer != MPI_PROC_NULL)
        call_awaits(call, WIRE_AWAITS_RECEIVER);
}

HOOK(sent)
{
    if (a->peer == MPI_PROC_NULL)
        return;
    if (call_succeeded(call)) {
        count_sent(call, awaited(call, 0));
        call_add_leg(call, awaited(call, 0), WIRE_LEG_POSTED | WIRE_LEG_COMPLETED);
    } else {
        comm_unnumber(awaited(call, 0));
    }
}

HOOK(send_posted)
{
    if (!call_succeeded(call) || a->peer == MPI_PROC_NULL)
        return;
    struct leg leg = outgoing(a);
    comm_number(&leg);
    count_sent(call, &leg);
    call_post(call, *a->request, &leg, NULL, 0);
}

HOOK(send_prepared)
{
    if (!call_succeeded(call) || a->peer == MPI_PROC_NULL)
        return;
    struct leg leg = outgoing(a);
    name_source(call, &leg);
    call_prepare(call, *a->request, &leg, leg.bytes, 0, REQUEST_NUMBERED);
}

HOOK(receiving)
{
    if (a->source == MPI_PROC_NULL)
        return;
    struct leg leg = incoming(a, WIRE_LEG_RECEIVE);
    comm_number(&leg);
    name_source(call, &leg);
    call_await(call, &leg);
    call_awaits(call, WIRE_AWAITS_SENDER);
    need_status(a);
}

/* A message that was too long for its buffer has been used up all the same. */
static bool has_arrived(const struct call *call, const struct arguments *a)
{
    return call_succeeded(call) || (a->status && call_error_class(call->code) == MPI_ERR_TRUNCATE);
}

static void count_received(struct call *call, const struct arguments *a, const struct leg *posted)
{
    struct leg leg;
    leg_copy(&leg, posted);
    call_resolve(&leg, a->context ? a->context->peers : &group_other, a->status);
    key_set_message(&call->key, &leg);
    call->received = leg.bytes;
    call_add_leg(call, &leg, WIRE_LEG_POSTED | WIRE_LEG_COMPLETED);
}

HOOK(received)
{
    if (a->source == MPI_PROC_NULL)
        return;
    if (has_arrived(call, a))
        count_received(call, a, awaited(call, 0));
    else
        comm_unnumber(awaited(call, 0));
}

HOOK(receive_posted)
{
    if (!call_succeeded(call) || a->source == MPI_PROC_NULL)
        return;
    struct leg leg = incoming(a, WIRE_LEG_RECEIVE);
    comm_number(&leg);
    name_source(call, &leg);
    call_post(call, *a->request, &leg, a->context->peers, REQUEST_READS);
}

HOOK(receive_prepared)
{
    if (!call_succeeded(call) || a->source == MPI_PROC_NULL)
        return;
    struct leg leg = incoming(a, WIRE_LEG_RECEIVE);
    name_source(call, &leg);
    call_remember(call, HANDLE(*a->request), &leg, a->context->peers,
                  REQUEST_READS | REQUEST_PERSISTENT | REQUEST_NUMBERED);
}

/* The call's own key is that of the receive, if there is one. */
HOOK(exchanging)
{
    sending(call, a);
    if (a->source == MPI_PROC_NULL)
        return;
    receiving(call, a);
    key_set(&call->key, KEY_SIZE, WIRE_SIZE_NONE);
    if (a->peer != MPI_PROC_NULL)
        call_awaits(call, WIRE_AWAITS_BOTH);
}

HOOK(exchanged)
{
    if (a->source == MPI_PROC_NULL) {
        sent(call, a);
    } else if (a->peer == MPI_PROC_NULL) {
        received(call, a);
    } else if (has_arrived(call, a)) {
        const struct leg *out = awaited(call, 0);
        call_credit(call, call->key, out, out->bytes, 0);
        call_add_leg(call, out, WIRE_LEG_POSTED | WIRE_LEG_COMPLETED);
        count_received(call, a, awaited(call, 1));
    } else {
        comm_unnumber(awaited(call, 0));
        comm_unnumber(awaited(call, 1));
    }
}

/* With no status to come, the message is taken to be the one that was asked for. */
HOOK(receive_on_trust)
{
    if (!call_succeeded(call))
        return;
    struct leg leg = incoming(a, WIRE_LEG_RECEIVE);
    comm_number(&leg);
    call_post(call, *a->request, &leg, NULL, 0);
    if (leg.peer == WIRE_PEER_ANY)
        leg.peer = WIRE_PEER_OTHER;
    key_set_message(&call->key, &leg);
    call->received = leg.bytes;
}

HOOK(exchange_posted)
{
    if (a->source == MPI_PROC_NULL) {
        send_posted(call, a);
        return;
    }
    if (call_succeeded(call) && a->peer != MPI_PROC_NULL) {
        struct leg out = outgoing(a);
        comm_number(&out);
        call_credit(call, call->key, &out, out.bytes, 0);
        call_add_leg(call, &out, WIRE_LEG_POSTED);
    }
    if (ABI_EXCHANGE_HAS_STATUS)
        receive_posted(call, a);
    else
        receive_on_trust(call, a);
}

static void use_one_buffer(struct arguments *a)
{
    a->into_count = a->count;
    a->into_type = a->type;
}

HOOK(replacing)
{
    use_one_buffer(a);
    exchanging(call, a);
}

HOOK(replace_posted)
{
    use_one_buffer(a);
    exchange_posted(call, a);
}

static void start_probe(struct call *call, struct arguments *a, enum wire_awaits awaits)
{
    if (a->source == MPI_PROC_NULL)
        return;
    struct leg leg = incoming(a, WIRE_LEG_PROBE);
    name_source(call, &leg);
    call_await(call, &leg);
    call_awaits(call, awaits);
    need_status(a);
}

HOOK(probing)
{
    start_probe(call, a, WIRE_AWAITS_SENDER);
}

HOOK(polling)
{
    start_probe(call, a, WIRE_AWAITS_POLL);
}

/* A plain probe finds the message that will be received next, and leaves its number to that. */
static struct leg identify(struct leg leg, const struct group *senders, const MPI_Status *status,
                           bool takes)
{
    leg.peer = group_peer(senders, status->MPI_SOURCE);
    leg.tag = status->MPI_TAG;
    leg.bytes = call_status_bytes(status, WIRE_MAX_VALUE);
    _Atomic uint32_t *counter = comm_counter(&leg);
    if (counter)
        leg.sequence = takes ? table_count(counter) : PEEK(*counter) + 1;
    return leg;
}

static void found(struct call *call, const struct arguments *a, bool takes)
{
    if (!call_succeeded(call) || a->source == MPI_PROC_NULL)
        return;
    struct leg leg = identify(*awaited(call, 0), a->context->peers, a->status, takes);
    key_set_message(&call->key, &leg);
    call_add_leg(call, &leg, WIRE_LEG_POSTED | WIRE_LEG_COMPLETED);
    leg.role = WIRE_LEG_RECEIVE;
    if (takes)
        call_remember(call, MESSAGE_HANDLE(*a->message), &leg, NULL, 0);
}

HOOK(probed)
{
    found(call, a, false);
}

HOOK(matched)
{
    found(call, a, true);
}

static void end_poll(struct call *call, const struct arguments *a, bool takes)
{
    if (call_succeeded(call) && !*a->flag)
        return;
    call_awaits(call, WIRE_AWAITS_NOTHING);
    found(call, a, takes);
}

HOOK(polled)
{
    end_poll(call, a, false);
}

HOOK(poll_matched)
{
    end_poll(call, a, true);
}

/* The wait for the sender was the probe's. */
HOOK(claiming)
{
    struct slot slot = {0};
    if (a->message)
        slot = request_find(MESSAGE_HANDLE(*a->message), call->meter->now.since);
    if (!slot.key)
        return;
    const struct request *message = slot.entry;
    key_set_message(&call->key, &message->leg);
    call_await(call, &message->leg);
    table_remove(slot);
    need_status(a);
}

HOOK(claimed)
{
    if (call->meter->now.leg_count > 0 && has_arrived(call, a))
        count_received(call, a, awaited(call, 0));
}

HOOK(claim_posted)
{
    if (call->meter->now.leg_count > 0 && call_succeeded(call))
        call_post(call, *a->request, awaited(call, 0), NULL, REQUEST_READS);
}

/* Partitioned requests match once, when they are made, so their messages get no numbers. */
static void prepare_parts(struct call *call, struct arguments *a, enum wire_leg_role role)
{
    if (!call_succeeded(call) || a->peer == MPI_PROC_NULL)
        return;
    a->large = true;
    struct leg leg = outgoing(a);
    leg.bytes *= a->length;
    leg.role = role;
    name_source(call, &leg);
    bool sends = role == WIRE_LEG_SEND;
    call_prepare(call, *a->request, &leg, sends ? leg.bytes : 0, sends ? 0 : leg.bytes, 0);
}

HOOK(parts_to_send)
{
    prepare_parts(call, a, WIRE_LEG_SEND);
}

HOOK(parts_to_receive)
{
    prepare_parts(call, a, WIRE_LEG_RECEIVE);
}

HOOK(part_tested)
{
    if (call_succeeded(call) && !*a->flag)
        call_awaits(call, WIRE_AWAITS_POLL);
}

#define KIND WIRE_KIND_POINT_TO_POINT
POINT_FUNCTIONS(WRAP)
