/*
 * Batches as bytes. A table is stored column by column: like values then stand together and
 * compress well, and a reader decodes only the columns that it needs. docs/recording-format.md has
 * the layout. Decoding checks every length, range and time, and is safe on any bytes; whether an id
 * has a record is for the caller to check.
 */
#pragma once

#include "wire/column.h"
#include "wire/sample.h"

enum { WIRE_MAX_ROWS = 1 << 23 }; /* in one encoded table */

/* Appends all tables of a batch, uncompressed, to a stb_ds array of bytes. */
void wire_batch_encode(uint8_t **bytes, const struct wire_batch *batch);

/* Takes what wire_batch_encode() wrote off `reader`, and replaces the contents of `batch`. */
bool wire_batch_decode(struct wire_reader *reader, struct wire_batch *batch);

/* The parts of a key, as columns that follow those of the measures. */
enum wire_key_column {
    WIRE_KEY_SITE = WIRE_MEASURES,
    WIRE_KEY_UNTIL,
    WIRE_KEY_REGION,
    WIRE_KEY_COMM,
    WIRE_KEY_PEER,
    WIRE_KEY_THREAD,
    WIRE_KEY_TYPE,
    WIRE_KEY_CPU,
    WIRE_KEY_KIND,
    WIRE_KEY_AWAITS,
    WIRE_KEY_SIZE,
    WIRE_KEY_LENGTH,
    WIRE_CELL_COLUMNS
};

#define WIRE_ALL_COLUMNS (WIRE_BIT(WIRE_CELL_COLUMNS) - 1)

/* What the two reduced tables of cells keep. */
#define WIRE_BRIEF_COLUMNS                                                                         \
    ((WIRE_ALL_MEASURES & ~WIRE_BIT(WIRE_SHORTEST) & ~WIRE_BIT(WIRE_LONGEST)) |                    \
     WIRE_BIT(WIRE_KEY_THREAD) | WIRE_BIT(WIRE_KEY_KIND))
#define WIRE_LENGTH_COLUMNS                                                                        \
    (WIRE_BIT(WIRE_COUNT) | WIRE_BIT(WIRE_KEY_SITE) | WIRE_BIT(WIRE_KEY_REGION) |                  \
     WIRE_BIT(WIRE_KEY_TYPE) | WIRE_BIT(WIRE_KEY_KIND) | WIRE_BIT(WIRE_KEY_LENGTH))

size_t wire_table_rows(const struct wire_batch *batch, enum wire_table table);

/* Appends one table. `packer` may be NULL. */
void wire_table_encode(uint8_t **bytes, const struct wire_batch *batch, enum wire_table table,
                       const struct wire_packer *packer);

/*
 * Replaces one table of `batch`. Decode the samples first, and the others in the order of their
 * enum: each sets its owners' ranges. In tables of cells, only the set `columns` is defined after.
 */
bool wire_table_decode(struct wire_reader *reader, struct wire_batch *batch, enum wire_table table,
                       unsigned columns, const struct wire_packer *packer);
