#include "wire/codec.h"

#include "base/array.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

/* A table spends a byte on every so many rows, so that a few bytes cannot claim much memory. */
enum { ROWS_PER_BALLAST_BYTE = 32 };

/* clang-format off */
#define COLUMN(row, member, ...) \
    {offsetof(struct row, member), sizeof(((struct row *)0)->member), __VA_ARGS__}
#define UP_TO(row, member, high) COLUMN(row, member, WIRE_PLAIN, 0, 0, high)
#define AMOUNT(row, member)      UP_TO(row, member, WIRE_MAX_VALUE)
#define GAUGE(row, member)       COLUMN(row, member, WIRE_PLAIN, -1, -1, WIRE_MAX_VALUE)
#define SERIES(row, member)      COLUMN(row, member, WIRE_DELTA, 0, 0, WIRE_MAX_VALUE)
#define INDEX(row, member)       COLUMN(row, member, WIRE_DELTA, 0, 0, UINT32_MAX)
#define PEER(row, member) \
    COLUMN(row, member, WIRE_DELTA, WIRE_PEER_NONE, WIRE_PEER_OTHER, INT32_MAX)

#define KEY_COLUMNS(row) \
    UP_TO(row, key.site, UINT32_MAX), \
    UP_TO(row, key.until, UINT32_MAX), \
    UP_TO(row, key.region, UINT32_MAX), \
    UP_TO(row, key.comm, UINT32_MAX), \
    PEER(row, key.peer), \
    UP_TO(row, key.thread, UINT16_MAX), \
    UP_TO(row, key.type, UINT16_MAX), \
    COLUMN(row, key.cpu, WIRE_DELTA, WIRE_CPU_UNKNOWN, 0, UINT16_MAX), \
    UP_TO(row, key.kind, WIRE_KINDS - 1), \
    UP_TO(row, key.awaits, WIRE_AWAITS_COUNT - 1), \
    UP_TO(row, key.size, UINT8_MAX), \
    UP_TO(row, key.length, 63)

/* The columns of each table in the order of the format. New ones go last. */
static const struct wire_column sample_columns[] = {
    INDEX(wire_sample, process),
    UP_TO(wire_sample, flags, UINT8_MAX),
    SERIES(wire_sample, begin),
    SERIES(wire_sample, end),
    GAUGE(wire_sample, resident),
};

static const struct wire_column cell_columns[WIRE_CELL_COLUMNS] = {
    AMOUNT(wire_cell, value[WIRE_COUNT]),
    AMOUNT(wire_cell, value[WIRE_TIME]),
    AMOUNT(wire_cell, value[WIRE_SHORTEST]),
    AMOUNT(wire_cell, value[WIRE_LONGEST]),
    AMOUNT(wire_cell, value[WIRE_SENT]),
    AMOUNT(wire_cell, value[WIRE_RECEIVED]),
    AMOUNT(wire_cell, value[WIRE_MESSAGES]),
    AMOUNT(wire_cell, value[WIRE_WAIT]),
    AMOUNT(wire_cell, value[WIRE_GUESSED]),
    AMOUNT(wire_cell, value[WIRE_CAUSED]),
    KEY_COLUMNS(wire_cell),
};

static const struct wire_column span_columns[] = {
    AMOUNT(wire_span, duration),
    COLUMN(wire_span, begin, WIRE_GAP, 0, 0, WIRE_MAX_VALUE),
    AMOUNT(wire_span, earlier),
    AMOUNT(wire_span, sent),
    AMOUNT(wire_span, received),
    AMOUNT(wire_span, wait),
    INDEX(wire_span, cell),
    UP_TO(wire_span, flags, UINT8_MAX),
};

static const struct wire_column leg_columns[] = {
    AMOUNT(wire_leg, bytes),
    INDEX(wire_leg, sequence),
    UP_TO(wire_leg, comm, UINT32_MAX),
    PEER(wire_leg, peer),
    COLUMN(wire_leg, tag, WIRE_DELTA, 0, INT32_MIN, INT32_MAX),
    UP_TO(wire_leg, role, WIRE_LEG_PROBE),
    UP_TO(wire_leg, flags, UINT8_MAX),
};

static const struct wire_column state_columns[] = {
    SERIES(wire_state, since),
    GAUGE(wire_state, cpu_time),
    GAUGE(wire_state, migrations),
    GAUGE(wire_state, preemptions),
    UP_TO(wire_state, flags, UINT8_MAX),
    KEY_COLUMNS(wire_state),
};

struct layout {
    size_t array, row_size; /* where the table is in a batch */
    const struct wire_column *columns;
    size_t column_count;
    unsigned stored;       /* the columns that are written */
    enum wire_table owner; /* whose rows have ranges into this table */
    uint8_t range;         /* where in such a row */
};

#define TABLE(name, columns) \
    offsetof(struct wire_batch, name), sizeof *((struct wire_batch *)0)->name, \
    columns, COUNT_OF(columns)
#define OF_SAMPLES(name) WIRE_SAMPLES, offsetof(struct wire_sample, name)

static const struct layout layouts[WIRE_TABLES] = {
    [WIRE_SAMPLES] = {TABLE(samples, sample_columns), ~0U, WIRE_TABLES, 0},
    [WIRE_CELLS] = {TABLE(cells, cell_columns), ~0U, OF_SAMPLES(cells)},
    [WIRE_BRIEFS] = {TABLE(briefs, cell_columns), WIRE_BRIEF_COLUMNS, OF_SAMPLES(briefs)},
    [WIRE_LENGTHS] = {TABLE(lengths, cell_columns), WIRE_LENGTH_COLUMNS, OF_SAMPLES(lengths)},
    [WIRE_SPANS] = {TABLE(spans, span_columns), ~0U, OF_SAMPLES(spans)},
    [WIRE_LEGS] = {TABLE(legs, leg_columns), ~0U, WIRE_SPANS, offsetof(struct wire_span, legs)},
    [WIRE_STATES] = {TABLE(states, state_columns), ~0U, OF_SAMPLES(states)},
    [WIRE_PENDING] = {TABLE(pending, leg_columns), ~0U,
                      WIRE_STATES, offsetof(struct wire_state, pending)},
};
/* clang-format on */

static struct wire_rows rows_of(const struct wire_batch *batch, enum wire_table table)
{
    char *array;
    memcpy(&array, (const char *)batch + layouts[table].array, sizeof array);
    return (struct wire_rows){array, arrlenu(array), layouts[table].row_size};
}

size_t wire_table_rows(const struct wire_batch *batch, enum wire_table table)
{
    return rows_of(batch, table).count;
}

/* A large table is written once, column by column: page faults would cost as much as a column. */
static void prefer_huge_pages(void *memory, size_t size)
{
    uintptr_t start = (uintptr_t)memory & -(uintptr_t)sysconf(_SC_PAGESIZE);
    if (size >= HUGE_PAGE)
        madvise((void *)start, (uintptr_t)memory + size - start, MADV_HUGEPAGE);
}

static struct wire_rows resize(struct wire_batch *batch, enum wire_table table, size_t count)
{
    size_t row_size = layouts[table].row_size;
    char *array = rows_of(batch, table).first;
    if (count >= arrcap(array)) {
        array = stbds_arrgrowf(array, row_size, 0, count + 1);
        prefer_huge_pages(array, arrcap(array) * row_size);
    }
    stbds_header(array)->length = count;
    memcpy((char *)batch + layouts[table].array, &array, sizeof array);
    return rows_of(batch, table);
}

/* Ranges follow each other, so only their counts are stored, with the table that they divide. */
static struct wire_column range_column(const struct layout *layout)
{
    return (struct wire_column){.offset = layout->range + offsetof(struct wire_range, count),
                                .width = sizeof(uint32_t),
                                .high = WIRE_MAX_ROWS};
}

void wire_table_encode(uint8_t **bytes, const struct wire_batch *batch, enum wire_table table,
                       const struct wire_packer *packer)
{
    const struct layout *layout = &layouts[table];
    struct wire_rows rows = rows_of(batch, table);
    wire_put(bytes, rows.count);
    if (rows.count == 0)
        return;
    size_t ballast = rows.count / ROWS_PER_BALLAST_BYTE;
    memset(arraddnptr(*bytes, ballast), 0, ballast);

    if (table != WIRE_SAMPLES) {
        struct wire_column counts = range_column(layout);
        wire_column_encode(bytes, &counts, rows_of(batch, layout->owner), packer);
    }
    wire_put(bytes, layout->column_count);
    for (size_t i = 0; i < layout->column_count; i++) {
        struct wire_rows stored = layout->stored & WIRE_BIT(i) ? rows : (struct wire_rows){0};
        wire_column_encode(bytes, &layout->columns[i], stored, packer);
    }
}

static bool decode_ranges(struct wire_reader *reader, const struct wire_batch *batch,
                          enum wire_table table, const struct wire_packer *packer)
{
    const struct layout *layout = &layouts[table];
    struct wire_rows owners = rows_of(batch, layout->owner);
    struct wire_column counts = range_column(layout);
    size_t rows = wire_table_rows(batch, table), next = 0;
    if (!wire_column_decode(rows ? reader : NULL, &counts, owners, packer))
        return false;
    for (size_t i = 0; i < owners.count; i++) {
        struct wire_range *range = (void *)((char *)owners.first + i * owners.size + layout->range);
        range->first = (uint32_t)next;
        next += range->count;
    }
    return next == rows;
}

static bool decode_columns(struct wire_reader *reader, const struct layout *layout,
                           struct wire_rows rows, unsigned wanted, const struct wire_packer *packer)
{
    /* A column that an older writer did not know is empty. */
    uint64_t stored = wire_get(reader);
    if (stored > layout->column_count)
        return false;
    for (size_t i = 0; i < layout->column_count; i++) {
        struct wire_reader *from = i < stored ? reader : NULL;
        if (!(wanted & WIRE_BIT(i)))
            wire_column_skip(from);
        else if (!wire_column_decode(from, &layout->columns[i], rows, packer))
            return false;
    }
    return true;
}

static bool samples_valid(const struct wire_batch *batch)
{
    for (size_t i = 0; i < arrlenu(batch->samples); i++)
        if (batch->samples[i].end < batch->samples[i].begin)
            return false;
    return true;
}

static bool spans_valid(const struct wire_batch *batch)
{
    for (size_t i = 0; i < arrlenu(batch->samples); i++) {
        const struct wire_sample *sample = &batch->samples[i];
        for (uint32_t j = 0; j < sample->spans.count; j++)
            if (batch->spans[sample->spans.first + j].cell - sample->cells.first >=
                sample->cells.count)
                return false;
    }
    return true;
}

bool wire_table_decode(struct wire_reader *reader, struct wire_batch *batch, enum wire_table table,
                       unsigned columns, const struct wire_packer *packer)
{
    const struct layout *layout = &layouts[table];
    uint64_t count = wire_get(reader);
    wire_get_bytes(reader, count / ROWS_PER_BALLAST_BYTE);
    if (reader->failed || count > WIRE_MAX_ROWS)
        return false;

    struct wire_rows rows = resize(batch, table, count);
    if (layout->columns != cell_columns || columns == WIRE_ALL_COLUMNS) {
        columns = ~0U;
        memset(rows.first, 0, rows.count * rows.size); /* for the members that are no column */
    }
    if (table != WIRE_SAMPLES && !decode_ranges(reader, batch, table, packer))
        return false;
    if (count && !decode_columns(reader, layout, rows, columns, packer))
        return false;
    return !reader->failed && (table != WIRE_SAMPLES || samples_valid(batch)) &&
           (table != WIRE_SPANS || spans_valid(batch));
}

void wire_batch_encode(uint8_t **bytes, const struct wire_batch *batch)
{
    for (int table = 0; table < WIRE_TABLES; table++)
        wire_table_encode(bytes, batch, table, NULL);
}

bool wire_batch_decode(struct wire_reader *reader, struct wire_batch *batch)
{
    for (int table = 0; table < WIRE_TABLES; table++) {
        if (!wire_table_decode(reader, batch, table, WIRE_ALL_COLUMNS, NULL)) {
            wire_batch_clear(batch);
            return false;
        }
    }
    return true;
}
