/*
 * Batches as bytes. A table is stored column by column: like values then stand together and
 * compress well, and a reader decodes only the columns that it needs. Each column has a tag, so a
 * reader passes over those of a later release. docs/recording-format.md has the layout. Decoding
 * checks every length, range and time, and is safe on any bytes; whether an id has a record is for
 * the caller to check.
 */
#pragma once

#include "wire/batch.h"

enum { WIRE_MAX_ROWS = 1 << 23 }; /* in one encoded table */

/* Appends all tables of a batch, uncompressed, to a stb_ds array of bytes. */
void wire_batch_encode(uint8_t **bytes, const struct wire_batch *batch);

/* Takes what wire_batch_encode() wrote off `reader`, and replaces the contents of `batch`. */
bool wire_batch_decode(struct wire_reader *reader, struct wire_batch *batch);

/* Appends one table. `packer` may be NULL. */
void wire_table_encode(uint8_t **bytes, const struct wire_batch *batch, enum wire_table table,
                       const struct wire_packer *packer);

/* The first tag of each list of columns. */
enum wire_tag {
    WIRE_TAG_OWNERS = 1, /* how many rows each owner has */
    WIRE_TAG_OWN,
    WIRE_TAG_KEY = 32,
    WIRE_TAG_VALUE = 64,
    WIRE_TAGS = WIRE_MAX_COLUMNS,
};

/* A table's bytes, taken apart. All zero is a table without rows. */
struct wire_stored {
    uint64_t rows;
    struct wire_reader columns[WIRE_TAGS];
};

bool wire_table_split(struct wire_reader *reader, struct wire_stored *stored);

/*
 * Replaces one table of `batch`. Decode the samples first, and the others in the order of their
 * enum: each sets its owners' ranges. In tables of cells, only the set `columns` is defined after.
 */
bool wire_table_decode(const struct wire_stored *stored, struct wire_batch *batch,
                       enum wire_table table, unsigned columns, const struct wire_packer *packer);
