/*
 * One member of every row of a table, as bytes. Each value becomes a small unsigned number, and the
 * numbers are stored as planes: all their lowest bytes, then all their second bytes, and so on. The
 * planes that are noise then cost nothing to unpack, and the others compress to almost nothing.
 */
#pragma once

#include "wire/bytes.h"

/* Compresses single planes. Each function returns the size of its result, or 0 if it has none. */
struct wire_packer {
    size_t (*pack)(void *context, void *to, size_t capacity, const void *from, size_t size);
    size_t (*unpack)(void *context, void *to, size_t capacity, const void *from, size_t size);
    void *context;
};

enum wire_coding {
    WIRE_PLAIN, /* the value less the column's `empty` */
    WIRE_DELTA, /* the folded difference from the row before */
    WIRE_GAP,   /* likewise from the end of the row before, whose next member is its length */
};

struct wire_column {
    uint16_t offset, width; /* of the member in its row */
    enum wire_coding coding;
    int64_t empty;     /* the value that is stored as 0 */
    int64_t low, high; /* writing clamps to these, and reading refuses anything else */
};

struct wire_rows {
    void *first;
    size_t count, size;
};

static inline void *wire_row(struct wire_rows rows, size_t index)
{
    return (char *)rows.first + index * rows.size;
}

/* Appends the planes of one row or more. There are none if all values are empty. */
void wire_column_encode(uint8_t **bytes, const struct wire_column *column, struct wire_rows rows,
                        const struct wire_packer *packer);

enum { WIRE_MAX_COLUMNS = 96 };

struct wire_source {
    const struct wire_reader *bytes;
    const struct wire_column *column;
};

/* Sets the members in each row, in the order given, with one pass through the rows' memory. */
bool wire_columns_decode(const struct wire_source *sources, size_t count, struct wire_rows rows,
                         const struct wire_packer *packer);
