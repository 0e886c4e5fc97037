/*
 * Version 1 has no counts in its headers and no tags on its columns, and keeps its gauges in the
 * tables of samples and of states. docs/recording-format.md lists the differences.
 */
#include "store/version1.h"

#include "base/array.h"

enum { LINKS = 3, PARTS = 8, ROWS_PER_BALLAST_BYTE = 32 };

/* So many columns in a row, whose tags today count up from `tag`. */
struct run {
    int count, tag;
};

/* clang-format off */
#define OWN(count, first)   {count, WIRE_TAG_OWN + (first)}
#define VALUE(count, first) {count, WIRE_TAG_VALUE + (first)}
#define KEY                 {12, WIRE_TAG_KEY}

static const struct run runs[PARTS][5] = {
    [WIRE_SAMPLES] = {OWN(4, 0), VALUE(1, WIRE_RESIDENT)},
    [WIRE_CELLS] = {VALUE(10, 0), KEY},
    [WIRE_BRIEFS] = {VALUE(10, 0), KEY},
    [WIRE_LENGTHS] = {VALUE(10, 0), KEY},
    [WIRE_SPANS] = {OWN(8, 0)},
    [WIRE_LEGS] = {OWN(7, 0)},
    [WIRE_STATES] = {OWN(1, 0), VALUE(3, WIRE_CPU_TIME), OWN(1, 1), KEY},
    [WIRE_PENDING] = {OWN(7, 0)},
};
/* clang-format on */

static bool parse_header(struct wire_reader fields, struct chunk *chunk)
{
    enum { FIRST_LINK = 2, FIRST_SIZE = FIRST_LINK + LINKS + 3 };
    uint8_t *counted = NULL;
    for (int field = 0; field < FIRST_SIZE + PARTS; field++) {
        if (field == FIRST_LINK || field == FIRST_SIZE)
            wire_put(&counted, field == FIRST_LINK ? LINKS : PARTS);
        wire_put(&counted, wire_get(&fields));
    }
    bool parsed = !fields.failed && chunk_current_format.parse_header(
                                        wire_reader_of(counted, arrlenu(counted)), chunk);
    arrfree(counted);
    return parsed;
}

/* A summary has no gauges of the threads that ended, so it serves only those who ask for states. */
static bool holds(const struct chunk *chunk, unsigned tables)
{
    bool gauges_alone = tables & WIRE_BIT(WIRE_READINGS) && !(tables & WIRE_BIT(WIRE_STATES));
    return !(gauges_alone && chunk->level > 0) && chunk_current_format.holds(chunk, tables);
}

/* A column starts with the number of its planes. */
static struct wire_reader take_column(struct wire_reader *bytes)
{
    uint64_t planes = wire_get(bytes);
    const uint8_t *first = bytes->at;
    for (; planes && !bytes->failed; planes--)
        wire_get_bytes(bytes, wire_get(bytes));
    return wire_reader_of(first, (size_t)(bytes->at - first));
}

static bool split_part(struct chunk_file *file, const struct chunk *chunk, enum wire_table part,
                       struct wire_stored *stored)
{
    struct wire_reader bytes;
    *stored = (struct wire_stored){0};
    if (part >= (int)PARTS || !chunk_read_part(file, chunk, part, &bytes))
        return part >= (int)PARTS;
    stored->rows = wire_get(&bytes);
    wire_get_bytes(&bytes, stored->rows / ROWS_PER_BALLAST_BYTE);
    if (stored->rows && part != WIRE_SAMPLES)
        stored->columns[WIRE_TAG_OWNERS] = take_column(&bytes);
    uint64_t left = stored->rows ? wire_get(&bytes) : 0;
    for (const struct run *run = runs[part]; run->count; run++)
        for (int i = 0; i < run->count && left; i++, left--)
            stored->columns[run->tag + i] = take_column(&bytes);
    return !bytes.failed && !left;
}

/* Gives each sample one reading for each of its states, and thread 0 the resident memory. */
static bool read_readings(struct chunk_file *file, const struct chunk *chunk,
                          struct wire_batch *batch)
{
    static const struct wire_column column = {0,  sizeof(int64_t), WIRE_PLAIN, -1,
                                              -1, WIRE_MAX_VALUE};
    size_t count = arrlenu(batch->samples);
    struct wire_rows resident = {array_zeroed(count, sizeof(int64_t)), count, sizeof(int64_t)};
    struct wire_stored stored;
    struct wire_source source = {&stored.columns[WIRE_TAG_VALUE + WIRE_RESIDENT], &column};
    bool read = split_part(file, chunk, WIRE_SAMPLES, &stored) &&
                wire_columns_decode(&source, 1, resident, &file->packer) &&
                split_part(file, chunk, WIRE_STATES, &stored) &&
                wire_table_decode(&stored, batch, WIRE_READINGS, WIRE_ALL_COLUMNS, &file->packer);

    struct wire_reading *of_states = batch->readings;
    batch->readings = NULL;
    for (size_t i = 0; read && i < count; i++) {
        struct wire_sample *sample = &batch->samples[i];
        uint32_t first = sample->readings.first;
        sample->readings.first = (uint32_t)arrlenu(batch->readings);
        for (uint32_t j = first; j < first + sample->readings.count; j++) {
            arrput(batch->readings, of_states[j]);
            arrlast(batch->readings).key = WIRE_EMPTY_KEY;
            arrlast(batch->readings).key.thread = of_states[j].key.thread;
        }
        wire_batch_gauges(batch, sample, 0)[WIRE_RESIDENT] = *(int64_t *)wire_row(resident, i);
    }
    arrfree(of_states);
    free(resident.first);
    return read;
}

static bool read_table(struct chunk_file *file, const struct chunk *chunk, struct wire_batch *batch,
                       enum wire_table table, unsigned columns)
{
    struct wire_stored stored;
    if (table == WIRE_READINGS)
        return read_readings(file, chunk, batch);
    return split_part(file, chunk, table, &stored) &&
           wire_table_decode(&stored, batch, table, columns, &file->packer);
}

const struct chunk_format version1_format = {parse_header, holds, read_table};
