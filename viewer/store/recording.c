#include "store/recording.h"

#include "base/array.h"
#include "store/tree.h"
#include "store/version1.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define STATE_TABLES (WIRE_BIT(WIRE_STATES) | WIRE_BIT(WIRE_PENDING) | WIRE_BIT(WIRE_READINGS))

enum { SECONDS_SILENT_YET_LIVE = 10 };

struct recording {
    char *path;
    struct chunk_file file;
    struct chunk last; /* the newest whole chunk */
    int64_t end;

    struct catalog catalog;
    int64_t records_read; /* the newest chunk that the catalog has seen */
    int64_t *outputs;     /* the offsets of the chunks of output, as far as they were asked for */

    const struct recording_cancel *cancel;
    struct wire_batch batch;
    char damage[256];
};

/* The newest chunk of a kind; for samples, the newest root. */
static int64_t newest(const struct recording *recording, enum chunk_kind kind)
{
    const struct chunk *last = &recording->last;
    return last->kind == kind ? last->offset : last->before[kind];
}

static void add_records(struct recording *recording, const struct chunk *chunk)
{
    struct wire_reader bytes;
    if (!chunk_read_bytes(&recording->file, chunk, &bytes))
        return;
    for (struct wire_record record; wire_left(&bytes);) {
        bool known = wire_record_decode(&bytes, &record);
        if (known ? !catalog_add(&recording->catalog, &record)
                  : bytes.failed || record.kind != WIRE_RECORD_KINDS)
            chunk_mark_damaged(&recording->file, chunk->offset);
    }
}

/* Takes in the new records, starting from the last intact copy of the whole catalog. */
static void read_records(struct recording *recording)
{
    struct chunk *unread = NULL, chunk;
    struct wire_reader bytes;
    for (int64_t link = newest(recording, CHUNK_RECORDS);
         chunk_follow(&recording->file, link, recording->records_read, CHUNK_RECORDS, &chunk);
         link = chunk.before[CHUNK_RECORDS]) {
        arrput(unread, chunk);
        if (chunk.level == 1 && chunk_read_bytes(&recording->file, &chunk, &bytes))
            break;
    }
    for (size_t i = arrlenu(unread); i-- > 0;)
        add_records(recording, &unread[i]);
    if (unread)
        catalog_derive(&recording->catalog);
    recording->records_read = newest(recording, CHUNK_RECORDS);
    arrfree(unread);
}

/* The roots together span all samples. */
static void measure_extent(struct recording *recording)
{
    struct catalog *catalog = &recording->catalog;
    struct chunk root;
    for (int64_t link = newest(recording, CHUNK_SAMPLES);
         chunk_follow(&recording->file, link, 0, CHUNK_SAMPLES, &root);
         link = root.before[CHUNK_SAMPLES]) {
        catalog->origin = MIN(catalog->origin, root.begin);
        recording->end = MAX(recording->end, root.end);
    }
}

bool recording_follow(struct recording *recording)
{
    struct stat status;
    if (fstat(recording->file.descriptor, &status) != 0 || status.st_size <= recording->file.size)
        return false;
    recording->file.size = status.st_size;
    struct chunk last;
    if (!chunk_last(&recording->file, recording->last.offset, &last))
        return false;
    recording->last = last;
    read_records(recording);
    measure_extent(recording);
    return true;
}

/* Not blocking, in case the path is a pipe. */
static int open_to_read(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

bool recording_recognise(const char *path)
{
    int descriptor = open_to_read(path);
    if (descriptor < 0)
        return false;
    bool recognised = chunk_file_version(descriptor) != 0;
    close(descriptor);
    return recognised;
}

static const struct chunk_format *find_format(int descriptor, const char *path, struct error *error)
{
    static const struct chunk_format *const formats[CHUNK_FORMAT_VERSION] = {&version1_format,
                                                                             &chunk_current_format};
    uint32_t version = chunk_file_version(descriptor);
    if (version && version <= CHUNK_FORMAT_VERSION)
        return formats[version - 1];

    struct stat status = {0};
    fstat(descriptor, &status);
    const char *what = S_ISDIR(status.st_mode) ? "is a folder, not a recording"
                       : !S_ISREG(status.st_mode)
                           ? "is a pipe or device; a recording must be a file"
                       : status.st_size == 0 ? "is empty"
                                             : "is not an mpitop recording";
    if (version)
        error_write(error,
                    "%s has format version %u and this mpitop reads up to version %d; "
                    "open it with a newer mpitop",
                    path, version, CHUNK_FORMAT_VERSION);
    else
        error_write(error, "%s %s; `mpitop record -- LAUNCH...` makes one", path, what);
    return NULL;
}

struct recording *recording_open(const char *path, struct error *error)
{
    int descriptor = open_to_read(path);
    if (descriptor < 0) {
        error_write(error, "cannot open %s: %s", path, strerror(errno));
        return NULL;
    }
    const struct chunk_format *format = find_format(descriptor, path, error);
    if (!format) {
        close(descriptor);
        return NULL;
    }
    struct recording *recording = array_zeroed(1, sizeof *recording);
    recording->path = array_text(path);
    chunk_file_open(&recording->file, descriptor, format);
    catalog_derive(&recording->catalog);
    recording_follow(recording);
    return recording;
}

void recording_close(struct recording *recording)
{
    if (!recording)
        return;
    chunk_file_close(&recording->file);
    catalog_free(&recording->catalog);
    arrfree(recording->outputs);
    wire_batch_free(&recording->batch);
    free(recording->path);
    free(recording);
}

bool recording_live(const struct recording *recording)
{
    const struct wire_job *job = &recording->catalog.job;
    if (job->flags & WIRE_JOB_CLOSED)
        return false;
    struct flock lock = {.l_type = F_RDLCK, .l_start = INT64_MAX, .l_len = 1};
    bool has_locks = fcntl(recording->file.descriptor, F_OFD_GETLK, &lock) == 0;
    if (has_locks && lock.l_type != F_UNLCK)
        return true;

    /* A shared file system may keep its locks to one host. */
    char host[HOST_NAME_MAX + 1] = "";
    struct stat status;
    gethostname(host, sizeof host - 1);
    bool elsewhere = *job->host && strcmp(job->host, host) != 0;
    if (fstat(recording->file.descriptor, &status) != 0)
        return false;
    /* What is still unread may close it; until then it has not been cut short. */
    return status.st_size > recording->file.size ||
           ((!has_locks || elsewhere) && time(NULL) - status.st_mtime < SECONDS_SILENT_YET_LIVE);
}

const char *recording_path(const struct recording *recording)
{
    return recording->path;
}

const struct catalog *recording_catalog(const struct recording *recording)
{
    return &recording->catalog;
}

int64_t recording_end(const struct recording *recording)
{
    return MAX(recording->end, recording->catalog.origin);
}

const char *recording_damage(struct recording *recording)
{
    bool closed = recording->catalog.job.flags & WIRE_JOB_CLOSED;
    bool cut = !closed && !recording_live(recording);
    size_t damaged = hmlenu(recording->file.damaged);
    char *text = recording->damage;
    int length = 0;
    if (cut)
        length = sprintf(text, "The recording is cut short: it holds the first %.1f s of the run.",
                         (double)(recording_end(recording) - recording->catalog.origin) / 1e9);
    if (damaged)
        sprintf(text + length,
                "%sThe recording has %zu damaged chunk%s, from byte %lld; "
                "what only %s held is missing.",
                cut ? " " : "", damaged, damaged == 1 ? "" : "s",
                (long long)recording->file.damaged[0].key, damaged == 1 ? "it" : "they");
    return cut || damaged ? text : NULL;
}

void recording_walk(struct recording *recording, const struct recording_walk *walk)
{
    /* The batch is taken out, so that a visitor may start another walk. */
    struct wire_batch batch = recording->batch;
    recording->batch = (struct wire_batch){0};
    tree_walk(
        &(struct tree_walk){&recording->file, &recording->catalog, walk, &batch, recording->cancel},
        newest(recording, CHUNK_SAMPLES), 0, INT_MAX);
    wire_batch_free(&recording->batch);
    recording->batch = batch;
}

void recording_cancel_when(struct recording *recording, const struct recording_cancel *cancel)
{
    recording->cancel = cancel;
}

/* The state of a walk back from a time, until every process has been seen. */
struct search {
    int64_t time;
    size_t missing;
    uint32_t *places; /* for each process, its sample in `found` plus one */
    struct wire_batch found;
};

static bool wholly_before(void *context, int64_t begin, int64_t end)
{
    (void)begin;
    return end <= ((const struct search *)context)->time;
}

static bool take_unseen(void *context, const struct wire_batch *batch)
{
    struct search *search = context;
    for (size_t i = 0; i < arrlenu(batch->samples); i++) {
        const struct wire_sample *sample = &batch->samples[i];
        if (sample->end > search->time || search->places[sample->process])
            continue;
        wire_batch_append(&search->found, batch, sample, STATE_TABLES);
        search->places[sample->process] = (uint32_t)arrlenu(search->found.samples);
        search->missing--;
    }
    return search->missing > 0;
}

void recording_moment(struct recording *recording, int64_t time, struct wire_batch *moment)
{
    size_t processes = arrlenu(recording_catalog(recording)->processes);
    struct search search = {.time = time,

                            .missing = processes,
                            .places = array_zeroed(processes, sizeof *search.places)};
    recording_walk(recording, &(struct recording_walk){.to = time,
                                                       .tables = STATE_TABLES,
                                                       .newest_first = true,
                                                       .totals_suffice = wholly_before,
                                                       .visit = take_unseen,
                                                       .context = &search});
    wire_batch_clear(moment);
    for (size_t process = 0; process < processes; process++)
        if (search.places[process])
            wire_batch_append(moment, &search.found,
                              &search.found.samples[search.places[process] - 1], STATE_TABLES);
    wire_batch_free(&search.found);
    free(search.places);
}

size_t recording_output_count(struct recording *recording)
{
    size_t known = arrlenu(recording->outputs);
    int64_t floor = known ? recording->outputs[known - 1] : 0;
    int64_t *found = NULL;
    struct chunk chunk;
    for (int64_t link = newest(recording, CHUNK_OUTPUT);
         chunk_follow(&recording->file, link, floor, CHUNK_OUTPUT, &chunk);
         link = chunk.before[CHUNK_OUTPUT])
        arrput(found, chunk.offset);
    for (size_t i = arrlenu(found); i-- > 0;)
        arrput(recording->outputs, found[i]);
    arrfree(found);
    return arrlenu(recording->outputs);
}

bool recording_output(struct recording *recording, size_t index, struct recording_output *output)
{
    struct chunk chunk;
    struct wire_reader bytes;
    if (index >= arrlenu(recording->outputs) && index >= recording_output_count(recording))
        return false;
    int64_t offset = recording->outputs[index];
    if (!chunk_follow(&recording->file, offset, offset - 1, CHUNK_OUTPUT, &chunk) ||
        !chunk_read_bytes(&recording->file, &chunk, &bytes))
        return false;
    *output = (struct recording_output){chunk.level, chunk.begin, bytes.at, wire_left(&bytes)};
    return true;
}
