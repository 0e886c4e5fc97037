#include "stream/channel.h"

#include "wire/array.h"
#include "wire/host.h"

enum {
    MAX_QUEUED_PARTS = 256,
    MAX_QUEUED_BYTES = 1 << 20,
    MAX_QUEUED_TRACE_BYTES = 64 << 20,
    PATIENCE = 20, /* intervals without an answer before a reconnect */
    HURRIED_PATIENCE = 5,
    ANSWER_EVERY = 4, /* messages, in a large job: answers are a third of its collector's work */
};

#define DRAIN_STEP (20 * WIRE_MILLISECOND)

static bool in_large_job(const struct channel *channel)
{
    return channel->interval > CHANNEL_SHORTEST_INTERVAL;
}

static bool needs_answer(const struct channel *channel, enum wire_message_kind kind)
{
    const struct wire_message *message = &channel->envelope;
    return kind != WIRE_LAST_PART || !in_large_job(channel) || channel->hurried ||
           channel_full(channel) || (message->sender + message->sequence) % ANSWER_EVERY == 0;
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

static void widen(struct channel *channel, int64_t now)
{
    int64_t head_start = link_widen(&channel->link);
    channel->widen_at = head_start < 0 ? 0 : now + head_start;
    transmit(channel, WIRE_PROBE, NULL);
}

void channel_open(struct channel *channel, void *context, const struct wire_contact *contact,
                  uint64_t clock, uint64_t world, int64_t interval)
{
    *channel = (struct channel){
        .envelope = {.sender = host_random(), .clock = clock, .world = world},
        .interval = interval,
    };
    link_open(&channel->link, context, contact);
    widen(channel, host_now());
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
    size_t limit = channel->link.contact->trace ? MAX_QUEUED_TRACE_BYTES : MAX_QUEUED_BYTES;
    return arrlenu(channel->queue) >= MAX_QUEUED_PARTS || channel->queued_bytes >= limit;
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
    int doublings = in_large_job(channel) ? MIN(channel->silences, 2) : 0;
    return channel->interval * (channel->hurried ? HURRIED_PATIENCE : PATIENCE) << doublings;
}

static void reconnect(struct channel *channel)
{
    link_reset(&channel->link);
    channel->silences++;
    channel->ready = false;
    channel->sent = 0;
    channel->quiet_since = 0;
    transmit(channel, WIRE_PROBE, NULL);
}

void channel_advance(struct channel *channel)
{
    for (struct wire_ack ack; link_receive(&channel->link, &ack);)
        take_ack(channel, &ack);

    int64_t now = host_now();
    if (channel->quiet_since && now - channel->quiet_since > patience(channel))
        reconnect(channel);
    while (channel->widen_at && (channel->hurried || now >= channel->widen_at))
        widen(channel, now);

    while (channel->ready && channel->sent < arrlenu(channel->queue)) {
        const struct channel_part *part = &channel->queue[channel->sent++];
        transmit(channel, part->last ? WIRE_LAST_PART : WIRE_PART, part->bytes);
    }
}

bool channel_busy(const struct channel *channel)
{
    return channel->quiet_since != 0;
}

bool channel_drain(struct channel *channel, int64_t deadline)
{
    channel->hurried = true;
    for (;;) {
        channel_advance(channel);
        int64_t left = deadline - host_now();
        if (arrlenu(channel->queue) == 0 || left <= 0 || !channel->link.routes)
            return arrlenu(channel->queue) == 0;
        link_wait(&channel->link, MIN(left, DRAIN_STEP));
    }
}

int64_t channel_next_harvest(const struct channel *channel, int64_t now)
{
    /* The offset wavers by microseconds, which must not make one grid point come twice. */
    int64_t after = now + WIRE_MILLISECOND + channel->offset;
    return (after / channel->interval + 1) * channel->interval - channel->offset;
}
