#include "store/writer.h"

#include "base/array.h"
#include "store/merge.h"
#include "store/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

enum {
    /* Summaries on other levels hold only briefs, which saves two thirds of their size. */
    FULL_SUMMARY_EVERY = 2,
    /* Past this many cells a summary is not worth its memory, and readers use its children. */
    MAX_SUMMARY_CELLS = 1 << 21,
    MERGE_EARLY_CELLS = 1 << 19,
    /* The whole catalog is repeated after so many additions, to bound the work of opening. */
    MAX_RECORD_CHUNKS = 256,
    BYTES_A_SECOND_A_PROCESS = 220,
    FEWEST_BUDGETED_PROCESSES = 1024,
};

#define LONGEST_HOLD   (3200 * MILLISECOND)
#define LONGEST_CREDIT (30 * SECOND)

struct writer {
    struct chunk_file file;
    int failure; /* the first errno */
    int64_t newest[CHUNK_KINDS];
    struct chunk *roots;

    struct catalog catalog;
    uint8_t *records; /* not yet written */
    int record_chunks;
    int64_t repeat_catalog_at; /* not before the file has this size */

    int64_t last_frame; /* the end of its samples */
    int64_t paid_until; /* when the budget will have covered what is written */

    struct wire_batch child, children, merged;
};

static bool healthy(const struct writer *writer, struct error *error)
{
    return !writer->failure ||
           error_set(error, "cannot write the recording: %s", strerror(writer->failure));
}

struct writer *writer_open(int file, struct error *error)
{
    struct writer *writer = array_zeroed(1, sizeof *writer);
    chunk_file_open(&writer->file, file, &chunk_current_format);
    /* Readers fall back on the time of the last write where the file system has no locks. */
    fcntl(file, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK, .l_start = INT64_MAX, .l_len = 1});
    if (chunk_write_signature(&writer->file))
        return writer;
    writer->failure = errno;
    writer_close(writer, error);
    return NULL;
}

const struct catalog *writer_catalog(const struct writer *writer)
{
    return &writer->catalog;
}

bool writer_record(struct writer *writer, const struct wire_record *record)
{
    if (!catalog_add(&writer->catalog, record))
        return false;
    wire_record_encode(&writer->records, record);
    return true;
}

static struct chunk next_chunk(const struct writer *writer, enum chunk_kind kind, int level)
{
    struct chunk chunk = {.kind = kind, .level = level};
    memcpy(chunk.before, writer->newest, sizeof chunk.before);
    return chunk;
}

static void write_bytes(struct writer *writer, struct chunk chunk, const void *bytes, size_t size)
{
    if (!writer->failure && !chunk_write_bytes(&writer->file, &chunk, bytes, size))
        writer->failure = errno;
    writer->newest[chunk.kind] = chunk.offset;
}

static void write_catalog(struct writer *writer)
{
    uint8_t *bytes = NULL;
    catalog_encode(&bytes, &writer->catalog);
    if (arrlenu(bytes) <= CHUNK_MAX_BYTES)
        write_bytes(writer, next_chunk(writer, CHUNK_RECORDS, 1), bytes, arrlenu(bytes));
    writer->record_chunks = 0;
    writer->repeat_catalog_at = writer->file.size + 4 * arrlen(bytes);
    arrfree(bytes);
}

bool writer_flush(struct writer *writer, struct error *error)
{
    if (arrlenu(writer->records)) {
        catalog_derive(&writer->catalog);
        write_bytes(writer, next_chunk(writer, CHUNK_RECORDS, 0), writer->records,
                    arrlenu(writer->records));
        arrclear(writer->records);
        if (++writer->record_chunks >= MAX_RECORD_CHUNKS &&
            writer->file.size >= writer->repeat_catalog_at)
            write_catalog(writer);
    }
    return healthy(writer, error);
}

/* Writes `merged` as the newest root. */
static void write_root(struct writer *writer, struct chunk chunk, unsigned tables)
{
    const struct wire_batch *merged = &writer->merged;
    chunk.begin = WIRE_MAX_VALUE;
    for (size_t i = 0; i < arrlenu(merged->samples); i++) {
        chunk.begin = MIN(chunk.begin, MAX(merged->samples[i].begin, 0));
        chunk.end = MAX(chunk.end, MIN(merged->samples[i].end, WIRE_MAX_VALUE));
    }
    chunk.begin = MIN(chunk.begin, chunk.end); /* for a summary of damaged children */
    if (!writer->failure && !chunk_write_tables(&writer->file, &chunk, merged, tables))
        writer->failure = errno;
    writer->newest[CHUNK_SAMPLES] = chunk.offset;
    arrput(writer->roots, chunk);
}

static bool always(void *context, int64_t begin, int64_t end)
{
    (void)context, (void)begin, (void)end;
    return true;
}

static bool gather_child(void *context, const struct wire_batch *child)
{
    struct writer *writer = context;
    if (arrlenu(writer->children.cells) > MERGE_EARLY_CELLS) {
        merge_samples(&writer->merged, &writer->children);
        struct wire_batch spare = writer->children;
        writer->children = writer->merged;
        writer->merged = spare;
    }
    if (arrlenu(writer->children.cells) + arrlenu(child->cells) > MAX_SUMMARY_CELLS)
        return false;
    for (size_t i = 0; i < arrlenu(child->samples); i++)
        wire_batch_append(&writer->children, child, &child->samples[i], WIRE_ALL_TABLES);
    return true;
}

/* Reading the children back costs less than keeping a batch in memory for every level. */
static bool gather_children(struct writer *writer, const struct chunk *summary, unsigned tables)
{
    struct recording_walk request = {.to = INT64_MAX,
                                     .tables = tables,
                                     .totals_suffice = always,
                                     .visit = gather_child,
                                     .context = writer};
    struct tree_walk walk = {&writer->file, &writer->catalog, &request, &writer->child, NULL};
    wire_batch_clear(&writer->children);
    return tree_walk(&walk, summary->last_child, summary->before[CHUNK_SAMPLES], summary->level);
}

/* Joins the two newest roots if they have one level. */
static bool summarise(struct writer *writer)
{
    size_t count = arrlenu(writer->roots);
    if (writer->failure || count < 2 ||
        writer->roots[count - 1].level != writer->roots[count - 2].level)
        return false;
    struct chunk younger = arrpop(writer->roots), older = arrpop(writer->roots);
    struct chunk summary = next_chunk(writer, CHUNK_SAMPLES, older.level + 1);
    summary.before[CHUNK_SAMPLES] = older.before[CHUNK_SAMPLES];
    summary.last_child = younger.offset;

    unsigned tables = wire_tables_kept(WIRE_IN_FULL_SUMMARIES);
    if (summary.level % FULL_SUMMARY_EVERY || !gather_children(writer, &summary, tables))
        gather_children(writer, &summary, tables = wire_tables_kept(WIRE_IN_ALL_SUMMARIES));
    merge_samples(&writer->merged, &writer->children);
    write_root(writer, summary, tables);
    return true;
}

static void charge(struct writer *writer, int64_t bytes)
{
    size_t processes = MAX(arrlenu(writer->catalog.processes), FEWEST_BUDGETED_PROCESSES);
    double rate = (double)processes * BYTES_A_SECOND_A_PROCESS / SECOND;
    int64_t from = MAX(writer->paid_until, writer->last_frame - LONGEST_CREDIT);
    writer->paid_until =
        MIN(from + (int64_t)((double)bytes / rate), writer->last_frame + LONGEST_CREDIT);
}

bool writer_frame(struct writer *writer, const struct wire_batch *frame, struct error *error)
{
    if (!writer_flush(writer, error))
        return false;
    if (arrlenu(frame->samples) == 0)
        return true;
    merge_samples(&writer->merged, frame);
    for (int table = 0; table < WIRE_TABLES; table++)
        if (wire_batch_rows(&writer->merged, table).count > WIRE_MAX_ROWS)
            return error_set(error, "a frame has more than %d rows", WIRE_MAX_ROWS);

    int64_t size_before = writer->file.size;
    write_root(writer, next_chunk(writer, CHUNK_SAMPLES, 0), WIRE_ALL_TABLES);
    writer->last_frame = arrlast(writer->roots).end;
    while (summarise(writer))
        continue;
    charge(writer, writer->file.size - size_before);
    return healthy(writer, error);
}

bool writer_frame_due(const struct writer *writer, int64_t now)
{
    return writer->catalog.job.flags & WIRE_JOB_TRACE || now >= writer->paid_until ||
           now - writer->last_frame >= LONGEST_HOLD;
}

int64_t writer_interval(size_t processes)
{
    int64_t interval = 100 * MILLISECOND;
    for (size_t most = 128; processes > most && most < 1024; most *= 2)
        interval *= 2;
    return interval;
}

bool writer_output(struct writer *writer, int stream, int64_t time, const void *bytes, size_t size,
                   struct error *error)
{
    struct chunk chunk = next_chunk(writer, CHUNK_OUTPUT, stream);
    chunk.begin = chunk.end = MAX(time, 0);
    if (size)
        write_bytes(writer, chunk, bytes, size);
    return healthy(writer, error);
}

bool writer_close(struct writer *writer, struct error *error)
{
    struct wire_record closed = {.kind = WIRE_JOB, .job = writer->catalog.job};
    closed.job.flags |= WIRE_JOB_CLOSED;
    writer_record(writer, &closed);
    writer_flush(writer, error);
    /* A second copy of every record: one damaged chunk then costs no name. */
    write_catalog(writer);
    bool written = healthy(writer, error);

    chunk_file_close(&writer->file);
    catalog_free(&writer->catalog);
    arrfree(writer->roots);
    arrfree(writer->records);
    wire_batch_free(&writer->child);
    wire_batch_free(&writer->children);
    wire_batch_free(&writer->merged);
    free(writer);
    return written;
}
