#include "export/events.h"

#include "base/array.h"
#include "base/text.h"
#include "profile/run.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

const struct counter_name event_counters[COUNTERS] = {
    [COUNTER_IN_MPI] = {"In MPI", "%"},       [COUNTER_WAITING] = {"Waiting", "%"},
    [COUNTER_CALLS] = {"Calls", "1/s"},       [COUNTER_SENT] = {"Sent", "B/s"},
    [COUNTER_RECEIVED] = {"Received", "B/s"}, [COUNTER_RESIDENT] = {"Resident memory", "B"},
};

const char event_totals_only[] = "Totals only: the trace lacks calls here";

struct thread {
    uint32_t process;
    uint16_t id;
    int64_t time;    /* up to which it has been told */
    uint32_t region; /* the innermost that is open */
    uint32_t floor;  /* the innermost that it never left in the current sample */
    bool sampled;    /* it has time in the current sample */
    bool calling;
    struct event call;
    struct wire_leg *legs; /* of a call that outlasts its batch */
};

struct stretch {
    int64_t begin, end;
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
        struct stretch value;
    } * untraced; /* by process; not yet told */
};

/* Takes an event in the recording's time, and uses it up. */
static void emit(struct stream *stream, struct event *event)
{
    event->begin -= stream->catalog->origin;
    event->end -= stream->catalog->origin;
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
                                  .call = {.kind = EVENT_CALL, .process = process}};
        hmput(stream->threads, key, thread);
    }
    return thread;
}

static uint32_t parent_of(const struct stream *stream, uint32_t region)
{
    return catalog_region(stream->catalog, region)->parent;
}

/* A parent's id is smaller than its child's. */
static uint32_t common_region(const struct stream *stream, uint32_t a, uint32_t b)
{
    while (a != b)
        if (a > b)
            a = parent_of(stream, a);
        else
            b = parent_of(stream, b);
    return a;
}

static void emit_region(struct stream *stream, const struct thread *thread, enum event_kind kind,
                        uint32_t region)
{
    emit(stream, &(struct event){kind, thread->process, thread->time, thread->time,
                                 .key = {.thread = thread->id, .region = region}});
}

static void end_call(struct stream *stream, struct thread *thread)
{
    if (thread->calling)
        emit(stream, &thread->call);
    thread->calling = false;
}

static void change_region(struct stream *stream, struct thread *thread, uint32_t region)
{
    uint32_t common = common_region(stream, thread->region, region);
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

/* Member by member: clearing the whole event for each call costs a quarter of reading a trace. */
static void begin_call(struct thread *thread)
{
    struct event *call = &thread->call;
    call->leg_count = 0;
    call->begin = thread->time;
    call->wait = call->sent = call->received = 0;
    call->guessed = false;
    thread->calling = true;
}

static void extend_call(struct thread *thread, const struct wire_batch *batch,
                        const struct wire_span *span)
{
    struct event *call = &thread->call;
    call->end = thread->time;
    call->key = batch->cells[span->cell].key;
    call->wait += span->wait;
    call->sent += span->sent;
    call->received += span->received;
    call->guessed |= (span->flags & WIRE_SPAN_GUESSED) != 0;
    call->returned = span->flags & WIRE_SPAN_COUNTED;
    /* Each span of a long call lists its legs again, and the last knows most. */
    if (!span->legs.count)
        return;
    call->legs = batch->legs + span->legs.first;
    call->leg_count = span->legs.count;
    if (!call->returned) {
        arrsetlen(thread->legs, call->leg_count);
        call->legs = memcpy(thread->legs, call->legs, call->leg_count * sizeof *call->legs);
    }
}

static void take_span(struct stream *stream, struct thread *thread, const struct wire_batch *batch,
                      const struct wire_span *span)
{
    const struct wire_key *key = &batch->cells[span->cell].key;
    skip_to(stream, thread, span->begin, region_in_gaps(stream, thread));
    if (!wire_in_mpi(key->kind)) {
        move_to(stream, thread, key->region);
    } else if (!thread->calling || !span->earlier || thread->call.key.type != key->type) {
        move_to(stream, thread, key->region);
        begin_call(thread);
    }
    thread->time = MAX(thread->time, span->begin + span->duration);
    if (thread->calling)
        extend_call(thread, batch, span);
    if (span->flags & WIRE_SPAN_COUNTED)
        end_call(stream, thread);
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
        thread->floor = common_region(stream, thread->floor, cell->key.region);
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
        emit(stream, &(struct event){EVENT_COUNTERS, sample->process, sample->begin, sample->end,
                                     .counters = counters});
}

static void end_untraced(struct stream *stream, uint32_t process, struct stretch stretch)
{
    if (stretch.end > stretch.begin && stretch.begin >= stream->catalog->origin)
        emit(stream,
             &(struct event){EVENT_TOTALS_ONLY, process, stretch.begin, .end = stretch.end});
}

static void take_untraced(struct stream *stream, const struct wire_sample *sample)
{
    if (!(stream->catalog->job.flags & WIRE_JOB_TRACE) || sample->flags & WIRE_SAMPLE_TRACED)
        return;
    struct stretch stretch = hmget(stream->untraced, sample->process);
    if (stretch.end != sample->begin) {
        end_untraced(stream, sample->process, stretch);
        stretch.begin = sample->begin;
    }
    stretch.end = sample->end;
    hmput(stream->untraced, sample->process, stretch);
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
    stream->ended = stream->ended || !stream->progress->tell(stream->progress->context, fraction);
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

uint64_t event_message_id(const struct catalog *catalog, uint32_t process,
                          const struct wire_leg *leg)
{
    if (!leg->sequence)
        return 0;
    const struct wire_process *own = &catalog_process(catalog, process)->record;
    bool sent = leg->role == WIRE_LEG_SEND;
    const int64_t parts[] = {own->step,
                             catalog_comm(catalog, leg->comm)->identity,
                             sent ? own->rank : leg->peer,
                             sent ? leg->peer : own->rank,
                             leg->tag,
                             leg->sequence};
    return XXH3_64bits(parts, sizeof parts) | 1;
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
