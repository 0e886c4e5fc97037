#include "launch/registry.h"

#include "base/array.h"
#include "base/host.h"
#include "base/path.h"
#include "base/staging.h"
#include "base/text.h"
#include "store/recording.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* An entry is the recording's path and the job's record. Its name sorts by the job's start. */
#define ENTRY_SUFFIX ".job"

enum { MAX_ENTRY = 3 * PATH_MAX + 8192, MAX_COMMAND = 4096 };

static bool read_entry(const char *path, struct registry_entry *entry)
{
    char *bytes = array_zeroed(MAX_ENTRY, 1);
    size_t size = host_read(path, bytes, MAX_ENTRY);
    entry->storage = array_resize(bytes, size + 1);
    struct wire_reader reader = wire_reader_of(entry->storage, size);
    entry->path = (char *)wire_get_text(&reader);
    struct wire_record record;
    if (wire_record_decode(&reader, &record) && record.kind == WIRE_JOB) {
        entry->job = record.job;
        return true;
    }
    free(entry->storage);
    return false;
}

static int is_entry(const struct dirent *file)
{
    const char *suffix = strrchr(file->d_name, '.');
    return suffix && strcmp(suffix, ENTRY_SUFFIX) == 0;
}

/* The paths of the entries, newest first, for text_free_all(). */
static char **list_files(void)
{
    char *folder = path_of_state("jobs"), **paths = NULL;
    struct dirent **files = NULL;
    for (int i = folder ? scandir(folder, &files, is_entry, versionsort) : 0; i-- > 0;) {
        arrput(paths, path_join(folder, files[i]->d_name, ""));
        free(files[i]);
    }
    free(folder);
    free(files);
    return paths;
}

static void list_entry(struct registry_entry **entries, const char *path)
{
    struct registry_entry entry;
    if (!read_entry(path, &entry))
        return;

    /* A path is used again after its recording was deleted, and then belongs to the newer job. */
    bool current = access(entry.path, F_OK) == 0;
    for (size_t i = 0; i < arrlenu(*entries) && current; i++)
        current = strcmp((*entries)[i].path, entry.path) != 0;
    if (current)
        arrput(*entries, entry);
    else
        free(entry.storage);
}

/* A collector that was killed leaves its entry open, so the recording tells whether it runs. */
static void describe(struct registry_entry *entry)
{
    const struct wire_job *job = &entry->job;
    bool closed = job->flags & WIRE_JOB_CLOSED;
    struct recording *recording = closed ? NULL : recording_open(entry->path, &(struct error){0});
    entry->running = recording && recording_live(recording);
    entry->started = (double)job->started;
    entry->elapsed = closed      ? (double)job->ended
                     : recording ? (double)recording_end(recording)
                                 : NAN;
    snprintf(entry->state, sizeof entry->state,
             entry->running ? "running"
             : !closed      ? "cut short"
             : job->signal  ? "stopped"
             : job->status  ? "exit %d"
                            : "ended",
             job->status);
    recording_close(recording);
}

struct registry_entry *registry_list(void)
{
    struct registry_entry *entries = NULL;
    char **paths = list_files();
    for (size_t i = 0; i < arrlenu(paths); i++)
        list_entry(&entries, paths[i]);
    text_free_all(paths);
    for (size_t i = 0, running = 0; i < arrlenu(entries); i++) {
        describe(&entries[i]);
        struct registry_entry entry = entries[i];
        if (entry.running) {
            memmove(entries + running + 1, entries + running, (i - running) * sizeof entry);
            entries[running++] = entry;
        }
    }
    return entries;
}

void registry_free(struct registry_entry *entries)
{
    for (size_t i = 0; i < arrlenu(entries); i++)
        free(entries[i].storage);
    arrfree(entries);
}

/* A job that seems to run may have lost its collector, so even those have a limit. */
static void prune(void)
{
    char **paths = list_files();
    for (int i = REGISTRY_LIMIT; i < arrlen(paths); i++) {
        struct registry_entry entry;
        bool running = false;
        if (i < 10 * REGISTRY_LIMIT && read_entry(paths[i], &entry)) {
            running = !(entry.job.flags & WIRE_JOB_CLOSED);
            free(entry.storage);
        }
        if (!running)
            unlink(paths[i]);
    }
    text_free_all(paths);
}

void registry_save(const char *path, const struct wire_job *job)
{
    char name[64], command[MAX_COMMAND];
    snprintf(name, sizeof name, "jobs/%" PRId64 "-%d" ENTRY_SUFFIX, job->started, job->pid);
    char *entry = path_of_state(name);
    if (!entry)
        return;

    struct wire_record record = {.kind = WIRE_JOB, .job = *job};
    snprintf(command, sizeof command, "%s", job->command);
    record.job.command = command;
    uint8_t *bytes = NULL;
    wire_put_text(&bytes, path);
    wire_record_encode(&bytes, &record);

    staging_save(entry, S_IRUSR | S_IWUSR, bytes, arrlenu(bytes), &(struct error){0});
    free(entry);
    arrfree(bytes);
    if (!(job->flags & WIRE_JOB_CLOSED))
        prune();
}
