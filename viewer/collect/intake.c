#include "collect/intake.h"

#include "base/array.h"
#include "base/host.h"
#include "collect/names.h"
#include "collect/retime.h"
#include "waits/waits.h"

#include <string.h>

/* Agents wake on the grid by their own idea of the recording's clock. */
#define GRID_SLACK (2 * MILLISECOND)

/* How far ahead of the collector's clock a sample may claim to end. */
#define MAX_LEAD (2 * SECOND)

/* One agent. Its process record is kept in the writer's catalog. */
struct source {
    uint64_t key; /* the sender of its messages */
    uint64_t world;
    size_t clock;
    uint64_t taken;
    uint8_t *parts; /* of a report that is not yet whole */
    bool oversized; /* that report is being skipped */
    int64_t heard;
    int32_t process; /* -1 until it has sent its record */
    bool running;
    pid_t pid; /* while it lives, if the collector can see it; else 0 */
    struct names_map map;
    struct retime retime;
};

struct host_clock {
    uint64_t key;
    struct clock value;
};

struct intake {
    struct writer *writer;
    struct sites sites;
    struct names names;
    struct waits *waits;
    struct source *sources;
    struct host_clock *clocks;
    uint32_t processes;
    size_t running;
    size_t expected; /* the size of the largest world that is running */
    struct wire_report report;
    struct wire_batch frame;
    struct {
        int64_t time;
        size_t count; /* of the first sources, none of which is awaited for that time */
    } reported;
};

struct intake *intake_new(const struct intake_setup *setup)
{
    struct intake *intake = array_zeroed(1, sizeof *intake);
    intake->writer = setup->writer;
    intake->names = (struct names){.writer = setup->writer, .sites = &intake->sites};
    intake->waits = waits_new();
    sites_open(&intake->sites, setup->writer, setup->symbols);
    struct clock own = {.exact = true, .high.offset = -setup->origin};
    hmput(intake->clocks, setup->clock, own);
    return intake;
}

static void release(struct source *source)
{
    arrfree(source->parts);
    names_map_free(&source->map);
    retime_free(&source->retime);
}

void intake_free(struct intake *intake)
{
    for (size_t i = 0; i < hmlenu(intake->sources); i++)
        release(&intake->sources[i]);
    hmfree(intake->sources);
    hmfree(intake->clocks);
    names_free(&intake->names);
    sites_close(&intake->sites);
    waits_free(intake->waits);
    wire_batch_free(&intake->report.batch);
    wire_batch_free(&intake->frame);
    free(intake);
}

static int64_t interval_of(const struct intake *intake)
{
    return writer_interval(MAX(intake->running, intake->expected));
}

static int64_t silence_of(const struct intake *intake)
{
    return 2 * SECOND + 4 * interval_of(intake);
}

struct intake_status intake_status(const struct intake *intake)
{
    struct intake_status status = {.running = intake->running,
                                   .interval = interval_of(intake),
                                   .silence = silence_of(intake),
                                   .lines = intake->sites.symbols.socket};
    for (int table = 0; table < WIRE_TABLES; table++)
        status.rows = MAX(status.rows, wire_batch_rows(&intake->frame, table).count);
    return status;
}

void intake_trouble(struct intake *intake, const char *text, int64_t now)
{
    names_note(
        &intake->names,
        (struct wire_note){
            .kind = WIRE_NOTE_TROUBLE, .process = -1, .begin = now, .end = now, .text = text});
}

static struct wire_process process_of(const struct intake *intake, const struct source *source)
{
    if (source->process < 0)
        return (struct wire_process){.id = intake->processes, .rank = -1};
    return catalog_process(writer_catalog(intake->writer), source->process)->record;
}

static bool write_process(struct intake *intake, struct source *source,
                          const struct wire_process *process)
{
    struct wire_record record = {.kind = WIRE_PROCESS, .process = *process};
    if (!writer_record(intake->writer, &record))
        return false;
    if (source->process < 0)
        source->process = (int32_t)intake->processes++;

    intake->running -= source->running;
    source->running = process->ending == WIRE_ENDING_NONE;
    intake->running += source->running;
    if (process->size > 0 && (size_t)process->size > intake->expected)
        intake->expected = (size_t)process->size;
    if (intake->running == 0)
        intake->expected = 0;
    return true;
}

static void place_in_step(struct intake *intake, const struct source *source,
                          const struct wire_process *known, struct wire_process *process)
{
    process->step = known->step;
    if (process->rank < 0) {
        process->rank = known->rank;
        process->size = known->rank < 0 ? process->size : known->size;
    } else if (process->rank != known->rank || process->size != known->size) {
        if (known->rank >= 0)
            names_leave_step(&intake->names, source->world, known);
        names_join_step(&intake->names, source->world, process);
    }
}

/* A time keeps the place that it was given first, although the offset moves on. */
static void place_in_time(const struct source *source, const struct wire_process *known,
                          struct wire_process *process)
{
    int64_t *times[] = {&process->init_entry, &process->init_return, &process->finalize_entry,
                        &process->end};
    int64_t placed[] = {known->init_entry, known->init_return, known->finalize_entry, known->end};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        *times[i] = placed[i] ? placed[i] : retime_time(&source->retime, *times[i]);
}

/* In a container the pid is another, so it counts only if it is seen alive first. */
static bool in_sight(const struct intake *intake, const struct source *source,
                     const struct wire_process *process)
{
    const char *host = writer_catalog(intake->writer)->job.host;
    return intake->clocks[source->clock].value.exact && host && strcmp(process->host, host) == 0 &&
           host_parent(process->pid) >= 0;
}

static bool take_process(struct intake *intake, struct source *source, struct wire_process process)
{
    if (process.rank < -1 || process.size > CATALOG_MAX_ID ||
        (process.rank >= 0 && process.rank >= process.size) ||
        process.ending >= WIRE_ENDING_VANISHED)
        return false;
    if (source->process < 0 && in_sight(intake, source, &process))
        source->pid = process.pid;
    struct wire_process known = process_of(intake, source);
    process.id = known.id;
    process.lost = known.lost;
    process.clock_error = known.clock_error;
    place_in_step(intake, source, &known, &process);
    place_in_time(source, &known, &process);
    return write_process(intake, source, &process);
}

static bool take_record(struct intake *intake, struct source *source, struct wire_record *record,
                        int64_t now)
{
    if (record->kind == WIRE_NOTE) {
        struct wire_note note = {
            .process = -1, .begin = now, .end = now, .text = record->note.text};
        note.kind =
            record->note.kind == WIRE_NOTE_UNWATCHED ? WIRE_NOTE_UNWATCHED : WIRE_NOTE_TROUBLE;
        names_note(&intake->names, note);
        return true;
    }
    if (record->kind == WIRE_JOB || !source->retime.last.end)
        return false;
    if (record->kind == WIRE_PROCESS)
        return take_process(intake, source, record->process);
    if (record->kind != WIRE_THREAD)
        return names_define(&intake->names, &source->map, process_of(intake, source).step, *record,
                            now);
    record->thread.process = (uint32_t)source->process;
    return source->process >= 0 && record->thread.id <= UINT16_MAX &&
           writer_record(intake->writer, record);
}

static void update_process(struct intake *intake, struct source *source, int64_t lost)
{
    struct wire_process process = process_of(intake, source);
    int64_t error = source->retime.error;
    if (lost <= process.lost && error <= process.clock_error)
        return;
    process.lost = MAX(lost, process.lost);
    /* Rounded up, so that the record is not written again for every small rise. */
    if (error > process.clock_error)
        process.clock_error = MIN(error + error / 4, WIRE_MAX_VALUE);
    write_process(intake, source, &process);
}

static bool take_report(struct intake *intake, struct source *source, struct wire_reader bytes,
                        int64_t now)
{
    struct wire_report *report = &intake->report;
    if (!wire_report_decode(bytes, report))
        return false;
    struct wire_sample *sample = arrlenu(report->batch.samples) ? report->batch.samples : NULL;
    const struct clock *clock = &intake->clocks[source->clock].value;
    bool sound = !sample || retime_sample(&source->retime, clock, &report->batch, now + MAX_LEAD);

    /* Later samples need these records, whatever is wrong with this one. */
    for (struct wire_record record; wire_left(&report->records);)
        sound &= wire_record_decode(&report->records, &record) &&
                 take_record(intake, source, &record, now);
    if (!sample || !sound)
        return sound;
    if (source->process < 0 || !names_translate(&source->map, &report->batch))
        return false;

    sample->process = (uint32_t)source->process;
    wire_batch_append(&intake->frame, &report->batch, sample,
                      WIRE_ALL_TABLES & ~WIRE_BIT(WIRE_BRIEFS));
    update_process(intake, source, report->lost);
    return true;
}

static bool take_part(struct intake *intake, struct source *source,
                      const struct wire_message *message, int64_t now)
{
    if (message->kind == WIRE_LAST_PART && !source->parts && !source->oversized)
        return take_report(intake, source, message->part, now);

    source->oversized |= arrlenu(source->parts) + wire_left(&message->part) > WIRE_MAX_REPORT;
    if (!source->oversized)
        wire_put_bytes(&source->parts, message->part.at, wire_left(&message->part));
    if (message->kind == WIRE_PART)
        return true;
    bool sound =
        !source->oversized &&
        take_report(intake, source, wire_reader_of(source->parts, arrlenu(source->parts)), now);
    arrfree(source->parts);
    source->oversized = false;
    return sound;
}

static struct source *source_of(struct intake *intake, const struct wire_message *message)
{
    struct source *source = hmgetp_null(intake->sources, message->sender);
    if (source || hmlenu(intake->sources) >= CATALOG_MAX_ID)
        return source;
    if (hmgeti(intake->clocks, message->clock) < 0)
        hmput(intake->clocks, message->clock, (struct clock){0});
    struct source added = {.key = message->sender,
                           .world = message->world,
                           .clock = (size_t)hmgeti(intake->clocks, message->clock),
                           .process = -1};
    hmputs(intake->sources, added);
    return hmgetp(intake->sources, message->sender);
}

static void hear(struct intake *intake, struct source *source, int64_t now)
{
    int64_t before = source->heard;
    source->heard = now;
    if (source->process < 0 || (source->running && now - before < silence_of(intake)))
        return;
    struct wire_process process = process_of(intake, source);
    if (process.ending == WIRE_ENDING_VANISHED) {
        process.ending = WIRE_ENDING_NONE;
        process.end = 0;
        write_process(intake, source, &process);
    }
    if (source->running)
        names_note(
            &intake->names,
            (struct wire_note){.kind = WIRE_NOTE_GAP,
                               .process = source->process,
                               .begin = before,
                               .end = now,
                               .text = "The collector heard nothing of a rank for a while."});
}

bool intake_message(struct intake *intake, struct wire_reader bytes, int64_t now,
                    struct wire_ack *ack)
{
    struct wire_message message;
    struct source *source =
        wire_message_decode(bytes, &message) ? source_of(intake, &message) : NULL;
    if (!source) {
        intake_trouble(intake, "Malformed messages were dropped.", now);
        return false;
    }
    struct clock *clock = &intake->clocks[source->clock].value;
    clock_observe(clock,
                  &(struct clock_exchange){message.ack_sent, message.ack_heard, message.sent, now});
    hear(intake, source, now);

    if (message.kind != WIRE_PROBE && message.sequence == source->taken + 1) {
        source->taken++; /* also if it is unsound: sending it again would not mend it */
        if (!take_part(intake, source, &message, now))
            intake_trouble(intake, "Malformed samples were dropped, so totals are too low.", now);
        if (source->process >= 0 && !source->running)
            release(source);
    }
    *ack = (struct wire_ack){
        .taken = source->taken,
        .answered = message.sequence,
        .echo = message.sent,
        .sent = now,
        .offset = clock_estimate(clock, message.sent).offset,
        .interval = interval_of(intake),
        .probe = message.kind == WIRE_PROBE && clock_wants_probe(clock, message.sent),
    };
    return !message.unanswered || message.sequence != source->taken;
}

bool intake_reported(struct intake *intake, int64_t time)
{
    if (intake->reported.time != time) {
        intake->reported.time = time;
        intake->reported.count = 0;
    }
    int64_t silent_before = time - 3 * interval_of(intake);
    for (; intake->reported.count < hmlenu(intake->sources); intake->reported.count++) {
        const struct source *source = &intake->sources[intake->reported.count];
        if (source->running && source->heard > silent_before &&
            source->retime.last.end < time - GRID_SLACK)
            return false;
    }
    return true;
}

void intake_give_up(struct intake *intake, int64_t time)
{
    for (size_t i = 0; i < hmlenu(intake->sources); i++) {
        struct source *source = &intake->sources[i];
        if (source->heard >= time || !(source->running || source->pid))
            continue;
        struct wire_process process = process_of(intake, source);
        bool dead = source->pid && host_parent(source->pid) < 0;
        if (dead)
            source->pid = 0;
        if (!source->running && !(dead && process.ending == WIRE_ENDING_VANISHED))
            continue;
        process.ending = WIRE_ENDING_VANISHED;
        process.code = dead;
        process.end = source->retime.last.end;
        write_process(intake, source, &process);
    }
}

int64_t intake_await_lines(struct intake *intake)
{
    return sites_advance(&intake->sites);
}

bool intake_write(struct intake *intake, struct error *error)
{
    const struct catalog *catalog = writer_catalog(intake->writer);
    sites_assign(&intake->sites, &intake->frame);
    bool written = writer_flush(intake->writer, error);
    if (written && catalog->job.flags & WIRE_JOB_TRACE)
        waits_fill_late(intake->waits, catalog, &intake->frame);
    else if (written && arrlenu(intake->frame.samples))
        waits_fill(intake->waits, catalog, &intake->frame);
    written = written && writer_frame(intake->writer, &intake->frame, error);
    wire_batch_clear(&intake->frame);
    return written;
}
