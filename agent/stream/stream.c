/* The work of an agent's sender thread: it harvests a sample each interval, and queues it. */
#include "stream/sender.h"

#include "base/array.h"
#include "base/host.h"
#include "measure/harvest.h"

/* While it waits for an answer, the thread cannot be told to stop. */
#define ANSWER_WAIT         (5 * MILLISECOND)
#define OVERDUE_ANSWER_WAIT (50 * MILLISECOND)

/* Static, so that running out of memory can abandon the thread at any point. */
static struct {
    struct wire_report report;
    uint8_t *records;
    bool delayed;
} sender;

static void send_harvest(struct channel *channel)
{
    arrclear(sender.records);
    harvest_take(&sender.report.batch, &sender.records);
    if (sender.delayed)
        sender.report.batch.samples[0].flags |= WIRE_SAMPLE_DELAYED;
    sender.delayed = false;
    sender.report.records = wire_reader_of(sender.records, arrlenu(sender.records));
    channel_send(channel, &sender.report);
}

/* The counters go on adding up, so a skipped harvest costs resolution and nothing else. */
static void harvest_or_skip(struct channel *channel)
{
    harvest_pace(channel->interval);
    if (channel_full(channel)) {
        sender.delayed = true;
        sender.report.lost++;
    } else {
        send_harvest(channel);
    }
}

static void wait_until(struct channel *channel, int64_t deadline)
{
    int64_t now = host_now();
    if (sender_contact()->trace && deadline > now + HARVEST_TRACE_POLL)
        deadline = now + HARVEST_TRACE_POLL;
    if (channel_busy(channel)) {
        bool overdue = now - channel->quiet_since > OVERDUE_ANSWER_WAIT;
        int64_t longest = overdue ? OVERDUE_ANSWER_WAIT : ANSWER_WAIT;
        link_wait(&channel->link, MIN(deadline - now, longest));
    } else {
        sender_sleep(deadline);
    }
}

void sender_stream(struct channel *channel)
{
    harvest_pace(channel->interval);

    /* At once, so that launches are numbered in order, and a rank that dies young was seen. */
    send_harvest(channel);

    /* The first answer moves the grid, so the next harvest is worked out anew each time. */
    for (int64_t last = host_now(); !sender_stopping();) {
        int64_t now = host_now();
        if (now >= channel_next_harvest(channel, last)) {
            harvest_or_skip(channel);
            last = now;
        } else if (sender_contact()->trace && harvest_pressing() && !channel_full(channel)) {
            send_harvest(channel);
        }
        channel_advance(channel);
        wait_until(channel, channel_next_harvest(channel, last));
    }
    send_harvest(channel);
    wire_batch_free(&sender.report.batch);
    arrfree(sender.records);
}
