/*
 * Tables of a gauge. In each bin, the readings of a thread's samples that overlap it are merged by
 * the gauge's rule, and a cell is the sum of that over its threads.
 */
#include "query/sums.h"

/* A thread's readings in one bin. The samples of a process come in the order of time. */
struct held {
    ptrdiff_t group;
    int bin;
    int64_t value;
};

struct gauges {
    struct sums *sums;
    enum wire_gauge gauge;
    struct tuples threads;
    struct held *held; /* by thread */
};

static void release(struct sums *sums, struct held *held)
{
    if (held->value != WIRE_UNKNOWN)
        sums_add(sums, held->group, held->bin,
                 (int64_t[WIRE_MEASURES]){[WIRE_COUNT] = 1, [WIRE_TIME] = held->value});
    held->value = WIRE_UNKNOWN;
}

static struct held *held_of(struct gauges *gauges, uint32_t process, const struct wire_key *key)
{
    uint32_t thread = tuples_number(&gauges->threads, (uint32_t[]){process, key->thread});
    if (thread == arrlenu(gauges->held))
        arrput(gauges->held,
               ((struct held){sums_group(gauges->sums, process, key), .value = WIRE_UNKNOWN}));
    return &gauges->held[thread];
}

static void take_sample(struct gauges *gauges, const struct wire_batch *batch,
                        const struct wire_sample *sample)
{
    struct sums *sums = gauges->sums;
    enum wire_rule rule = wire_gauges[gauges->gauge].rule;
    /* What adds up must count once, so it goes where the sample ends. */
    int last = sums_bin(sums, MAX(sample->end - 1, sample->begin));
    int first = rule == WIRE_SUM ? last : sums_bin(sums, sample->begin);
    for (uint32_t i = 0; i < sample->readings.count; i++) {
        const struct wire_reading *reading = &batch->readings[sample->readings.first + i];
        int64_t value = reading->value[gauges->gauge];
        for (int bin = MAX(first, 0); value != WIRE_UNKNOWN && bin <= MIN(last, sums->bins - 1);
             bin++) {
            struct held *held = held_of(gauges, sample->process, &reading->key);
            if (held->group == SUMS_LEFT_OUT)
                break;
            if (held->bin != bin)
                release(sums, held);
            held->bin = bin;
            held->value = wire_merge(rule, held->value, value, WIRE_UNKNOWN);
        }
    }
}

static bool visit(void *context, const struct wire_batch *batch)
{
    struct gauges *gauges = context;
    for (size_t i = 0; i < arrlenu(batch->samples); i++)
        if (sums_takes_process(gauges->sums, batch->samples[i].process))
            take_sample(gauges, batch, &batch->samples[i]);
    return sums_fit(gauges->sums);
}

static bool in_one_bin(void *context, int64_t begin, int64_t end)
{
    return sums_sole_bin(((struct gauges *)context)->sums, begin, end) != SUMS_ACROSS;
}

void sums_read_gauge(struct sums *sums, struct recording *recording, enum wire_gauge gauge)
{
    struct gauges gauges = {sums, gauge, .threads.width = 2};
    recording_walk(recording,
                   &(struct recording_walk){sums->edges[0], sums->edges[sums->bins],
                                            WIRE_BIT(WIRE_READINGS), .totals_suffice = in_one_bin,
                                            .visit = visit, .context = &gauges});
    for (size_t i = 0; i < arrlenu(gauges.held); i++)
        release(sums, &gauges.held[i]);
    arrfree(gauges.held);
    tuples_free(&gauges.threads);
}
