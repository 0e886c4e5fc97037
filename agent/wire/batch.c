#include "wire/batch.h"

#include "base/array.h"

#include <math.h>
#include <string.h>

/* clang-format off */
#define COLUMN(row, member, ...) \
    {offsetof(struct row, member), sizeof(((struct row *)0)->member), __VA_ARGS__}
#define UP_TO(row, member, high) COLUMN(row, member, WIRE_PLAIN, 0, 0, high)
#define AMOUNT(row, member)      UP_TO(row, member, WIRE_MAX_VALUE)
#define SERIES(row, member)      COLUMN(row, member, WIRE_DELTA, 0, 0, WIRE_MAX_VALUE)
#define INDEX(row, member)       COLUMN(row, member, WIRE_DELTA, 0, 0, UINT32_MAX)
#define PEER(row) COLUMN(row, peer, WIRE_DELTA, WIRE_PEER_NONE, WIRE_PEER_OTHER, INT32_MAX)

/* Recordings know a column by its place in its list, so only ever append. */
const struct wire_column wire_key_columns[] = {
    UP_TO(wire_key, site, UINT32_MAX),
    UP_TO(wire_key, until, UINT32_MAX),
    UP_TO(wire_key, region, UINT32_MAX),
    UP_TO(wire_key, comm, UINT32_MAX),
    PEER(wire_key),
    UP_TO(wire_key, thread, UINT16_MAX),
    UP_TO(wire_key, type, UINT16_MAX),
    COLUMN(wire_key, cpu, WIRE_DELTA, WIRE_CPU_UNKNOWN, 0, UINT16_MAX),
    UP_TO(wire_key, kind, WIRE_KINDS - 1),
    UP_TO(wire_key, awaits, WIRE_AWAITS_COUNT - 1),
    UP_TO(wire_key, size, UINT8_MAX),
    UP_TO(wire_key, length, 63),
};

static const struct wire_column sample_columns[] = {
    INDEX(wire_sample, process),
    UP_TO(wire_sample, flags, UINT8_MAX),
    SERIES(wire_sample, begin),
    SERIES(wire_sample, end),
    {0},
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
    {0},
};

static const struct wire_column leg_columns[] = {
    AMOUNT(wire_leg, bytes),
    INDEX(wire_leg, sequence),
    UP_TO(wire_leg, comm, UINT32_MAX),
    PEER(wire_leg),
    COLUMN(wire_leg, tag, WIRE_DELTA, 0, INT32_MIN, INT32_MAX),
    UP_TO(wire_leg, role, WIRE_LEG_PROBE),
    UP_TO(wire_leg, flags, UINT8_MAX),
    {0},
};

static const struct wire_column state_columns[] = {
    SERIES(wire_state, since),
    UP_TO(wire_state, flags, UINT8_MAX),
    {0},
};

#define KEY(part) WIRE_BIT(WIRE_KEY_##part)
#define SUMS      (WIRE_ALL_MEASURES & ~WIRE_BIT(WIRE_SHORTEST) & ~WIRE_BIT(WIRE_LONGEST))

#define ARRAY(name)      offsetof(struct wire_batch, name), sizeof *((struct wire_batch *)0)->name
#define OF_SAMPLES(name) ARRAY(name), WIRE_SAMPLES, offsetof(struct wire_sample, name)
#define OF_SPANS(name)   ARRAY(name), WIRE_SPANS, offsetof(struct wire_span, name)
#define OF_STATES(name)  ARRAY(name), WIRE_STATES, offsetof(struct wire_state, name)

const struct wire_layout wire_layouts[WIRE_TABLES] = {
    [WIRE_SAMPLES]  = {ARRAY(samples), .keeping = WIRE_IN_ALL_SUMMARIES, .columns = sample_columns},
    [WIRE_CELLS]    = {OF_SAMPLES(cells), WIRE_ROW_CELL, WIRE_BY_KEY, WIRE_IN_FULL_SUMMARIES,
                       .kept = WIRE_ALL_COLUMNS},
    [WIRE_BRIEFS]   = {OF_SAMPLES(briefs), WIRE_ROW_CELL, WIRE_DERIVED, WIRE_IN_ALL_SUMMARIES,
                       .kept = SUMS | KEY(THREAD) | KEY(KIND)},
    [WIRE_LENGTHS]  = {OF_SAMPLES(lengths), WIRE_ROW_CELL, WIRE_BY_KEY, WIRE_IN_FULL_SUMMARIES,
                       .kept = WIRE_BIT(WIRE_COUNT) | KEY(SITE) | KEY(REGION) | KEY(TYPE) |
                               KEY(KIND) | KEY(LENGTH)},
    [WIRE_SPANS]    = {OF_SAMPLES(spans), WIRE_ROW_PLAIN, WIRE_IN_ORDER, WIRE_IN_FRAMES,
                       .columns = span_columns, .needs = WIRE_BIT(WIRE_CELLS)},
    [WIRE_LEGS]     = {OF_SPANS(legs), WIRE_ROW_LEG, WIRE_IN_ORDER, WIRE_IN_FRAMES,
                       .columns = leg_columns},
    [WIRE_STATES]   = {OF_SAMPLES(states), WIRE_ROW_KEYED, WIRE_OF_LATEST, WIRE_IN_FULL_SUMMARIES,
                       .kept = WIRE_ALL_COLUMNS, .columns = state_columns},
    [WIRE_PENDING]  = {OF_STATES(pending), WIRE_ROW_LEG, WIRE_OF_LATEST, WIRE_IN_FULL_SUMMARIES,
                       .columns = leg_columns},
    [WIRE_READINGS] = {OF_SAMPLES(readings), WIRE_ROW_READING, WIRE_BY_KEY, WIRE_IN_FULL_SUMMARIES,
                       .kept = KEY(THREAD)},
};
/* clang-format on */

unsigned wire_tables_kept(enum wire_keeping keeping)
{
    unsigned tables = 0;
    for (int table = 0; table < WIRE_TABLES; table++)
        tables |= wire_layouts[table].keeping >= keeping ? WIRE_BIT(table) : 0;
    return tables;
}

unsigned wire_tables_needed(unsigned tables)
{
    for (int table = WIRE_TABLES; table-- > 0;)
        if (tables & WIRE_BIT(table))
            tables |= WIRE_BIT(wire_layouts[table].owner) | wire_layouts[table].needs;
    return tables | WIRE_BIT(WIRE_SAMPLES);
}

struct wire_rows wire_batch_rows(const struct wire_batch *batch, enum wire_table table)
{
    char *array;
    memcpy(&array, (const char *)batch + wire_layouts[table].array, sizeof array);
    return (struct wire_rows){array, arrlenu(array), wire_layouts[table].row_size};
}

struct wire_rows wire_batch_resize(struct wire_batch *batch, enum wire_table table, size_t count)
{
    struct wire_rows rows = wire_batch_rows(batch, table);
    if (count > arrcap((char *)rows.first)) {
        rows.first = stbds_arrgrowf(rows.first, rows.size, 0, count);
        memcpy((char *)batch + wire_layouts[table].array, &rows.first, sizeof rows.first);
    }
    if (rows.first)
        stbds_header(rows.first)->length = rows.count = count;
    return rows;
}

void wire_batch_clear(struct wire_batch *batch)
{
    for (int table = 0; table < WIRE_TABLES; table++)
        wire_batch_resize(batch, table, 0);
}

void wire_batch_free(struct wire_batch *batch)
{
    for (int table = 0; table < WIRE_TABLES; table++) {
        char *array = wire_batch_rows(batch, table).first;
        arrfree(array);
    }
    *batch = (struct wire_batch){0};
}

/* Copies what some rows own that were just copied. In each table, that is one run of rows. */
static void copy_owned(struct wire_batch *batch, const struct wire_batch *from,
                       enum wire_table table, struct wire_rows rows, unsigned tables)
{
    for (enum wire_table owned = table + 1; owned < WIRE_TABLES; owned++) {
        if (wire_layouts[owned].owner != table)
            continue;
        uint32_t first = (uint32_t)wire_batch_rows(batch, owned).count;
        struct wire_range run = {0};
        for (size_t i = 0; i < rows.count; i++) {
            struct wire_range *range = wire_range_of(wire_row(rows, i), owned);
            run.first = run.count ? run.first : range->first;
            range->first = first + run.count;
            range->count = tables & WIRE_BIT(owned) ? range->count : 0;
            run.count += range->count;
        }
        if (run.count)
            wire_batch_copy(batch, from, owned, run, tables);
    }
}

struct wire_range wire_batch_copy(struct wire_batch *batch, const struct wire_batch *from,
                                  enum wire_table table, struct wire_range range, unsigned tables)
{
    struct wire_range copy = {(uint32_t)wire_batch_rows(batch, table).count, range.count};
    struct wire_rows rows = wire_batch_resize(batch, table, copy.first + copy.count);
    if (!rows.first || !copy.count)
        return copy;
    rows = (struct wire_rows){wire_row(rows, copy.first), copy.count, rows.size};
    memcpy(rows.first, wire_row(wire_batch_rows(from, table), range.first), rows.count * rows.size);
    copy_owned(batch, from, table, rows, tables);
    return copy;
}

struct wire_sample *wire_batch_append(struct wire_batch *batch, const struct wire_batch *from,
                                      const struct wire_sample *sample, unsigned tables)
{
    arrput(batch->samples, *sample);
    struct wire_sample *copy = &arrlast(batch->samples);
    copy_owned(batch, from, WIRE_SAMPLES, (struct wire_rows){copy, 1, sizeof *copy}, tables);
    for (uint32_t i = 0; i < copy->spans.count; i++)
        batch->spans[copy->spans.first + i].cell += copy->cells.first - sample->cells.first;
    return copy;
}

void wire_batch_renumber(struct wire_batch *batch, void (*key)(void *context, struct wire_key *),
                         void (*leg)(void *context, struct wire_leg *), void *context)
{
    for (int table = 0; table < WIRE_TABLES; table++) {
        struct wire_rows rows = wire_batch_rows(batch, table);
        for (size_t i = 0; wire_layouts[table].row >= WIRE_ROW_KEYED && i < rows.count; i++)
            key(context, wire_row(rows, i));
        for (size_t i = 0; wire_layouts[table].row == WIRE_ROW_LEG && leg && i < rows.count; i++)
            leg(context, wire_row(rows, i));
    }
}

static struct wire_reading *reading_of(const struct wire_batch *batch,
                                       const struct wire_sample *sample, uint32_t thread)
{
    for (uint32_t i = 0; sample && i < sample->readings.count; i++)
        if (batch->readings[sample->readings.first + i].key.thread == thread)
            return &batch->readings[sample->readings.first + i];
    return NULL;
}

int64_t *wire_batch_gauges(struct wire_batch *batch, struct wire_sample *sample, uint16_t thread)
{
    struct wire_reading *reading = reading_of(batch, sample, thread);
    if (!reading) {
        sample->readings.first = (uint32_t)arrlenu(batch->readings) - sample->readings.count++;
        arrput(batch->readings, ((struct wire_reading){WIRE_EMPTY_KEY, WIRE_NO_GAUGES}));
        reading = &arrlast(batch->readings);
        reading->key.thread = thread;
    }
    return reading->value;
}

double wire_batch_gauge(const struct wire_batch *batch, const struct wire_sample *sample,
                        uint32_t thread, enum wire_gauge gauge)
{
    const struct wire_reading *reading = reading_of(batch, sample, thread);
    return reading && reading->value[gauge] != WIRE_UNKNOWN ? (double)reading->value[gauge] : NAN;
}
