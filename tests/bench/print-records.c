/*
 * Prints a recording's job, processes, sites and notes as JSON, for tests of what no report shows.
 * Times are nanoseconds since 1970.
 *
 * links: formats
 */
#include "store/recording.h"
#include "wire/array.h"

#include <jansson.h>

static json_t *calendar(const struct catalog *catalog, int64_t time)
{
    return time ? json_integer(catalog->job.started + time) : json_null();
}

static json_t *describe_process(const struct catalog *catalog, const struct wire_process *process)
{
    static const char *const endings[] = {"none", "finalized", "exited", "aborted", "vanished"};
    return json_pack("{si si si ss ss so so so so sI sI}", "step", process->step, "rank",
                     process->rank, "pid", process->pid, "host", process->host, "ending",
                     endings[process->ending], "init_entry", calendar(catalog, process->init_entry),
                     "init_return", calendar(catalog, process->init_return), "finalize_entry",
                     calendar(catalog, process->finalize_entry), "end",
                     calendar(catalog, process->end), "clock_error",
                     (json_int_t)process->clock_error, "lost", (json_int_t)process->lost);
}

int main(int argc, char **argv)
{
    struct error error = {"usage: print-records FILE"};
    struct recording *recording = argc == 2 ? recording_open(argv[1], &error) : NULL;
    if (!recording) {
        fprintf(stderr, "%s\n", error.text);
        return 1;
    }
    const struct catalog *catalog = recording_catalog(recording);
    json_t *processes = json_array(), *sites = json_array(), *notes = json_array();
    for (size_t i = 0; i < arrlenu(catalog->processes); i++)
        json_array_append_new(processes, describe_process(catalog, &catalog->processes[i].record));
    for (const struct wire_site *site = catalog->sites + MIN(arrlen(catalog->sites), WIRE_FIRST_ID);
         site < catalog->sites + arrlen(catalog->sites); site++)
        json_array_append_new(sites, json_pack("{ss ss si}", "function", site->function, "file",
                                               site->file, "line", site->line));
    for (const struct wire_note *note = catalog->notes;
         note < catalog->notes + arrlen(catalog->notes); note++)
        json_array_append_new(notes,
                              json_pack("{sb si sI ss}", "gap", note->kind == WIRE_NOTE_GAP,
                                        "process", note->process, "length",
                                        (json_int_t)(note->end - note->begin), "text", note->text));

    const struct wire_job *job = &catalog->job;
    json_t *all = json_pack("{si si sb ss sI so so so so}", "collector", job->pid, "signal",
                            job->signal, "closed", job->flags & WIRE_JOB_CLOSED, "scheduler_id",
                            job->scheduler_id, "interval", (json_int_t)job->interval, "end",
                            calendar(catalog, recording_end(recording)), "processes", processes,
                            "sites", sites, "notes", notes);
    int status = json_dumpf(all, stdout, 0) != 0;
    json_decref(all);
    recording_close(recording);
    return status;
}
