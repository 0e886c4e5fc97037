#include "ui/spans.h"

#include <string.h>

/* Bounds on what is read for one screen, so that a key stays quick. */
enum { MAX_SAMPLES = 8192, MAX_ROWS = 1500000, MAX_SPANS = 30000 };

static void release(struct spans *spans)
{
    arrfree(spans->list);
    arrfree(spans->legs);
    arrfree(spans->messages);
}

void spans_free(struct spans *spans)
{
    if (spans) {
        release(spans);
        arrfree(spans->untraced);
    }
    free(spans);
}

struct reader {
    const struct catalog *catalog;
    struct spans *spans;
    size_t rows;
};

static void take_span(struct spans *spans, const struct wire_batch *batch, uint32_t process,
                      const struct wire_span *part)
{
    struct span span = {
        process,
        batch->cells[part->cell].key,
        part->begin - part->earlier,
        part->begin + part->duration,
        part->wait,
        part->begin,
        part->sent,
        part->received,
        part->flags & WIRE_SPAN_COUNTED,
        part->flags & WIRE_SPAN_GUESSED,
        {(uint32_t)arrlenu(spans->legs), part->legs.count},
    };
    for (uint32_t i = 0; i < part->legs.count; i++)
        arrput(spans->legs, batch->legs[part->legs.first + i]);
    arrput(spans->list, span);
}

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
            if (part->begin + part->duration >= spans->range.from && part->begin < spans->range.to)
                take_span(spans, batch, sample->process, part);
        }
    }
    spans->crowded = reader->rows > MAX_ROWS || arrlen(spans->list) > MAX_SPANS;
    return !spans->crowded;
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
    size_t kept = 0;
    for (const struct span *part = spans->list; part < spans->list + arrlen(spans->list); part++) {
        struct span *last = kept ? &spans->list[kept - 1] : NULL;
        if (!last || last->process != part->process || last->key.thread != part->key.thread ||
            last->key.type != part->key.type || part->begin == part->seen ||
            part->begin >= last->end) {
            spans->list[kept++] = *part;
            continue;
        }
        last->key = part->key;
        last->end = part->end;
        last->wait += part->wait;
        last->sent += part->sent;
        last->received += part->received;
        last->returned = part->returned;
        last->guessed |= part->guessed;
        last->legs = part->legs.count ? part->legs : last->legs;
    }
    arrsetlen(spans->list, kept);
}

static void match_messages(const struct catalog *catalog, struct spans *spans)
{
    struct envelope {
        uint32_t sender, receiver, comm, tag, sequence;
    };
    struct {
        struct envelope key;
        uint32_t value;
    } *sent = NULL;
    for (int role = WIRE_LEG_SEND; role <= WIRE_LEG_RECEIVE; role++)
        for (uint32_t index = 0; index < arrlenu(spans->list); index++) {
            const struct span *span = &spans->list[index];
            for (uint32_t i = 0; i < span->legs.count; i++) {
                const struct wire_leg *leg = &spans->legs[span->legs.first + i];
                bool sends = role == WIRE_LEG_SEND;
                if (leg->role != role || !leg->sequence ||
                    !(leg->flags & (sends ? WIRE_LEG_POSTED : WIRE_LEG_COMPLETED)))
                    continue;
                uint32_t peer = (uint32_t)catalog_peer(catalog, span->process, leg->peer);
                struct envelope envelope = {sends ? span->process : peer,
                                            sends ? peer : span->process, leg->comm,
                                            (uint32_t)leg->tag, leg->sequence};
                if (sends)
                    hmput(sent, envelope, index);
                else if (hmgeti(sent, envelope) >= 0)
                    arrput(spans->messages, ((struct message){hmget(sent, envelope), index}));
            }
        }
    hmfree(sent);
}

static void read_spans(struct view *view, struct spans *spans)
{
    const struct catalog *catalog = view->catalog;
    int64_t samples = (spans->range.to - spans->range.from) / MAX(catalog->job.interval, 1);
    spans->crowded = samples > MAX_SAMPLES / MAX(1, arrlen(catalog->processes));
    if (!spans->crowded)
        recording_walk(view->recording,
                       &(struct recording_walk){
                           spans->range.from, spans->range.to,
                           WIRE_BIT(WIRE_CELLS) | WIRE_BIT(WIRE_SPANS) | WIRE_BIT(WIRE_LEGS),
                           .visit = visit, .context = &(struct reader){catalog, spans, 0}});
    if (spans->crowded || !spans->list) {
        release(spans);
        return;
    }
    qsort(spans->list, arrlenu(spans->list), sizeof *spans->list, by_thread_and_time);
    join_parts(spans);
    match_messages(catalog, spans);
}

const struct spans *spans_get(struct view *view, struct interval range)
{
    struct spans *spans = view->spans;
    if (spans && interval_same(spans->range, range) && scope_same(&spans->scope, &view->spot.scope))
        return spans;
    spans_free(spans);
    spans = view->spans = array_zeroed(1, sizeof *spans);
    spans->range = range;
    spans->scope = view->spot.scope;
    read_spans(view, spans);
    return spans;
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
