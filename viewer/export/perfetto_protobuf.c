/*
 * Perfetto's native format: a sequence of TracePacket messages. Names are sent once and then
 * referred to by number. The field numbers are those of protos/perfetto/trace in Perfetto's source.
 */
#include "export/perfetto_encoding.h"

#include "base/array.h"
#include "wire/bytes.h"

#include <endian.h>
#include <string.h>

enum { TYPE_VARINT = 0, TYPE_FIXED64 = 1, TYPE_BYTES = 2 };

enum {
    TRACE_PACKET = 1,

    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_TRACK = 60,
    FLAG_STATE_CLEARED = 1,
    FLAG_NEEDS_STATE = 2,

    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
    OWNER_PID = 1,
    OWNER_TID = 2,
    OWNER_THREAD_NAME = 5,
    OWNER_PROCESS_NAME = 6,

    MARK_CATEGORY = 3,
    MARK_ARGUMENT = 4,
    MARK_TYPE = 9,
    MARK_NAME = 10,
    MARK_TRACK = 11,
    MARK_VALUE = 44,
    MARK_FLOW = 47,
    MARK_FLOW_END = 48,
    ARGUMENT_NAME = 1,
    ARGUMENT_NUMBER = 4,
    ARGUMENT_TEXT = 17,

    INTERNED_CATEGORIES = 1,
    INTERNED_NAMES = 2,
    INTERNED_ARGUMENT_NAMES = 3,
    INTERNED_ARGUMENT_TEXTS = 29,
    ENTRY_ID = 1,
    ENTRY_TEXT = 2,
};

struct interned {
    const char *text;
    uintptr_t table;
};

/* A message is built in the buffer for its depth, then appended to the one above. */
struct encoder {
    FILE *out;
    uint8_t *trace, *packet, *body, *part, *entries, *entry;
    struct {
        struct interned key;
        uint64_t value;
    } * ids;
};

static void put_number(uint8_t **bytes, unsigned field, uint64_t value)
{
    wire_put(bytes, field << 3 | TYPE_VARINT);
    wire_put(bytes, value);
}

static void put_fixed(uint8_t **bytes, unsigned field, uint64_t value)
{
    wire_put(bytes, field << 3 | TYPE_FIXED64);
    value = htole64(value);
    memcpy(arraddnptr(*bytes, sizeof value), &value, sizeof value);
}

static void put_bytes(uint8_t **bytes, unsigned field, const void *data, size_t size)
{
    wire_put(bytes, field << 3 | TYPE_BYTES);
    wire_put(bytes, size);
    if (size)
        memcpy(arraddnptr(*bytes, size), data, size);
}

static void put_text(uint8_t **bytes, unsigned field, const char *text)
{
    put_bytes(bytes, field, text, strlen(text));
}

/* Empties the message. */
static void put_message(uint8_t **bytes, unsigned field, uint8_t *message)
{
    put_bytes(bytes, field, message, arrlenu(message));
    arrclear(message);
}

static void end_packet(struct encoder *encoder)
{
    put_number(&encoder->packet, PACKET_SEQUENCE, 1);
    put_message(&encoder->trace, TRACE_PACKET, encoder->packet);
    fwrite(encoder->trace, 1, arrlenu(encoder->trace), encoder->out);
    arrclear(encoder->trace);
}

static uint64_t intern(struct encoder *encoder, unsigned table, const char *text)
{
    struct interned key = {text, table};
    uint64_t id = hmget(encoder->ids, key);
    if (!id) {
        id = hmlenu(encoder->ids) + 1;
        hmput(encoder->ids, key, id);
        put_number(&encoder->entry, ENTRY_ID, id);
        put_text(&encoder->entry, ENTRY_TEXT, text);
        put_message(&encoder->entries, table, encoder->entry);
    }
    return id;
}

static void *open_encoder(FILE *out)
{
    struct encoder *encoder = array_zeroed(1, sizeof *encoder);
    encoder->out = out;
    put_number(&encoder->packet, PACKET_FLAGS, FLAG_STATE_CLEARED);
    end_packet(encoder);
    return encoder;
}

static void put_track(void *context, const struct perfetto_track *track)
{
    struct encoder *encoder = context;
    put_number(&encoder->body, TRACK_UUID, track->id);
    if (track->kind == PERFETTO_COUNTER) {
        put_number(&encoder->body, TRACK_PARENT, track->process);
        put_text(&encoder->body, TRACK_NAME, track->name);
        put_message(&encoder->body, TRACK_COUNTER, NULL);
    } else if (track->kind == PERFETTO_GLOBAL) {
        put_text(&encoder->body, TRACK_NAME, track->name);
    } else {
        bool thread = track->kind == PERFETTO_THREAD;
        put_number(&encoder->part, OWNER_PID, track->process);
        if (thread)
            put_number(&encoder->part, OWNER_TID, track->id);
        put_text(&encoder->part, thread ? OWNER_THREAD_NAME : OWNER_PROCESS_NAME, track->name);
        put_message(&encoder->body, thread ? TRACK_THREAD : TRACK_PROCESS, encoder->part);
    }
    put_message(&encoder->packet, PACKET_TRACK, encoder->body);
    end_packet(encoder);
}

static void put_argument(struct encoder *encoder, const struct perfetto_argument *argument)
{
    put_number(&encoder->part, ARGUMENT_NAME,
               intern(encoder, INTERNED_ARGUMENT_NAMES, argument->name));
    if (argument->text)
        put_number(&encoder->part, ARGUMENT_TEXT,
                   intern(encoder, INTERNED_ARGUMENT_TEXTS, argument->text));
    else
        put_number(&encoder->part, ARGUMENT_NUMBER, (uint64_t)argument->number);
    put_message(&encoder->body, MARK_ARGUMENT, encoder->part);
}

static void put_mark(void *context, const struct perfetto_mark *mark)
{
    struct encoder *encoder = context;
    put_number(&encoder->body, MARK_TYPE, mark->type);
    put_number(&encoder->body, MARK_TRACK, mark->track.id);
    if (mark->name) {
        put_number(&encoder->body, MARK_NAME, intern(encoder, INTERNED_NAMES, mark->name));
        put_number(&encoder->body, MARK_CATEGORY,
                   intern(encoder, INTERNED_CATEGORIES, mark->category));
        put_number(&encoder->packet, PACKET_FLAGS, FLAG_NEEDS_STATE);
    }
    if (mark->type == PERFETTO_VALUE) {
        uint64_t bits;
        memcpy(&bits, &mark->value, sizeof bits);
        put_fixed(&encoder->body, MARK_VALUE, bits);
    }
    if (mark->arrow)
        put_fixed(&encoder->body, mark->arrow_ends ? MARK_FLOW_END : MARK_FLOW, mark->arrow);
    for (size_t i = 0; i < mark->argument_count; i++)
        put_argument(encoder, &mark->arguments[i]);

    put_number(&encoder->packet, PACKET_TIMESTAMP, (uint64_t)mark->time);
    if (arrlen(encoder->entries))
        put_message(&encoder->packet, PACKET_INTERNED, encoder->entries);
    put_message(&encoder->packet, PACKET_EVENT, encoder->body);
    end_packet(encoder);
}

static void close_encoder(void *context)
{
    struct encoder *encoder = context;
    arrfree(encoder->trace);
    arrfree(encoder->packet);
    arrfree(encoder->body);
    arrfree(encoder->part);
    arrfree(encoder->entries);
    arrfree(encoder->entry);
    hmfree(encoder->ids);
    free(encoder);
}

const struct perfetto_encoding perfetto_protobuf = {open_encoder, put_track, put_mark,
                                                    close_encoder};
