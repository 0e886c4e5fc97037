/* How a job ended that did not finalize, and where its ranks were. */
#include "diagnose/places.h"
#include "diagnose/survey.h"

#include "base/array.h"
#include "base/human.h"

#include <math.h>
#include <signal.h>
#include <string.h>

/* Ranks whose ends are this close ended together: a lost rank is last seen at a sample's end. */
#define TOGETHER (20 * MILLISECOND)

struct story {
    uint32_t *causes;
    struct phrase what;
    const char *remedy;
};

static struct phrase signal_name(int number)
{
    const char *name = sigabbrev_np(number);
    return name ? phrase("SIG%s", name) : phrase("signal %d", number);
}

/* The processes that ended in one way, the first of them before any other such. */
static uint32_t *ended_by(const struct catalog *catalog, enum wire_ending ending)
{
    int64_t first = INT64_MAX;
    for (ptrdiff_t id = 0; id < arrlen(catalog->processes); id++)
        if (catalog->processes[id].record.ending == ending)
            first = MIN(first, catalog->processes[id].record.end);
    uint32_t *processes = NULL;
    for (uint32_t id = 0; id < arrlenu(catalog->processes); id++) {
        const struct wire_process *process = &catalog->processes[id].record;
        if (process->ending == ending && process->end - first <= TOGETHER)
            arrput(processes, id);
    }
    return processes;
}

/*
 * Launchers exit with 128 more than the signal that killed a rank, or with the class of a fatal MPI
 * error. MPICH's may also give the bare signal.
 */
static struct phrase likely_cause(const struct catalog *catalog, uint32_t process)
{
    int status = catalog->job.status;
    if (status > 128 && sigabbrev_np(status - 128))
        return phrase(", most likely by %s", signal_name(status - 128).text);
    if (status <= 1 || status >= 128)
        return (struct phrase){""};
    bool signal = status == SIGSEGV || status == SIGBUS || status == SIGFPE || status == SIGILL ||
                  status == SIGABRT || status == SIGKILL || status == SIGTERM;
    if (signal && !strstr(catalog->processes[process].record.library, "Open MPI"))
        return phrase(", most likely by %s or by an MPI error of class %d",
                      signal_name(status).text, status);
    return phrase(", perhaps by an MPI error of class %d", status);
}

static struct story story_of_death(const struct survey *survey, uint32_t *first, size_t unfinished)
{
    const struct catalog *catalog = survey->catalog;
    struct phrase cause = likely_cause(catalog, first[0]);
    const char *remedy =
        catalog->job.status % 128 == SIGKILL
            ? "SIGKILL often comes from a limit on memory or time: see the system's "
              "and the scheduler's logs."
            : "The launcher's output names the process that failed. Run again with "
              "core dumps or under a debugger.";
    if (arrlenu(first) < unfinished || unfinished == 1)
        return (struct story){first,
                              phrase("%s died%s%s", phrase_ranks(catalog, first).text,
                                     unfinished > 1 ? " first" : "", cause.text),
                              remedy};
    arrfree(first);
    return (struct story){NULL, phrase("the ranks died together%s", cause.text), remedy};
}

static struct story story_of(const struct survey *survey, size_t unfinished)
{
    const struct catalog *catalog = survey->catalog;
    uint32_t *first = ended_by(catalog, WIRE_ENDING_ABORTED);
    if (first)
        return (struct story){first,
                              phrase("%s called MPI_Abort with code %d",
                                     phrase_ranks(catalog, first).text,
                                     catalog->processes[first[0]].record.code),
                              "See the job's output for the reason."};
    if (catalog->job.flags & WIRE_JOB_STOPPED)
        return (struct story){NULL, phrase("the job was stopped through mpitop"),
                              "The figures cover the run up to there."};
    if (catalog->job.signal)
        return (struct story){
            NULL, phrase("the job was ended by %s", signal_name(catalog->job.signal).text),
            "If a scheduler sent that, ask for more time or memory."};
    first = ended_by(catalog, WIRE_ENDING_EXITED);
    if (first) {
        int32_t code = catalog->processes[first[0]].record.code;
        return (struct story){first,
                              phrase("%s exited%s without calling MPI_Finalize",
                                     phrase_ranks(catalog, first).text,
                                     code < 0 ? "" : phrase(" with status %d", code).text),
                              "Call MPI_Finalize on every way out, or MPI_Abort after an error."};
    }
    first = ended_by(catalog, WIRE_ENDING_VANISHED);
    if (first)
        return story_of_death(survey, first, unfinished);
    return (struct story){
        NULL, phrase("the recording stops while the job is running"),
        "Either mpitop was killed, alone or with the job, or the file is cut short."};
}

/* Launchers name a process that died by its pid. */
static void report_pids(const struct catalog *catalog, struct finding *finding)
{
    enum { MOST_PIDS = 8 };
    struct phrase list = {""};
    for (uint32_t id = 0;
         id < arrlenu(catalog->processes) && arrlen(catalog->processes) <= MOST_PIDS; id++)
        list = phrase("%s%s%s had pid %d", list.text, id ? ", " : "", phrase_rank(catalog, id).text,
                      catalog->processes[id].record.pid);
    if (*list.text)
        phrase_evidence(finding, "%s", list.text);
}

void find_ending(struct survey *survey)
{
    const struct catalog *catalog = survey->catalog;
    if (!survey->at_end || (!catalog->job.ended && recording_live(survey->recording)))
        return;
    size_t unfinished = 0;
    for (ptrdiff_t id = 0; id < arrlen(catalog->processes); id++)
        unfinished += catalog->processes[id].record.ending != WIRE_ENDING_FINALIZED;
    if (!unfinished)
        return;

    bool hung = arrlen(survey->findings) && survey->findings->kind <= FINDING_STALL;
    struct story story = story_of(survey, unfinished);
    struct finding *finding = survey_add(survey, FINDING_ABNORMAL_END, story.causes, NAN);
    finding->target.to = recording_end(survey->recording);
    int64_t end =
        story.causes ? catalog->processes[story.causes[0]].record.end : finding->target.to;
    finding->text = phrase_sentence("%s, after %s.", story.what.text,
                                    human_time((double)(end - catalog->origin)).text);
    finding->remedy = array_text(
        hung && !story.causes ? "It was stuck by then: deal with that first." : story.remedy);
    if (catalog->job.ended)
        phrase_evidence(finding, "The job's exit status was %d", catalog->job.status);
    places_report(catalog, &survey->moment, finding);
    if (!story.causes && !hung && !catalog->job.signal)
        report_pids(catalog, finding);
    arrfree(story.causes);
}
