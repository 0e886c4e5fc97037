#include "stream/channel.h"

#include "base/array.h"
#include "base/host.h"

enum {
    MAX_QUEUED_PARTS = 64,
    MAX_QUEUED_BYTES = 1 << 20,
    MAX_QUEUED_TRACE_PARTS = 512,
    MAX_QUEUED_TRACE_BYTES = 64 << 20,
    PATIENCE = 20, /* intervals without an answer before a reconnect */
    HURRIED_PATIENCE = 5,
    MOST_DOUBLINGS = 2, /* of that patience */
    LARGE_JOB = 128,    /* ranks */
    ANSWER_EVERY = 4,   /* messages: an answer costs both ends about as much as a sample */
};

#define SHORTEST_INTERVAL (100 * MILLISECOND)
#define NUDGE             (2 * SECOND)
#define HURRIED_NUDGE     (400 * MILLISECOND)
#define DRAIN_STEP        (5 * MILLISECOND)

static bool needs_answer(const struct channel *channel, enum wire_message_kind kind)
{
    const struct wire_message *message = &channel->envelope;
    return kind != WIRE_LAST_PART || channel->hurried || channel_full(channel) ||
           (message->sender + message->sequence) % ANSWER_EVERY == 0;
}

static void transmit(struct channel *channel, enum wire_message_kind kind, const uint8_t *part)
{
    struct wire_message *message = &channel->envelope;
    message->kind = kind;
    message->sequence = channel->taken + channel->sent;
    message->unanswered = !needs_answer(channel, kind);
    message->part = wire_reader_of(part, arrlenu(part));
    message->sent = host_now();
    arrclear(channel->scratch);
    wire_message_encode(&channel->scratch, message);
    link_send(&channel->link, channel->scratch, arrlenu(channel->scratch));
    if (message->unanswered)
        return;
    channel->asked = message->sequence;
    if (!channel->quiet_since)
        channel->quiet_since = message->sent;
}

static void call_out(struct channel *channel)
{
    int64_t head_start = link_head_start(&channel->link);
    if (!channel->widen_at && head_start >= 0)
        channel->widen_at = host_now() + head_start;
    transmit(channel, WIRE_PROBE, NULL);
}

void channel_open(struct channel *channel, const struct channel_setup *setup)
{
    *channel = (struct channel){
        .envelope = {.sender = host_random(), .clock = setup->clock, .world = setup->world},
        /* A large job is slow to connect, and should not pile up fine samples meanwhile. */
        .interval = SHORTEST_INTERVAL * (setup->ranks > LARGE_JOB ? 8 : 1),
        .silences = MOST_DOUBLINGS,
    };
    link_open(&channel->link, setup->context, setup->contact,
              setup->ranks > setup->contact->relay_above,
              host_hash_number(setup->clock, setup->world));
    call_out(channel);
}

static void forget(struct channel *channel, size_t count)
{
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++) {
        channel->queued_bytes -= arrlenu(channel->queue[i].bytes);
        arrfree(channel->queue[i].bytes);
    }
    arrdeln(channel->queue, 0, count);
    channel->taken += count;
    channel->sent -= MIN(count, channel->sent);
}

void channel_close(struct channel *channel)
{
    link_close(&channel->link);
    forget(channel, arrlenu(channel->queue));
    arrfree(channel->queue);
    arrfree(channel->scratch);
}

bool channel_full(const struct channel *channel)
{
    bool trace = channel->link.contact->trace;
    return arrlenu(channel->queue) >= (trace ? MAX_QUEUED_TRACE_PARTS : MAX_QUEUED_PARTS) ||
           channel->queued_bytes >= (trace ? MAX_QUEUED_TRACE_BYTES : MAX_QUEUED_BYTES);
}

void channel_send(struct channel *channel, const struct wire_report *report)
{
    arrclear(channel->scratch);
    wire_report_encode(&channel->scratch, report);
    size_t size = arrlenu(channel->scratch);
    for (size_t at = 0; at < size; at += WIRE_MAX_PART) {
        struct channel_part part = {.last = size - at <= WIRE_MAX_PART};
        wire_put_bytes(&part.bytes, channel->scratch + at, part.last ? size - at : WIRE_MAX_PART);
        arrput(channel->queue, part);
    }
    channel->queued_bytes += size;
}

static void take_ack(struct channel *channel, const struct wire_ack *ack)
{
    int64_t now = host_now();
    channel->envelope.ack_sent = ack->sent;
    channel->envelope.ack_heard = now;
    channel->interval = ack->interval;
    channel->offset = ack->offset;
    channel->silences = 0;
    channel->widen_at = 0;
    if (ack->taken - channel->taken <= arrlenu(channel->queue))
        forget(channel, ack->taken - channel->taken);

    /* Every message after a lost one is refused, and one refusal is reason enough to resend. */
    if (ack->answered > ack->taken && ack->echo >= channel->rewound) {
        channel->sent = 0;
        channel->rewound = now;
    }
    channel->quiet_since = channel->asked > channel->taken ? now : 0;
    channel->ready |= !ack->probe;
    if (!channel->ready)
        transmit(channel, WIRE_PROBE, NULL);
}

/* The collector of a large job may be slow from all the connecting. */
static int64_t patience(const struct channel *channel)
{
    int doublings =
        channel->interval > SHORTEST_INTERVAL ? MIN(channel->silences, MOST_DOUBLINGS) : 0;
    return channel->interval * (channel->hurried ? HURRIED_PATIENCE : PATIENCE) << doublings;
}

static void start_over(struct channel *channel)
{
    channel->silences++;
    channel->ready = false;
    channel->sent = 0;
    channel->quiet_since = 0;
    call_out(channel);
}

/* The relay may have ended. If another rank has taken its place, a probe shows what was lost. */
static void nudge_relay(struct channel *channel, int64_t now)
{
    int64_t after = channel->hurried ? HURRIED_NUDGE : NUDGE;
    if (now - MAX(channel->quiet_since, channel->nudged) < after)
        return;
    channel->nudged = now;
    if (link_take_over(&channel->link)) {
        channel->widen_at = 0;
        start_over(channel);
    } else {
        transmit(channel, WIRE_PROBE, NULL);
    }
}

static void mend(struct channel *channel)
{
    int64_t now = host_now();
    if (now - channel->quiet_since > patience(channel)) {
        link_reset(&channel->link);
        start_over(channel);
    } else if (link_relayed(&channel->link)) {
        nudge_relay(channel, now);
    }
    while (channel->widen_at &&
           (now >= channel->widen_at || (channel->hurried && !link_relayed(&channel->link)))) {
        link_widen(&channel->link);
        channel->widen_at = 0;
        call_out(channel);
    }
}

void channel_advance(struct channel *channel)
{
    for (struct wire_ack ack; link_receive(&channel->link, &ack);)
        take_ack(channel, &ack);
    if (channel_busy(channel))
        mend(channel);

    while (channel->ready && channel->sent < arrlenu(channel->queue)) {
        const struct channel_part *part = &channel->queue[channel->sent++];
        transmit(channel, part->last ? WIRE_LAST_PART : WIRE_PART, part->bytes);
    }
}

bool channel_busy(const struct channel *channel)
{
    return channel->quiet_since != 0;
}

void channel_drain(struct channel *channel, int64_t deadline)
{
    channel->hurried = true;
    for (;;) {
        channel_advance(channel);
        bool delivered = arrlenu(channel->queue) == 0;
        int64_t left = deadline - host_now();
        if (left <= 0 || !channel->link.routes ||
            (delivered && !relay_clients(&channel->link.relay)))
            return;
        link_wait(&channel->link, MIN(left, DRAIN_STEP));
    }
}

int64_t channel_next_harvest(const struct channel *channel, int64_t now)
{
    /* The offset wavers by microseconds, which must not make one grid point come twice. */
    int64_t after = now + MILLISECOND + channel->offset;
    return (after / channel->interval + 1) * channel->interval - channel->offset;
}
