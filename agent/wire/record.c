#include "wire/record.h"

#include "base/array.h"

#include <string.h>

enum encoding { END, NUMBER, WIDE, TIME, TEXT };

struct field {
    enum encoding encoding;
    size_t offset;
};

/* clang-format off */
#define FIELD(encoding, member) {encoding, offsetof(struct wire_record, member)}

/* The fields of each kind in the order of the format. New ones go last. */
static const struct field fields[WIRE_RECORD_KINDS][20] = {
    [WIRE_JOB] = {
        FIELD(WIDE, job.started), FIELD(TIME, job.ended), FIELD(TIME, job.interval),
        FIELD(NUMBER, job.status), FIELD(NUMBER, job.signal), FIELD(NUMBER, job.pid),
        FIELD(NUMBER, job.flags), FIELD(TEXT, job.command), FIELD(TEXT, job.host),
        FIELD(TEXT, job.directory), FIELD(TEXT, job.scheduler_id), FIELD(TEXT, job.version)},
    [WIRE_PROCESS] = {
        FIELD(NUMBER, process.id), FIELD(NUMBER, process.step), FIELD(NUMBER, process.rank),
        FIELD(NUMBER, process.size), FIELD(NUMBER, process.pid), FIELD(NUMBER, process.ending),
        FIELD(NUMBER, process.code), FIELD(TIME, process.init_entry),
        FIELD(TIME, process.init_return), FIELD(TIME, process.finalize_entry),
        FIELD(TIME, process.end), FIELD(TIME, process.clock_error), FIELD(WIDE, process.lost),
        FIELD(NUMBER, process.cpus), FIELD(TEXT, process.host), FIELD(TEXT, process.program),
        FIELD(TEXT, process.library), FIELD(TEXT, process.clock)},
    [WIRE_THREAD] = {
        FIELD(NUMBER, thread.id), FIELD(NUMBER, thread.process), FIELD(NUMBER, thread.role),
        FIELD(NUMBER, thread.tid), FIELD(TEXT, thread.name), FIELD(TEXT, thread.affinity)},
    [WIRE_TYPE] = {FIELD(NUMBER, type.id), FIELD(TEXT, type.name)},
    [WIRE_SITE] = {
        FIELD(NUMBER, site.id), FIELD(NUMBER, site.line), FIELD(WIDE, site.offset),
        FIELD(TEXT, site.module), FIELD(TEXT, site.build_id), FIELD(TEXT, site.function),
        FIELD(TEXT, site.file)},
    [WIRE_REGION] = {
        FIELD(NUMBER, region.id), FIELD(NUMBER, region.parent), FIELD(TEXT, region.name)},
    [WIRE_COMM] = {
        FIELD(NUMBER, comm.id), FIELD(NUMBER, comm.step), FIELD(NUMBER, comm.size),
        FIELD(WIDE, comm.identity), FIELD(TEXT, comm.name), FIELD(TEXT, comm.members),
        FIELD(TEXT, comm.remote)},
    [WIRE_NOTE] = {
        FIELD(NUMBER, note.id), FIELD(NUMBER, note.kind), FIELD(NUMBER, note.process),
        FIELD(TIME, note.begin), FIELD(TIME, note.end), FIELD(TEXT, note.text)},
};
/* clang-format on */

static void put_field(uint8_t **bytes, const struct field *field, const void *member)
{
    if (field->encoding == TEXT)
        wire_put_text(bytes, *(const char *const *)member);
    else if (field->encoding == NUMBER)
        wire_put(bytes, wire_fold(*(const int32_t *)member));
    else
        wire_put(bytes, wire_fold(*(const int64_t *)member));
}

void wire_record_encode(uint8_t **bytes, const struct wire_record *record)
{
    uint8_t *body = NULL;
    for (const struct field *field = fields[record->kind]; field->encoding != END; field++)
        put_field(&body, field, (const char *)record + field->offset);
    wire_put_tagged(bytes, record->kind, body, arrlenu(body));
    arrfree(body);
}

/* A field that an older writer did not know is zero, or empty. */
static void get_field(struct wire_reader *body, const struct field *field, void *member)
{
    bool present = wire_left(body) > 0;
    if (field->encoding == TEXT) {
        *(const char **)member = present ? wire_get_text(body) : "";
        return;
    }
    int64_t value = present ? wire_unfold(wire_get(body)) : 0;
    if (field->encoding == NUMBER)
        *(int32_t *)member = (int32_t)value;
    else
        *(int64_t *)member = value;
    if (field->encoding == TIME && (value < -WIRE_MAX_VALUE || value > WIRE_MAX_VALUE))
        body->failed = true;
}

bool wire_record_decode(struct wire_reader *reader, struct wire_record *record)
{
    uint64_t kind = wire_get(reader);
    struct wire_reader body = wire_get_bytes(reader, wire_get(reader));
    memset(record, 0, sizeof *record);
    record->kind = kind < WIRE_RECORD_KINDS ? kind : WIRE_RECORD_KINDS;
    if (reader->failed || kind >= WIRE_RECORD_KINDS)
        return false;
    for (const struct field *field = fields[kind]; field->encoding != END; field++)
        get_field(&body, field, (char *)record + field->offset);
    return !body.failed;
}

void wire_record_map_text(struct wire_record *record,
                          const char *(*replace)(void *context, const char *text), void *context)
{
    for (const struct field *field = fields[record->kind]; field->encoding != END; field++) {
        if (field->encoding == TEXT) {
            const char **text = (const char **)(void *)((char *)record + field->offset);
            *text = replace(context, *text ? *text : "");
        }
    }
}
