/* Variable-length integers and strings, written to stb_ds arrays of bytes and read with bounds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WIRE_VARINT_MAX = 10 };

/* Reading past the end gives zeros and sets `failed`, so a caller checks once, after the last. */
struct wire_reader {
    const uint8_t *at, *end;
    bool failed;
};

static inline struct wire_reader wire_reader_of(const void *bytes, size_t size)
{
    const uint8_t *first = size ? bytes : (const void *)"";
    return (struct wire_reader){.at = first, .end = first + size};
}

/* Folds the sign into the lowest bit, so that small negative numbers are short too. */
static inline uint64_t wire_fold(int64_t value)
{
    return (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
}

static inline int64_t wire_unfold(uint64_t value)
{
    return (int64_t)(value >> 1 ^ -(value & 1));
}

/* Writes at most WIRE_VARINT_MAX bytes, and returns their end. */
static inline uint8_t *wire_store(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

void wire_put(uint8_t **bytes, uint64_t value);
void wire_put_bytes(uint8_t **bytes, const void *data, size_t size);
void wire_put_text(uint8_t **bytes, const char *text);

uint64_t wire_get(struct wire_reader *reader);

/* Splits off the next `size` bytes. */
struct wire_reader wire_get_bytes(struct wire_reader *reader, uint64_t size);
const char *wire_get_text(struct wire_reader *reader);
