#include "profile/spans.h"

#include "base/array.h"

/* Bounds on what is read for one screen, so that a key stays quick. */
enum { MAX_SAMPLES = 8192, MAX_ROWS = 1500000, MAX_SPANS = 30000 };

bool span_join(struct span *span, struct span part)
{
    if (part.begin == part.seen || part.begin >= span->end || span->process != part.process ||
        span->key.thread != part.key.thread || span->key.type != part.key.type)
        return false;
    span->key = part.key;
    span->end = MAX(span->end, part.end);
    span->wait += part.wait;
    span->sent += part.sent;
    span->received += part.received;
    span->returned = part.returned;
    span->guessed |= part.guessed;
    if (part.leg_count) { /* each part lists them again, and the last knows most */
        span->legs = part.legs;
        span->leg_count = part.leg_count;
    }
    return true;
}

void spans_free(struct spans *spans)
{
    arrfree(spans->untraced);
    arrfree(spans->list);
    arrfree(spans->legs);
    arrfree(spans->messages);
}

struct reader {
    const struct catalog *catalog;
    struct spans *spans;
    size_t rows;
    bool crowded;
};

static bool visit(void *context, const struct wire_batch *batch)
{
    struct reader *reader = context;
    struct spans *spans = reader->spans;
    reader->rows += arrlenu(batch->spans) + arrlenu(batch->cells);
    for (const struct wire_sample *sample = batch->samples;
         sample < batch->samples + arrlen(batch->samples); sample++) {
        if (!scope_holds(&spans->scope, reader->catalog, sample->process))
            continue;
        if (reader->catalog->job.flags & WIRE_JOB_TRACE && !(sample->flags & WIRE_SAMPLE_TRACED) &&
            sample->end > spans->range.from && sample->begin < spans->range.to)
            arrput(spans->untraced, ((struct interval){sample->begin, sample->end}));
        for (uint32_t i = 0; i < sample->spans.count && arrlen(spans->list) <= MAX_SPANS; i++) {
            const struct wire_span *part = &batch->spans[sample->spans.first + i];
            if (part->begin + part->duration < spans->range.from || part->begin >= spans->range.to)
                continue;
            arrput(spans->list, span_of(batch, sample->process, part));
            for (uint32_t j = 0; j < part->legs.count; j++)
                arrput(spans->legs, batch->legs[part->legs.first + j]);
        }
    }
    reader->crowded = reader->rows > MAX_ROWS || arrlen(spans->list) > MAX_SPANS;
    return !reader->crowded;
}

static int64_t owner(uint32_t process, uint32_t thread)
{
    return (int64_t)process << 16 | thread;
}

static int by_thread_and_time(const void *left, const void *right)
{
    const struct span *one = left, *other = right;
    int order =
        COMPARE(owner(one->process, one->key.thread), owner(other->process, other->key.thread));
    return order                      ? order
           : one->seen != other->seen ? COMPARE(one->seen, other->seen)
                                      : COMPARE(one->end, other->end);
}

static void join_parts(struct spans *spans)
{
    size_t kept = 1, count = arrlenu(spans->list);
    for (size_t i = 0, legs = 0; i < count; legs += spans->list[i++].leg_count)
        spans->list[i].legs = spans->legs ? spans->legs + legs : NULL;
    qsort(spans->list, count, sizeof *spans->list, by_thread_and_time);
    for (size_t i = 1; i < count; i++)
        if (!span_join(&spans->list[kept - 1], spans->list[i]))
            spans->list[kept++] = spans->list[i];
    arrsetlen(spans->list, kept);
}

static void match_messages(const struct catalog *catalog, struct spans *spans)
{
    struct {
        struct wire_envelope key;
        uint32_t value;
    } *sent = NULL;
    for (int arriving = 0; arriving <= 1; arriving++)
        for (uint32_t index = 0; index < arrlenu(spans->list); index++) {
            const struct span *span = &spans->list[index];
            int32_t rank = catalog_process(catalog, span->process)->record.rank;
            for (size_t i = 0; i < span->leg_count; i++) {
                const struct wire_leg *leg = &span->legs[i];
                struct wire_envelope envelope = wire_envelope_of(leg, rank);
                if (!arriving && wire_leg_named(leg) && wire_leg_sends(leg))
                    hmput(sent, envelope, index);
                else if (arriving && wire_leg_receives(leg) && hmgeti(sent, envelope) >= 0)
                    arrput(spans->messages, ((struct message){hmget(sent, envelope), index}));
            }
        }
    hmfree(sent);
}

void spans_read(struct spans *spans, const struct profile *profile, struct interval range)
{
    const struct catalog *catalog = profile->catalog;
    if (interval_same(spans->range, range) && scope_same(&spans->scope, &profile->scope))
        return;
    spans_free(spans);
    *spans = (struct spans){range, .scope = profile->scope};
    int64_t samples = (range.to - range.from) / MAX(catalog->job.interval, 1);
    struct reader reader = {catalog, spans,
                            .crowded = samples > MAX_SAMPLES / MAX(1, arrlen(catalog->processes))};
    if (!reader.crowded)
        recording_walk(profile->recording,
                       &(struct recording_walk){range.from, range.to, WIRE_BIT(WIRE_LEGS),
                                                .visit = visit, .context = &reader});
    if (reader.crowded)
        arrfree(spans->list);
    if (spans->list)
        join_parts(spans);
    match_messages(catalog, spans);
}

static uint32_t first_of(const struct spans *spans, int64_t wanted)
{
    size_t low = 0, high = arrlenu(spans->list);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (owner(spans->list[middle].process, spans->list[middle].key.thread) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

struct wire_range spans_of(const struct spans *spans, uint32_t process, uint32_t thread)
{
    uint32_t first = first_of(spans, owner(process, thread));
    return (struct wire_range){first, first_of(spans, owner(process, thread) + 1) - first};
}
