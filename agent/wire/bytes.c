#include "wire/bytes.h"

#include "base/array.h"

#include <string.h>

void wire_put(uint8_t **bytes, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        arrput(*bytes, (uint8_t)(value | 0x80));
    arrput(*bytes, (uint8_t)value);
}

void wire_put_bytes(uint8_t **bytes, const void *data, size_t size)
{
    if (size)
        memcpy(arraddnptr(*bytes, size), data, size);
}

void wire_put_text(uint8_t **bytes, const char *text)
{
    if (text)
        wire_put_bytes(bytes, text, strlen(text));
    arrput(*bytes, 0);
}

void wire_put_tagged(uint8_t **bytes, uint64_t tag, const void *data, size_t size)
{
    wire_put(bytes, tag);
    wire_put(bytes, size);
    wire_put_bytes(bytes, data, size);
}

static void fail(struct wire_reader *reader)
{
    reader->at = reader->end;
    reader->failed = true;
}

uint64_t wire_get(struct wire_reader *reader)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && reader->at < reader->end; shift += 7) {
        uint8_t byte = *reader->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    fail(reader);
    return 0;
}

int64_t wire_get_up_to(struct wire_reader *reader, int64_t most)
{
    uint64_t value = wire_get(reader);
    reader->failed |= value > (uint64_t)most;
    return reader->failed ? 0 : (int64_t)value;
}

struct wire_reader wire_get_bytes(struct wire_reader *reader, uint64_t size)
{
    if (size > wire_left(reader)) {
        fail(reader);
        return *reader;
    }
    reader->at += size;
    return (struct wire_reader){.at = reader->at - size, .end = reader->at};
}

const char *wire_get_text(struct wire_reader *reader)
{
    const uint8_t *text = reader->at;
    const uint8_t *end = memchr(text, 0, wire_left(reader));
    if (!end) {
        fail(reader);
        return "";
    }
    reader->at = end + 1;
    return (const char *)text;
}
