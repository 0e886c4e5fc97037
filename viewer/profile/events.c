#include "profile/events.h"

#include "base/array.h"
#include "base/text.h"
#include "profile/run.h"

#include <math.h>
#include <string.h>

const struct counter_name event_counters[COUNTERS] = {
    [COUNTER_IN_MPI] = {"In MPI", "%"},       [COUNTER_WAITING] = {"Waiting", "%"},
    [COUNTER_CALLS] = {"Calls", "1/s"},       [COUNTER_SENT] = {"Sent", "B/s"},
    [COUNTER_RECEIVED] = {"Received", "B/s"}, [COUNTER_RESIDENT] = {"Resident memory", "B"},
};

const char event_totals_only[] = "Totals only: the trace lacks calls here";

struct thread {
    uint32_t process;
    uint16_t id;
    int64_t time;    /* up to which it has been emitted */
    uint32_t region; /* the innermost that is open */
    uint32_t floor;  /* the innermost that it never left in the current sample */
    bool sampled;    /* it has time in the current sample */
    bool calling;
    struct event call;
    struct wire_leg *legs; /* of a call that outlasts its batch */
};

struct stream {
    const struct catalog *catalog;
    bool (*take)(void *, const struct event *);
    void *context;
    const struct progress *progress;
    int64_t end;
    bool ended;
    bool traced; /* the current sample */

    struct {
        uint64_t key;
        struct thread *value;
    } * threads;
    struct thread **sampled;
    struct {
        uint32_t key;
        struct interval value;
    } * untraced; /* by process; not yet emitted */
};

/* Takes an event in the recording's time, and uses it up. */
static void emit(struct stream *stream, struct event *event)
{
    event->span.begin -= stream->catalog->origin;
    event->span.end -= stream->catalog->origin;
    stream->ended = stream->ended || !stream->take(stream->context, event);
}

static struct thread *thread_of(struct stream *stream, uint32_t process, uint16_t id)
{
    uint64_t key = (uint64_t)process << 16 | id;
    struct thread *thread = hmget(stream->threads, key);
    if (!thread) {
        thread = array_zeroed(1, sizeof *thread);
        *thread = (struct thread){.process = process,
                                  .id = id,
                                  .time = stream->catalog->origin,
                                  .call = {.kind = EVENT_CALL}};
        hmput(stream->threads, key, thread);
    }
    return thread;
}

static uint32_t parent_of(const struct stream *stream, uint32_t region)
{
    return catalog_region(stream->catalog, region)->parent;
}

static void emit_region(struct stream *stream, const struct thread *thread, enum event_kind kind,
                        uint32_t region)
{
    emit(stream, &(struct event){kind, .span = {thread->process, thread->time, thread->time,
                                                .key = {.thread = thread->id, .region = region}}});
}

static void end_call(struct stream *stream, struct thread *thread)
{
    if (thread->calling)
        emit(stream, &thread->call);
    thread->calling = false;
}

static void change_region(struct stream *stream, struct thread *thread, uint32_t region)
{
    uint32_t common = catalog_common_region(stream->catalog, thread->region, region);
    for (; thread->region != common; thread->region = parent_of(stream, thread->region))
        emit_region(stream, thread, EVENT_LEAVE, thread->region);
    uint32_t *path = NULL;
    for (uint32_t step = region; step != common; step = parent_of(stream, step))
        arrput(path, step);
    while (arrlen(path))
        emit_region(stream, thread, EVENT_ENTER, arrpop(path));
    arrfree(path);
    thread->region = region;
}

static inline void move_to(struct stream *stream, struct thread *thread, uint32_t region)
{
    end_call(stream, thread);
    if (region != thread->region)
        change_region(stream, thread, region);
}

/* A trace has a span at each change of region. Otherwise only the region around it all is known. */
static uint32_t region_in_gaps(const struct stream *stream, const struct thread *thread)
{
    return stream->traced ? thread->region : thread->floor;
}

/* Passes time that has no spans. */
static void skip_to(struct stream *stream, struct thread *thread, int64_t time, uint32_t region)
{
    if (time > thread->time) {
        move_to(stream, thread, region);
        thread->time = time;
    }
}

static void take_span(struct stream *stream, struct thread *thread, const struct wire_batch *batch,
                      const struct wire_span *stored)
{
    struct span *call = &thread->call.span;
    skip_to(stream, thread, stored->begin, region_in_gaps(stream, thread));
    if (!thread->calling || !span_join(call, span_of(batch, thread->process, stored))) {
        move_to(stream, thread, batch->cells[stored->cell].key.region);
        *call = span_of(batch, thread->process, stored);
        call->begin = thread->time;
        thread->calling = wire_in_mpi(call->key.kind);
    }
    call->end = thread->time = MAX(thread->time, call->end);
    if (call->returned) {
        end_call(stream, thread);
    } else if (stored->legs.count) {
        arrsetlen(thread->legs, call->leg_count);
        call->legs = memcpy(thread->legs, call->legs, call->leg_count * sizeof *call->legs);
    }
}

static void find_floors(struct stream *stream, const struct wire_batch *batch,
                        const struct wire_sample *sample)
{
    for (uint32_t i = 0; i < sample->cells.count; i++) {
        const struct wire_cell *cell = &batch->cells[sample->cells.first + i];
        if (!cell->value[WIRE_TIME])
            continue;
        struct thread *thread = thread_of(stream, sample->process, cell->key.thread);
        if (!thread->sampled) {
            thread->sampled = true;
            thread->floor = cell->key.region;
            arrput(stream->sampled, thread);
            skip_to(stream, thread, sample->begin, WIRE_NONE);
        }
        thread->floor = catalog_common_region(stream->catalog, thread->floor, cell->key.region);
    }
}

static void take_threads(struct stream *stream, const struct wire_batch *batch,
                         const struct wire_sample *sample)
{
    stream->traced = sample->flags & WIRE_SAMPLE_TRACED;
    find_floors(stream, batch, sample);
    struct thread *thread = NULL;
    for (uint32_t i = 0; i < sample->spans.count && !stream->ended; i++) {
        const struct wire_span *span = &batch->spans[sample->spans.first + i];
        uint16_t id = batch->cells[span->cell].key.thread;
        if (!thread || thread->id != id)
            thread = thread_of(stream, sample->process, id);
        take_span(stream, thread, batch, span);
    }
    while (arrlen(stream->sampled)) {
        thread = arrpop(stream->sampled);
        thread->sampled = false;
        skip_to(stream, thread, sample->end, region_in_gaps(stream, thread));
    }
}

/* The shares are those of the thread that started MPI; the rates are of all. */
static void take_counters(struct stream *stream, const struct wire_batch *batch,
                          const struct wire_sample *sample)
{
    double length = (double)(sample->end - sample->begin), counters[COUNTERS] = {0};
    if (length <= 0)
        return;
    for (uint32_t i = 0; i < sample->cells.count; i++) {
        const struct wire_cell *cell = &batch->cells[sample->cells.first + i];
        if (!wire_in_mpi(cell->key.kind))
            continue;
        if (cell->key.thread == 0) {
            counters[COUNTER_IN_MPI] += (double)cell->value[WIRE_TIME] * 100 / length;
            counters[COUNTER_WAITING] += (double)cell->value[WIRE_WAIT] * 100 / length;
        }
        counters[COUNTER_CALLS] += (double)cell->value[WIRE_COUNT] * SECOND / length;
        counters[COUNTER_SENT] += (double)cell->value[WIRE_SENT] * SECOND / length;
        counters[COUNTER_RECEIVED] += (double)cell->value[WIRE_RECEIVED] * SECOND / length;
    }
    counters[COUNTER_RESIDENT] = wire_batch_gauge(batch, sample, 0, WIRE_RESIDENT);
    if (sample->begin >= stream->catalog->origin)
        emit(stream, &(struct event){EVENT_COUNTERS,
                                     {sample->process, sample->begin, .end = sample->end},
                                     counters});
}

static void end_untraced(struct stream *stream, uint32_t process, struct interval time)
{
    if (time.to > time.from && time.from >= stream->catalog->origin)
        emit(stream,
             &(struct event){EVENT_TOTALS_ONLY, .span = {process, time.from, .end = time.to}});
}

static void take_untraced(struct stream *stream, const struct wire_sample *sample)
{
    if (!(stream->catalog->job.flags & WIRE_JOB_TRACE) || sample->flags & WIRE_SAMPLE_TRACED)
        return;
    struct interval time = hmget(stream->untraced, sample->process);
    if (time.to != sample->begin) {
        end_untraced(stream, sample->process, time);
        time.from = sample->begin;
    }
    time.to = sample->end;
    hmput(stream->untraced, sample->process, time);
}

static bool visit(void *context, const struct wire_batch *batch)
{
    struct stream *stream = context;
    int64_t origin = stream->catalog->origin, reached = origin;
    for (size_t i = 0; i < arrlenu(batch->samples) && !stream->ended; i++) {
        const struct wire_sample *sample = &batch->samples[i];
        take_counters(stream, batch, sample);
        take_untraced(stream, sample);
        take_threads(stream, batch, sample);
        reached = MAX(reached, sample->end);
    }
    double fraction = (double)(reached - origin) / fmax((double)(stream->end - origin), 1);
    stream->ended = stream->ended || !stream->progress->report(stream->progress->context, fraction);
    return !stream->ended;
}

bool events_stream(struct recording *recording, bool (*take)(void *, const struct event *),
                   void *context, const struct progress *progress)
{
    struct stream stream = {recording_catalog(recording), take, context, progress,
                            .end = recording_end(recording)};
    recording_walk(recording, &(struct recording_walk){
                                  .to = stream.end + 1,
                                  .tables = WIRE_BIT(WIRE_LEGS) | WIRE_BIT(WIRE_READINGS),
                                  .visit = visit,
                                  .context = &stream,
                              });
    for (ptrdiff_t i = 0; i < hmlen(stream.threads); i++) {
        move_to(&stream, stream.threads[i].value, WIRE_NONE);
        arrfree(stream.threads[i].value->legs);
        free(stream.threads[i].value);
    }
    for (ptrdiff_t i = 0; i < hmlen(stream.untraced); i++)
        end_untraced(&stream, stream.untraced[i].key, stream.untraced[i].value);
    hmfree(stream.threads);
    hmfree(stream.untraced);
    arrfree(stream.sampled);
    return !stream.ended;
}

char **events_caveats(struct recording *recording)
{
    char **caveats = run_caveats(recording);
    if (!(recording_catalog(recording)->job.flags & WIRE_JOB_TRACE))
        arrput(caveats,
               text_format("Recorded without --trace: only the longest calls and pieces of "
                           "regions are shown, while the counters cover everything."));
    return caveats;
}
