/*
 * Recordings of other releases that have today's format version. They are simulated: a recording is
 * copied chunk by chunk, as docs/recording-format.md describes it, with things added or taken away.
 *
 * links: query simulate
 */
#include "unit.h"

#include "base/array.h"
#include "base/host.h"
#include "query/query.h"
#include "simulate/random_job.h"
#include "store/chunk.h"

#include <stdio.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

enum release { EARLIER, LATER };
enum { SUM = sizeof(uint32_t) };

struct copy {
    enum release release;
    uint8_t *bytes;
    struct {
        int64_t key, value;
    } * moved; /* the offsets of chunks, from the original's */
    int64_t newest[CHUNK_KINDS];
};

/* A chunk's header and parts, with its links as offsets. */
struct piece {
    uint64_t kind, level, begin, length;
    int64_t links[CHUNK_KINDS], child;
    uint8_t **parts;
};

static void put_summed(uint8_t **bytes, const uint8_t *data, int64_t offset)
{
    uint32_t sum = (uint32_t)XXH3_64bits_withSeed(data, arrlenu(data), (uint64_t)offset);
    wire_put_bytes(bytes, data, arrlenu(data));
    wire_put_bytes(bytes, &sum, sizeof sum);
}

static void put_piece(struct copy *copy, struct piece *piece)
{
    int64_t offset = arrlen(copy->bytes);
    bool later = copy->release == LATER;
    uint8_t *header = NULL;
    wire_put_bytes(&header, "\xf7mtc", 5);
    wire_put(&header, piece->kind);
    wire_put(&header, piece->level);
    wire_put(&header, CHUNK_KINDS + later);
    for (int kind = 0; kind < CHUNK_KINDS; kind++)
        wire_put(&header, piece->links[kind] ? (uint64_t)(offset - piece->links[kind]) : 0);
    if (later)
        wire_put(&header, (uint64_t)offset - CHUNK_FIRST_OFFSET);
    wire_put(&header, piece->child ? (uint64_t)(offset - piece->child) : 0);
    wire_put(&header, piece->begin);
    wire_put(&header, piece->length);
    wire_put(&header, arrlenu(piece->parts));
    for (size_t i = 0; i < arrlenu(piece->parts); i++)
        wire_put(&header, piece->parts[i] ? arrlenu(piece->parts[i]) + SUM : 0);
    if (later)
        wire_put(&header, UINT64_MAX);
    header[4] = (uint8_t)(arrlenu(header) - 5);
    put_summed(&copy->bytes, header, offset);
    for (size_t i = 0; i < arrlenu(piece->parts); i++) {
        if (piece->parts[i])
            put_summed(&copy->bytes, piece->parts[i], offset);
        arrfree(piece->parts[i]);
    }
    if (piece->kind < CHUNK_KINDS)
        copy->newest[piece->kind] = offset;
    arrfree(piece->parts);
    arrfree(header);
}

static int64_t get_link(struct copy *copy, struct wire_reader *fields, int64_t offset)
{
    int64_t distance = (int64_t)wire_get(fields);
    return distance ? hmget(copy->moved, offset - distance) : 0;
}

static struct piece get_piece(struct copy *copy, struct wire_reader *file, int64_t offset)
{
    wire_get_bytes(file, 4);
    struct wire_reader fields = wire_get_bytes(file, *wire_get_bytes(file, 1).at);
    wire_get_bytes(file, SUM);
    struct piece piece = {.kind = wire_get(&fields)};
    piece.level = wire_get(&fields);
    assert_int_equal(wire_get(&fields), CHUNK_KINDS);
    for (int kind = 0; kind < CHUNK_KINDS; kind++)
        piece.links[kind] = get_link(copy, &fields, offset);
    piece.child = get_link(copy, &fields, offset);
    piece.begin = wire_get(&fields);
    piece.length = wire_get(&fields);
    for (uint64_t left = wire_get(&fields); left; left--) {
        struct wire_reader part = wire_get_bytes(file, wire_get(&fields));
        arrput(piece.parts, NULL);
        wire_put_bytes(&arrlast(piece.parts), part.at, MAX(wire_left(&part), SUM) - SUM);
    }
    assert_false(file->failed || fields.failed || wire_left(&fields));
    return piece;
}

/* One new column in each list of tags, and one past them all. */
static void add_columns(uint8_t **table)
{
    static const int tags[] = {WIRE_TAG_KEY - 1, WIRE_TAG_VALUE - 1, WIRE_TAGS - 1, 5000};
    if (arrlen(*table) <= 1)
        return;
    arrsetlen(*table, arrlenu(*table) - 1);
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        wire_put_tagged(table, (uint64_t)tags[i], "\0\xff no planes", 12);
    wire_put(table, 0);
}

static void add_record(uint8_t **packed)
{
    uint8_t *records = NULL;
    size_t size = ZSTD_getFrameContentSize(*packed, arrlenu(*packed));
    wire_put_tagged(&records, WIRE_RECORD_KINDS + 3, "\xff\xff", 2);
    assert_int_equal(ZSTD_decompress(arraddnptr(records, size), size, *packed, arrlenu(*packed)),
                     size);
    arrsetlen(*packed, ZSTD_compressBound(arrlenu(records)));
    size = ZSTD_compress(*packed, arrlenu(*packed), records, arrlenu(records), 1);
    arrsetlen(*packed, size);
    arrfree(records);
}

static void put_with_more(struct copy *copy, struct piece *piece)
{
    for (size_t i = 0; piece->kind == CHUNK_SAMPLES && i < arrlenu(piece->parts); i++)
        add_columns(&piece->parts[i]);
    for (size_t i = 0; piece->kind == CHUNK_RECORDS && i < arrlenu(piece->parts); i++)
        add_record(&piece->parts[i]);
    for (int i = 0; i < 3; i++) {
        arrput(piece->parts, NULL);
        wire_put_text(&arrlast(piece->parts), "a new part");
    }
    put_piece(copy, piece);

    struct piece unknown = {.kind = 40, .level = 1000};
    memcpy(unknown.links, copy->newest, sizeof unknown.links);
    arrput(unknown.parts, NULL);
    wire_put_text(&unknown.parts[0], "a new kind of chunk");
    put_piece(copy, &unknown);
}

/* Replaces the recording with that of a later release, or of one that had no gauges. */
static void rewrite(const char *path, enum release release)
{
    enum { MOST_BYTES = 1 << 22 };
    char *original = array_resize(NULL, MOST_BYTES);
    struct wire_reader file = wire_reader_of(original, host_read(path, original, MOST_BYTES));
    struct copy copy = {.release = release};
    wire_put_bytes(&copy.bytes, wire_get_bytes(&file, CHUNK_FIRST_OFFSET).at, CHUNK_FIRST_OFFSET);
    while (wire_left(&file)) {
        int64_t offset = (const char *)file.at - original;
        struct piece piece = get_piece(&copy, &file, offset);
        hmput(copy.moved, offset, arrlen(copy.bytes));
        while (release == EARLIER && arrlen(piece.parts) > WIRE_READINGS) {
            uint8_t *dropped = arrpop(piece.parts);
            arrfree(dropped);
        }
        (release == LATER ? put_with_more : put_piece)(&copy, &piece);
    }
    FILE *out = fopen(path, "w");
    require(out && fwrite(copy.bytes, arrlenu(copy.bytes), 1, out) && !fclose(out), "cannot write");
    hmfree(copy.moved);
    arrfree(copy.bytes);
    free(original);
}

struct digest {
    uint8_t *bytes;
    unsigned tables;
};

static bool encode(void *context, const struct wire_batch *batch)
{
    struct digest *digest = context;
    for (int table = 0; table < WIRE_TABLES; table++)
        if (digest->tables & WIRE_BIT(table))
            wire_table_encode(&digest->bytes, batch, table, NULL);
    return true;
}

static bool always(void *context, int64_t begin, int64_t end)
{
    (void)context, (void)begin, (void)end;
    return true;
}

/* The catalog, the output, every frame and the largest summaries, with the set `tables`. */
static uint8_t *contents(const char *path, unsigned tables, size_t *gauges)
{
    struct error error;
    struct recording *recording = recording_open(path, &error);
    require(recording, "%s", error.text);
    struct digest digest = {.tables = tables};
    catalog_encode(&digest.bytes, recording_catalog(recording));
    struct recording_output output;
    for (size_t i = 0; recording_output(recording, i, &output); i++)
        wire_put_bytes(&digest.bytes, output.bytes, output.size);
    struct recording_walk walk = {
        .to = INT64_MAX, WIRE_ALL_TABLES, .visit = encode, .context = &digest};
    recording_walk(recording, &walk);
    walk.tables = wire_tables_kept(WIRE_IN_FULL_SUMMARIES);
    walk.totals_suffice = always;
    recording_walk(recording, &walk);

    struct table table;
    struct query query = {.spec = {SPEC_AXIS(DIMENSION_PROCESS), .statistic = STATISTIC_RESIDENT}};
    require(query_run(recording, &query, &table, &error), "%s", error.text);
    *gauges = table.rows.count;
    table_free(&table);
    assert_null(recording_damage(recording));
    recording_close(recording);
    return digest.bytes;
}

static void check_release(enum release release, unsigned tables)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct random_job job;
        size_t gauges_before, gauges_after;
        random_job_make(&job, seed, 9 + 5 * (int)seed);
        uint8_t *before = contents(job.path, tables, &gauges_before);
        rewrite(job.path, release);
        uint8_t *after = contents(job.path, tables, &gauges_after);
        assert_int_equal(arrlenu(after), arrlenu(before));
        assert_memory_equal(after, before, arrlenu(before));
        assert_true(gauges_before > 0);
        assert_int_equal(gauges_after, release == LATER ? gauges_before : 0);
        arrfree(before);
        arrfree(after);
        random_job_remove(&job);
    }
}

TEST(new_chunks_parts_fields_columns_and_records_are_passed_over)
{
    check_release(LATER, WIRE_ALL_TABLES);
}

TEST(a_table_that_the_writer_did_not_know_is_empty)
{
    check_release(EARLIER, WIRE_ALL_TABLES & ~WIRE_BIT(WIRE_READINGS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_chunks_parts_fields_columns_and_records_are_passed_over),
        cmocka_unit_test(a_table_that_the_writer_did_not_know_is_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
