/* Variable-length integers and strings, written to stb_ds arrays of bytes and read with bounds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

static inline size_t wire_left(const struct wire_reader *reader)
{
    return (size_t)(reader->end - reader->at);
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

void wire_put(uint8_t **bytes, uint64_t value);
void wire_put_bytes(uint8_t **bytes, const void *data, size_t size);
void wire_put_text(uint8_t **bytes, const char *text);

/* A tag, the size and the data, so that a reader who does not know the tag can pass over them. */
void wire_put_tagged(uint8_t **bytes, uint64_t tag, const void *data, size_t size);

uint64_t wire_get(struct wire_reader *reader);
int64_t wire_get_up_to(struct wire_reader *reader, int64_t most); /* a larger one is a failure */

/* Splits off the next `size` bytes. */
struct wire_reader wire_get_bytes(struct wire_reader *reader, uint64_t size);
const char *wire_get_text(struct wire_reader *reader);
