#include "export/perfetto.h"

#include "base/array.h"
#include "base/text.h"
#include "profile/run.h"
#include "query/dimension.h"

#include <math.h>
#include <xxhash.h>

/* The tracks of a process: its threads by their ids, then these. */
enum { SLOT_PROCESS = UINT16_MAX + 1, SLOT_TOTALS_ONLY, SLOT_FIRST_COUNTER };

struct exporter {
    FILE *out;
    const struct catalog *catalog;
    const struct perfetto_encoding *encoding;
    void *encoder;

    struct {
        uint64_t key;
        struct perfetto_track value;
    } * tracks;
    struct {
        uint64_t key;
        char *value;
    } * labels;
    char **names; /* of the tracks, in the order of their ids */
};

static const char *label_of(struct exporter *exporter, enum dimension dimension, uint32_t value)
{
    uint64_t key = (uint64_t)dimension << 32 | value;
    char *label = hmget(exporter->labels, key);
    if (!label) {
        char text[DIMENSION_LABEL_SIZE];
        bool named = dimension == DIMENSION_REGION && value >= WIRE_FIRST_ID;
        label =
            text_format("%s", named ? catalog_region(exporter->catalog, value)->name
                                    : dimension_label(exporter->catalog, dimension, value, text));
        hmput(exporter->labels, key, label);
    }
    return label;
}

/* Takes over the name. */
static struct perfetto_track add_track(struct exporter *exporter, enum perfetto_track_kind kind,
                                       uint32_t process, char *name)
{
    uint32_t id = (uint32_t)arrlen(exporter->names) + 1;
    struct perfetto_track track = {kind, id, kind == PERFETTO_PROCESS ? id : process, name};
    arrput(exporter->names, name);
    exporter->encoding->track(exporter->encoder, &track);
    return track;
}

static char *name_track(const struct catalog *catalog, uint32_t process, uint32_t slot)
{
    if (slot == SLOT_PROCESS)
        return run_process_name(catalog, process);
    if (slot == SLOT_TOTALS_ONLY)
        return text_format("totals only");
    if (slot < SLOT_PROCESS)
        return run_thread_name(catalog, process, slot);
    const struct counter_name *counter = &event_counters[slot - SLOT_FIRST_COUNTER];
    return text_format("%s (%s)", counter->name, counter->unit);
}

static struct perfetto_track track_of(struct exporter *exporter, uint32_t process, uint32_t slot)
{
    uint64_t key = (uint64_t)process << 32 | slot;
    struct perfetto_track track = hmget(exporter->tracks, key);
    if (track.id)
        return track;
    enum perfetto_track_kind kind = slot == SLOT_PROCESS         ? PERFETTO_PROCESS
                                    : slot >= SLOT_FIRST_COUNTER ? PERFETTO_COUNTER
                                                                 : PERFETTO_THREAD;
    uint32_t parent = kind == PERFETTO_PROCESS ? 0 : track_of(exporter, process, SLOT_PROCESS).id;
    track = add_track(exporter, kind, parent, name_track(exporter->catalog, process, slot));
    hmput(exporter->tracks, key, track);
    return track;
}

static void put(struct exporter *exporter, const struct perfetto_mark *mark)
{
    exporter->encoding->mark(exporter->encoder, mark);
}

static void put_end(struct exporter *exporter, struct perfetto_track track, int64_t time)
{
    put(exporter, &(struct perfetto_mark){PERFETTO_END, track, .time = time});
}

static void put_note(struct exporter *exporter, struct perfetto_track track, const char *text,
                     int64_t begin, int64_t end)
{
    put(exporter, &(struct perfetto_mark){PERFETTO_BEGIN, track, begin, text, .category = "note"});
    put(exporter, &(struct perfetto_mark){PERFETTO_END, track, end, text, .category = "note"});
}

static void add_argument(struct perfetto_mark *mark, const char *name, const char *text,
                         int64_t number)
{
    mark->arguments[mark->argument_count++] = (struct perfetto_argument){name, text, number};
}

/* The same at both ends of a message; 0 if they cannot be matched. */
static uint64_t arrow_of(const struct catalog *catalog, uint32_t process,
                         const struct wire_leg *leg)
{
    struct wire_envelope envelope =
        wire_envelope_of(leg, catalog_process(catalog, process)->record.rank);
    return wire_leg_named(leg) ? XXH3_64bits(&envelope, sizeof envelope) | 1 : 0;
}

/*
 * Perfetto draws an arrow from the end of one slice to the start of another. Between the calls
 * themselves, that of a late sender would point back in time, so each end is an instant in its
 * call.
 */
static void put_messages(struct exporter *exporter, struct perfetto_track track,
                         const struct span *call, bool arriving)
{
    for (size_t i = 0; i < call->leg_count; i++) {
        const struct wire_leg *leg = &call->legs[i];
        if (!(arriving ? wire_leg_receives(leg) : wire_leg_sends(leg)))
            continue;
        struct perfetto_mark mark = {PERFETTO_INSTANT,
                                     track,
                                     arriving ? call->end : call->begin,
                                     arriving ? "receive" : "send",
                                     "message",
                                     .arrow = arrow_of(exporter->catalog, call->process, leg),
                                     .arrow_ends = arriving};
        add_argument(&mark, "peer", NULL, leg->peer);
        add_argument(&mark, "tag", NULL, leg->tag);
        add_argument(&mark, "bytes", NULL, leg->bytes);
        add_argument(&mark, "comm", label_of(exporter, DIMENSION_COMM, leg->comm), 0);
        put(exporter, &mark);
    }
}

static void put_call(struct exporter *exporter, const struct span *call)
{
    const struct wire_key *key = &call->key;
    struct perfetto_mark mark = {PERFETTO_BEGIN, track_of(exporter, call->process, key->thread),
                                 call->begin, label_of(exporter, DIMENSION_TYPE, key->type),
                                 .category = label_of(exporter, DIMENSION_KIND, key->kind)};
    if (key->site != WIRE_NONE)
        add_argument(&mark, "site", label_of(exporter, DIMENSION_SITE, key->site), 0);
    if (key->comm != WIRE_NONE)
        add_argument(&mark, "comm", label_of(exporter, DIMENSION_COMM, key->comm), 0);
    if (call->sent)
        add_argument(&mark, "sent", NULL, call->sent);
    if (call->received)
        add_argument(&mark, "received", NULL, call->received);
    if (call->wait)
        add_argument(&mark, call->guessed ? "estimated_wait_ns" : "wait_ns", NULL, call->wait);
    if (!call->returned)
        add_argument(&mark, "end", "not recorded", 0);
    put(exporter, &mark);
    put_messages(exporter, mark.track, call, false);
    put_messages(exporter, mark.track, call, true);
    put_end(exporter, mark.track, call->end);
}

static void put_counters(struct exporter *exporter, const struct span *span, const double *counters)
{
    for (uint32_t i = 0; i < COUNTERS; i++) {
        if (isnan(counters[i]))
            continue;
        struct perfetto_track track = track_of(exporter, span->process, SLOT_FIRST_COUNTER + i);
        put(exporter,
            &(struct perfetto_mark){PERFETTO_VALUE, track, span->begin, .value = counters[i]});
    }
}

static bool take(void *context, const struct event *event)
{
    struct exporter *exporter = context;
    const struct span *span = &event->span;
    switch (event->kind) {
    case EVENT_ENTER:
        put(exporter,
            &(struct perfetto_mark){
                PERFETTO_BEGIN, track_of(exporter, span->process, span->key.thread), span->begin,
                label_of(exporter, DIMENSION_REGION, span->key.region), .category = "region"});
        break;
    case EVENT_LEAVE:
        put_end(exporter, track_of(exporter, span->process, span->key.thread), span->end);
        break;
    case EVENT_CALL:
        put_call(exporter, span);
        break;
    case EVENT_COUNTERS:
        put_counters(exporter, span, event->counters);
        break;
    case EVENT_TOTALS_ONLY:
        put_note(exporter, track_of(exporter, span->process, SLOT_TOTALS_ONLY), event_totals_only,
                 span->begin, span->end);
        break;
    }
    return !ferror(exporter->out);
}

/* Perfetto lists processes by their ids, so they are made in the order of their ranks. */
static void add_processes(struct exporter *exporter)
{
    const struct catalog *catalog = exporter->catalog;
    for (ptrdiff_t step = 0; step < arrlen(catalog->steps); step++)
        for (int32_t rank = 0; rank < catalog->steps[step].size; rank++)
            if (catalog->steps[step].processes[rank] >= 0)
                track_of(exporter, (uint32_t)catalog->steps[step].processes[rank], SLOT_PROCESS);
    for (uint32_t process = 0; process < arrlenu(catalog->processes); process++)
        for (uint32_t id = 0; id < arrlenu(catalog->processes[process].threads); id++)
            track_of(exporter, process, (uint16_t)id);
}

void perfetto_write(FILE *out, const struct perfetto_encoding *encoding,
                    struct recording *recording, const struct progress *progress)
{
    struct exporter exporter = {out, recording_catalog(recording), encoding,
                                .encoder = encoding->open(out)};
    add_processes(&exporter);
    events_stream(recording, take, &exporter, progress);
    char **caveats = events_caveats(recording);
    for (size_t i = 0; i < arrlenu(caveats); i++)
        put_note(&exporter,
                 add_track(&exporter, PERFETTO_GLOBAL, 0, text_format("Note %zu", i + 1)),
                 caveats[i], 0, run_elapsed(recording));
    encoding->close(exporter.encoder);

    text_free_all(caveats);
    text_free_all(exporter.names);
    for (ptrdiff_t i = 0; i < hmlen(exporter.labels); i++)
        free(exporter.labels[i].value);
    hmfree(exporter.labels);
    hmfree(exporter.tracks);
}
