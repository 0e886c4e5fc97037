/*
 * Samples with their rows, as tables. Each table is described by one row of `wire_layouts`, from
 * which it is copied, encoded, renumbered, merged and stored.
 */
#pragma once

#include "wire/column.h"
#include "wire/sample.h"

/* Recordings know a table by its number, so only ever append. An owner comes before its rows. */
enum wire_table {
    WIRE_SAMPLES,
    WIRE_CELLS,
    WIRE_BRIEFS,  /* the cells by thread and kind alone; the store derives them */
    WIRE_LENGTHS, /* counts of calls by type, kind, site, region and length alone */
    WIRE_SPANS,
    WIRE_LEGS,
    WIRE_STATES,
    WIRE_PENDING,
    WIRE_READINGS,
    WIRE_TABLES
};

#define WIRE_ALL_TABLES (WIRE_BIT(WIRE_TABLES) - 1)

/*
 * The arrays are stb_ds's, and the batch owns them; all zero is an empty batch. The ranges into a
 * table follow each other in the order of their owners, and cover it.
 */
struct wire_batch {
    struct wire_sample *samples;
    struct wire_cell *cells, *briefs, *lengths;
    struct wire_span *spans;
    struct wire_leg *legs;
    struct wire_state *states;
    struct wire_leg *pending;
    struct wire_reading *readings;
};

/* A set of columns holds measures, and after them these parts of a key. */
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

extern const struct wire_column wire_key_columns[WIRE_CELL_COLUMNS - WIRE_MEASURES];

/* What the rows of a table are. All but the first two start with a key. */
enum wire_row { WIRE_ROW_PLAIN, WIRE_ROW_LEG, WIRE_ROW_KEYED, WIRE_ROW_CELL, WIRE_ROW_READING };

/* What a merged sample has of its parts' rows. Rows that others own go with those. */
enum wire_merging {
    WIRE_BY_KEY,    /* one row for each key: by the rules of its quantities, or else the first */
    WIRE_DERIVED,   /* likewise, or else made of the cells */
    WIRE_IN_ORDER,  /* all of them */
    WIRE_OF_LATEST, /* those of the last part */
};

/* The chunks of a recording that hold a table. */
enum wire_keeping { WIRE_IN_FRAMES, WIRE_IN_FULL_SUMMARIES, WIRE_IN_ALL_SUMMARIES };

struct wire_layout {
    size_t array, row_size; /* where the table is in a batch */
    enum wire_table owner;  /* whose rows have ranges into this table */
    size_t range;           /* where in such a row */
    enum wire_row row;
    enum wire_merging merging;
    enum wire_keeping keeping;
    unsigned kept;                     /* the set of columns, of those that such a row has */
    const struct wire_column *columns; /* the row's own, up to one without a width; or NULL */
    unsigned needs;                    /* tables that it refers to, besides its owner */
};

extern const struct wire_layout wire_layouts[WIRE_TABLES];

/* The set of tables that are kept so widely, or more. */
unsigned wire_tables_kept(enum wire_keeping keeping);

/* A set of tables, and those that they cannot be read without. */
unsigned wire_tables_needed(unsigned tables);

struct wire_rows wire_batch_rows(const struct wire_batch *batch, enum wire_table table);

/* Rows that are added are undefined. */
struct wire_rows wire_batch_resize(struct wire_batch *batch, enum wire_table table, size_t count);

/* The rows of a table that belong to one row of its owner. */
static inline struct wire_range *wire_range_of(const void *owner, enum wire_table table)
{
    return (struct wire_range *)(void *)((char *)owner + wire_layouts[table].range);
}

/* Empties a batch and keeps its memory. */
void wire_batch_clear(struct wire_batch *batch);
void wire_batch_free(struct wire_batch *batch);

/* Appends rows of another batch, with those that they own in the set `tables`. Returns where. */
struct wire_range wire_batch_copy(struct wire_batch *batch, const struct wire_batch *from,
                                  enum wire_table table, struct wire_range range, unsigned tables);

/* Appends one sample of `from`, with its rows in the set `tables`. Returns the copy. */
struct wire_sample *wire_batch_append(struct wire_batch *batch, const struct wire_batch *from,
                                      const struct wire_sample *sample, unsigned tables);

/* Gives every key and leg of a batch to a function, to change their ids. `leg` may be NULL. */
void wire_batch_renumber(struct wire_batch *batch, void (*key)(void *context, struct wire_key *),
                         void (*leg)(void *context, struct wire_leg *), void *context);

/* The gauges of a thread, to set. Only the newest sample may lack them; they start unknown. */
int64_t *wire_batch_gauges(struct wire_batch *batch, struct wire_sample *sample, uint16_t thread);

/* NAN if it is unknown, or `sample` is NULL. */
double wire_batch_gauge(const struct wire_batch *batch, const struct wire_sample *sample,
                        uint32_t thread, enum wire_gauge gauge);
