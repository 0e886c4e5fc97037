#include "profile/run.h"

#include "base/array.h"
#include "base/text.h"
#include "query/dimension.h"

#include <string.h>
#include <time.h>

int64_t run_elapsed(const struct recording *recording)
{
    return recording_end(recording) - recording_catalog(recording)->origin;
}

int64_t run_clock_error(const struct catalog *catalog)
{
    int64_t most = 0;
    for (size_t i = 0; i < arrlenu(catalog->processes); i++)
        most = MAX(most, catalog->processes[i].record.clock_error);
    return most;
}

bool run_succeeded(const struct catalog *catalog)
{
    return catalog_complete(catalog) && catalog->job.status == 0;
}

const char *run_command(const struct catalog *catalog)
{
    return catalog->job.command ? catalog->job.command : "";
}

const char *run_program(const struct catalog *catalog)
{
    bool known = arrlen(catalog->nodes) && arrlen(catalog->nodes[0].processes);
    const char *path =
        known ? catalog_process(catalog, catalog->nodes[0].processes[0])->record.program : "";
    return *basename(path) ? basename(path) : "job";
}

struct short_text run_size(const struct catalog *catalog)
{
    int64_t ranks = catalog_ranks(catalog);
    int nodes = (int)arrlen(catalog->nodes), steps = (int)arrlen(catalog->steps);
    struct short_text size = human_format("%s rank%s on %d node%s", human_integer(ranks).text,
                                          text_plural(ranks), nodes, text_plural(nodes));
    return steps > 1 ? human_format("%s in %d steps", size.text, steps) : size;
}

struct short_text run_date(const struct catalog *catalog)
{
    struct short_text date = {""};
    time_t seconds = catalog->job.started / SECOND;
    struct tm local;
    if (seconds > 0 && localtime_r(&seconds, &local))
        strftime(date.text, sizeof date.text, "%Y-%m-%d %H:%M %Z", &local);
    return date;
}

char *run_process_name(const struct catalog *catalog, uint32_t process)
{
    char rank[DIMENSION_LABEL_SIZE];
    return text_format("rank %s on %s", dimension_label(catalog, DIMENSION_PROCESS, process, rank),
                       catalog_process(catalog, process)->record.host);
}

char *run_thread_name(const struct catalog *catalog, uint32_t process, uint32_t thread)
{
    const char *name = catalog_thread(catalog, process, thread)->record.name;
    return *name ? text_format("thread %u (%s)", thread, name) : text_format("thread %u", thread);
}

struct short_text run_outcome(const struct recording *recording)
{
    const struct catalog *catalog = recording_catalog(recording);
    const struct wire_job *job = &catalog->job;
    struct short_text elapsed = human_time((double)run_elapsed(recording));
    if (!job->ended)
        return human_format(recording_live(recording) ? "still running after %s"
                                                      : "recorded for %s; its end is unknown",
                            elapsed.text);
    if (job->signal)
        return human_format("ended by signal %d after %s", job->signal, elapsed.text);
    if (job->status)
        return human_format("failed with status %d after %s", job->status, elapsed.text);
    return human_format(catalog_complete(catalog)
                            ? "finished in %s"
                            : "ended after %s; not every rank was seen to finalize",
                        elapsed.text);
}

/* Notes repeat for each rank that they befall, so each text is given once, with its number. */
static void add_notes(const struct catalog *catalog, char ***caveats)
{
    struct {
        const char *key;
        int value;
    } *counts = NULL;
    int gaps = 0;
    int64_t longest_gap = 0;
    for (const struct wire_note *note = catalog->notes;
         note && note < catalog->notes + arrlen(catalog->notes); note++) {
        if (note->kind == WIRE_NOTE_GAP && note->end > note->begin) {
            gaps++;
            longest_gap = MAX(longest_gap, note->end - note->begin);
        } else if (note->text && *note->text) {
            int count = shget(counts, note->text);
            shput(counts, note->text, count + 1);
        }
    }
    for (ptrdiff_t i = 0; i < shlen(counts); i++)
        arrput(*caveats, counts[i].value > 1
                             ? text_format("%s (%d times)", counts[i].key, counts[i].value)
                             : text_format("%s", counts[i].key));
    if (gaps)
        arrput(*caveats, text_format("Ranks fell silent %d time%s, for up to %s.", gaps,
                                     text_plural(gaps), human_time((double)longest_gap).text));
    shfree(counts);
}

static bool summaries_suffice(void *context, int64_t begin, int64_t end)
{
    (void)context, (void)begin, (void)end;
    return true;
}

static bool find_untraced(void *context, const struct wire_batch *batch)
{
    bool *found = context;
    for (size_t i = 0; i < arrlenu(batch->samples); i++)
        *found |= !(batch->samples[i].flags & WIRE_SAMPLE_TRACED);
    return !*found;
}

static bool trace_has_holes(struct recording *recording)
{
    bool found = false;
    if (recording_catalog(recording)->job.flags & WIRE_JOB_TRACE)
        recording_walk(recording, &(struct recording_walk){.to = INT64_MAX,
                                                           .totals_suffice = summaries_suffice,
                                                           .visit = find_untraced,
                                                           .context = &found});
    return found;
}

char **run_caveats(struct recording *recording)
{
    const struct catalog *catalog = recording_catalog(recording);
    char **caveats = NULL;
    if (catalog->job.flags & WIRE_JOB_SIMULATED)
        arrput(caveats, text_format("This is simulated data, not a measured run."));
    if (strverscmp(catalog->job.version, MPITOP_VERSION) > 0)
        arrput(caveats, text_format("mpitop %s recorded this; what is new since " MPITOP_VERSION
                                    " is left out.",
                                    catalog->job.version));
    const char *damage = recording_damage(recording);
    if (damage)
        arrput(caveats, text_format("%s", damage));
    if (recording_live(recording))
        arrput(caveats, text_format("The job is still being recorded; this is the run so far."));
    if (!arrlen(catalog->processes))
        arrput(caveats, text_format("No MPI rank reported, so there is nothing to measure."));
    add_notes(catalog, &caveats);
    if (trace_has_holes(recording))
        arrput(caveats, text_format("The trace could not keep up everywhere: marked intervals have "
                                    "exact totals, but not every call."));
    if (run_clock_error(catalog) > MILLISECOND)
        arrput(caveats, text_format("Times on different hosts may be off by up to %s.",
                                    human_time((double)run_clock_error(catalog)).text));
    int64_t lost = catalog_lost_samples(catalog);
    if (lost)
        arrput(caveats, text_format("%s sample%s merged into later ones: totals hold, but the "
                                    "detail in time is coarser there.",
                                    human_integer(lost).text, lost == 1 ? " was" : "s were"));
    return caveats;
}
