#include "wire/codec.h"

#include "base/array.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20 };

/* A table spends a byte on every so many rows, so that a few bytes cannot claim much memory. */
enum { ROWS_PER_BALLAST_BYTE = 32 };

struct tagged {
    enum wire_tag tag;
    struct wire_column column;
};

/* Lists a table's columns; of the measures and the parts of its key, those in `set`. */
static size_t list_columns(const struct wire_layout *layout, unsigned set,
                           struct tagged list[WIRE_TAGS])
{
    size_t count = 0;
    for (int i = 0; layout->columns && layout->columns[i].width; i++)
        list[count++] = (struct tagged){WIRE_TAG_OWN + i, layout->columns[i]};
    for (int i = 0; layout->row >= WIRE_ROW_KEYED && i < (int)COUNT_OF(wire_key_columns); i++)
        if (set & WIRE_BIT(WIRE_MEASURES + i))
            list[count++] = (struct tagged){WIRE_TAG_KEY + i, wire_key_columns[i]};

    bool gauges = layout->row == WIRE_ROW_READING;
    int values = gauges ? WIRE_GAUGES : layout->row == WIRE_ROW_CELL ? WIRE_MEASURES : 0;
    int64_t none = gauges ? WIRE_UNKNOWN : 0;
    for (int i = 0; i < values; i++)
        if (gauges || set & WIRE_BIT(i))
            list[count++] =
                (struct tagged){WIRE_TAG_VALUE + i,
                                {sizeof(struct wire_key) + i * sizeof(int64_t), sizeof(int64_t),
                                 WIRE_PLAIN, none, none, WIRE_MAX_VALUE}};
    return count;
}

/* Ranges follow each other, so only their counts are stored, with the table that they divide. */
static struct tagged range_column(const struct wire_layout *layout)
{
    return (struct tagged){WIRE_TAG_OWNERS,
                           {.offset = layout->range + offsetof(struct wire_range, count),
                            .width = sizeof(uint32_t),
                            .high = WIRE_MAX_ROWS}};
}

/* A column whose values are all empty is left out. */
static void put_column(uint8_t **bytes, uint8_t **planes, struct tagged tagged,
                       struct wire_rows rows, const struct wire_packer *packer)
{
    arrclear(*planes);
    wire_column_encode(planes, &tagged.column, rows, packer);
    if (arrlenu(*planes))
        wire_put_tagged(bytes, tagged.tag, *planes, arrlenu(*planes));
}

void wire_table_encode(uint8_t **bytes, const struct wire_batch *batch, enum wire_table table,
                       const struct wire_packer *packer)
{
    const struct wire_layout *layout = &wire_layouts[table];
    struct wire_rows rows = wire_batch_rows(batch, table);
    wire_put(bytes, rows.count);
    if (rows.count == 0)
        return;
    size_t ballast = rows.count / ROWS_PER_BALLAST_BYTE;
    memset(arraddnptr(*bytes, ballast), 0, ballast);

    uint8_t *planes = NULL;
    if (table != WIRE_SAMPLES)
        put_column(bytes, &planes, range_column(layout), wire_batch_rows(batch, layout->owner),
                   packer);
    struct tagged list[WIRE_TAGS];
    for (size_t i = 0, count = list_columns(layout, layout->kept, list); i < count; i++)
        put_column(bytes, &planes, list[i], rows, packer);
    wire_put(bytes, 0);
    arrfree(planes);
}

bool wire_table_split(struct wire_reader *reader, struct wire_stored *stored)
{
    stored->rows = wire_get(reader);
    /* Most of an agent's tables are empty, and then only the owners' column is looked at. */
    memset(stored->columns, 0,
           stored->rows ? sizeof stored->columns : WIRE_TAG_OWN * sizeof *stored->columns);
    wire_get_bytes(reader, stored->rows / ROWS_PER_BALLAST_BYTE);
    for (uint64_t tag; stored->rows && (tag = wire_get(reader));) {
        struct wire_reader planes = wire_get_bytes(reader, wire_get(reader));
        if (tag < WIRE_TAGS)
            stored->columns[tag] = planes;
    }
    return !reader->failed;
}

/* A large table is written once, column by column: page faults would cost as much as a column. */
static void prefer_huge_pages(void *memory, size_t size)
{
    uintptr_t start = (uintptr_t)memory & -(uintptr_t)sysconf(_SC_PAGESIZE);
    if (size >= HUGE_PAGE)
        madvise((void *)start, (uintptr_t)memory + size - start, MADV_HUGEPAGE);
}

static bool decode_ranges(const struct wire_stored *stored, const struct wire_batch *batch,
                          enum wire_table table, const struct wire_packer *packer)
{
    struct wire_rows owners = wire_batch_rows(batch, wire_layouts[table].owner);
    struct tagged counts = range_column(&wire_layouts[table]);
    struct wire_source source = {&stored->columns[counts.tag], &counts.column};
    if (!wire_columns_decode(&source, 1, owners, packer))
        return false;
    size_t next = 0;
    for (size_t i = 0; i < owners.count; i++) {
        struct wire_range *range = wire_range_of(wire_row(owners, i), table);
        range->first = (uint32_t)next;
        next += range->count;
    }
    return next == stored->rows;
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

bool wire_table_decode(const struct wire_stored *stored, struct wire_batch *batch,
                       enum wire_table table, unsigned columns, const struct wire_packer *packer)
{
    const struct wire_layout *layout = &wire_layouts[table];
    if (stored->rows > WIRE_MAX_ROWS)
        return false;
    const void *before = wire_batch_rows(batch, table).first;
    struct wire_rows rows = wire_batch_resize(batch, table, stored->rows);
    if (rows.first != before)
        prefer_huge_pages(rows.first, arrcap((char *)rows.first) * rows.size);
    columns = layout->row == WIRE_ROW_CELL ? columns : WIRE_ALL_COLUMNS;
    bool zeroed = rows.count && columns == WIRE_ALL_COLUMNS;
    if (zeroed)
        memset(rows.first, 0, rows.count * rows.size); /* also the members that are no column */
    if (table != WIRE_SAMPLES && !decode_ranges(stored, batch, table, packer))
        return false;

    struct tagged list[WIRE_TAGS];
    struct wire_source sources[WIRE_TAGS];
    size_t count = rows.count ? list_columns(layout, columns, list) : 0, wanted = 0;
    for (size_t i = 0; i < count; i++) {
        struct wire_source source = {&stored->columns[list[i].tag], &list[i].column};
        if (!zeroed || wire_left(source.bytes) || source.column->empty ||
            source.column->coding == WIRE_GAP)
            sources[wanted++] = source;
    }
    return (!wanted || wire_columns_decode(sources, wanted, rows, packer)) &&
           (table != WIRE_SAMPLES || samples_valid(batch)) &&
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
        struct wire_stored stored;
        if (!wire_table_split(reader, &stored) ||
            !wire_table_decode(&stored, batch, table, WIRE_ALL_COLUMNS, NULL)) {
            wire_batch_clear(batch);
            return false;
        }
    }
    return true;
}
