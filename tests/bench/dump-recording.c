/*
 * Prints what a recording holds as JSON, for tests of what no report shows. With --samples it
 * leaves out the samples' rows, and with --records the samples too.
 *
 * links: report
 */
#include "base/array.h"
#include "store/recording.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#define LIST(array, range, describe)                                                               \
    ({                                                                                             \
        json_t *list_ = json_array();                                                              \
        for (uint32_t i_ = 0; i_ < (range).count; i_++)                                            \
            json_array_append_new(list_, describe(dump, &(array)[(range).first + i_]));            \
        list_;                                                                                     \
    })

#define WHOLE(array) ((struct wire_range){0, (uint32_t)arrlen(array)})
#define BIG(value)   ((json_int_t)(value))

struct dump {
    const struct catalog *catalog;
    const struct wire_batch *batch;
    const struct wire_sample *sample;
    json_t *samples;
    bool rows;
};

static json_t *key(const struct dump *dump, const struct wire_key *of)
{
    return json_pack("{ss si si si si si si si si si si si}", "type",
                     catalog_type_name(dump->catalog, of->type), "site", of->site, "until",
                     of->until, "region", of->region, "comm", of->comm, "peer", of->peer, "thread",
                     of->thread, "cpu", of->cpu, "kind", of->kind, "awaits", of->awaits, "size",
                     of->size, "length", of->length);
}

static json_t *with(json_t *object, json_t *more)
{
    json_object_update_new(object, more);
    return object;
}

static json_t *cell(const struct dump *dump, const struct wire_cell *of)
{
    const int64_t *value = of->value;
    return with(key(dump, &of->key),
                json_pack("{sI sI sI sI sI sI sI}", "count", BIG(value[WIRE_COUNT]), "time",
                          BIG(value[WIRE_TIME]), "shortest", BIG(value[WIRE_SHORTEST]), "longest",
                          BIG(value[WIRE_LONGEST]), "sent", BIG(value[WIRE_SENT]), "received",
                          BIG(value[WIRE_RECEIVED]), "messages", BIG(value[WIRE_MESSAGES])));
}

static json_t *leg(const struct dump *dump, const struct wire_leg *of)
{
    (void)dump;
    static const char *const roles[] = {"send", "receive", "collective", "probe"};
    return json_pack("{ss sI sI si si si sb sb sb}", "role", roles[of->role], "bytes",
                     BIG(of->bytes), "sequence", BIG(of->sequence), "comm", of->comm, "peer",
                     of->peer, "tag", of->tag, "posted", of->flags & WIRE_LEG_POSTED, "completed",
                     of->flags & WIRE_LEG_COMPLETED, "awaited", of->flags & WIRE_LEG_AWAITED);
}

static json_t *span(const struct dump *dump, const struct wire_span *of)
{
    return with(key(dump, &dump->batch->cells[of->cell].key),
                json_pack("{sI sI sI si sb so}", "begin", BIG(of->begin), "duration",
                          BIG(of->duration), "earlier", BIG(of->earlier), "cell",
                          of->cell - dump->sample->cells.first, "counted",
                          of->flags & WIRE_SPAN_COUNTED, "legs",
                          LIST(dump->batch->legs, of->legs, leg)));
}

static json_int_t gauge(const struct dump *dump, uint16_t thread, enum wire_gauge which)
{
    double value = wire_batch_gauge(dump->batch, dump->sample, thread, which);
    return isnan(value) ? WIRE_UNKNOWN : BIG(value);
}

static json_t *state(const struct dump *dump, const struct wire_state *of)
{
    return with(key(dump, &of->key),
                json_pack("{sI sI sI sI sb sb so}", "since", BIG(of->since), "cpu_time",
                          gauge(dump, of->key.thread, WIRE_CPU_TIME), "migrations",
                          gauge(dump, of->key.thread, WIRE_MIGRATIONS), "preemptions",
                          gauge(dump, of->key.thread, WIRE_PREEMPTIONS), "any",
                          of->flags & WIRE_STATE_ANY, "more", of->flags & WIRE_STATE_MORE,
                          "pending", LIST(dump->batch->pending, of->pending, leg)));
}

static json_t *sample(struct dump *dump, const struct wire_sample *of)
{
    const struct wire_batch *batch = dump->batch;
    dump->sample = of;
    json_t *head =
        json_pack("{si sI sI sI sb sb}", "process", of->process, "begin", BIG(of->begin), "end",
                  BIG(of->end), "resident", gauge(dump, 0, WIRE_RESIDENT), "traced",
                  of->flags & WIRE_SAMPLE_TRACED, "folded", of->flags & WIRE_SAMPLE_FOLDED);
    if (!dump->rows)
        return head;
    json_object_set_new(head, "cells", LIST(batch->cells, of->cells, cell));
    json_object_set_new(head, "lengths", LIST(batch->lengths, of->lengths, cell));
    json_object_set_new(head, "spans", LIST(batch->spans, of->spans, span));
    json_object_set_new(head, "states", LIST(batch->states, of->states, state));
    return head;
}

static bool visit(void *context, const struct wire_batch *batch)
{
    struct dump *dump = context;
    dump->batch = batch;
    for (size_t i = 0; i < arrlenu(batch->samples); i++)
        json_array_append_new(dump->samples, sample(dump, &batch->samples[i]));
    return true;
}

static json_t *thread(const struct dump *dump, const struct catalog_thread *of)
{
    (void)dump;
    static const char *const roles[] = {"worker", "mpi", "main"};
    return json_pack("{ss ss? ss?}", "role", roles[of->record.role], "name", of->record.name,
                     "affinity", of->record.affinity);
}

/* In nanoseconds since 1970. */
static json_t *calendar(const struct dump *dump, int64_t time)
{
    return time ? json_integer(dump->catalog->job.started + time) : json_null();
}

static json_t *process(const struct dump *dump, const struct catalog_process *of)
{
    static const char *const endings[] = {"none", "finalized", "exited", "aborted", "vanished"};
    const struct wire_process *record = &of->record;
    return with(
        json_pack("{si si si ss ss si ss ss so}", "step", record->step, "rank", record->rank, "pid",
                  record->pid, "host", record->host, "ending", endings[record->ending], "code",
                  record->code, "library", record->library, "clock", record->clock, "threads",
                  LIST(of->threads, WHOLE(of->threads), thread)),
        json_pack("{so so so so sI sI}", "init_entry", calendar(dump, record->init_entry),
                  "init_return", calendar(dump, record->init_return), "finalize_entry",
                  calendar(dump, record->finalize_entry), "end", calendar(dump, record->end),
                  "clock_error", BIG(record->clock_error), "lost", BIG(record->lost)));
}

static json_t *site(const struct dump *dump, const struct wire_site *of)
{
    (void)dump;
    return json_pack("{ss? ss? ss? si}", "module", of->module, "function", of->function, "file",
                     of->file, "line", of->line);
}

static json_t *region(const struct dump *dump, const struct wire_region *of)
{
    (void)dump;
    return json_pack("{ss? si}", "name", of->name, "parent", of->parent);
}

static json_t *comm(const struct dump *dump, const struct wire_comm *of)
{
    (void)dump;
    return json_pack("{ss? ss? ss?}", "name", of->name, "members", of->members, "remote",
                     of->remote);
}

static json_t *note(const struct dump *dump, const struct wire_note *of)
{
    (void)dump;
    return json_pack("{sb si sI ss}", "gap", of->kind == WIRE_NOTE_GAP, "process", of->process,
                     "length", BIG(of->end - of->begin), "text", of->text);
}

int main(int argc, char **argv)
{
    struct error error = {"usage: dump-recording [--samples | --records] FILE"};
    struct recording *recording = argc > 1 ? recording_open(argv[argc - 1], &error) : NULL;
    if (!recording) {
        fprintf(stderr, "%s\n", error.text);
        return 1;
    }
    const struct catalog *catalog = recording_catalog(recording);
    struct dump *dump = &(struct dump){catalog, .samples = json_array(), .rows = argc == 2};
    if (strcmp(argv[1], "--records") != 0)
        recording_walk(recording,
                       &(struct recording_walk){.to = WIRE_MAX_VALUE,
                                                .tables = dump->rows ? WIRE_ALL_TABLES
                                                                     : WIRE_BIT(WIRE_READINGS),
                                                .visit = visit,
                                                .context = dump});
    const struct wire_job *job = &catalog->job;
    json_t *all = json_pack("{si si sb ss sI so so}", "collector", job->pid, "signal", job->signal,
                            "closed", job->flags & WIRE_JOB_CLOSED, "scheduler_id",
                            job->scheduler_id, "interval", BIG(job->interval), "end",
                            calendar(dump, recording_end(recording)), "samples", dump->samples);
    json_object_set_new(all, "notes", LIST(catalog->notes, WHOLE(catalog->notes), note));
    json_object_set_new(all, "processes",
                        LIST(catalog->processes, WHOLE(catalog->processes), process));
    json_object_set_new(all, "sites", LIST(catalog->sites, WHOLE(catalog->sites), site));
    json_object_set_new(all, "regions", LIST(catalog->regions, WHOLE(catalog->regions), region));
    json_object_set_new(all, "comms", LIST(catalog->comms, WHOLE(catalog->comms), comm));
    int status = json_dumpf(all, stdout, JSON_COMPACT) != 0;
    json_decref(all);
    recording_close(recording);
    return status;
}
