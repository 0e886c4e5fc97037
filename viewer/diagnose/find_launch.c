/* A job that did not start as it was meant to: as separate worlds, or with ranks unheard of. */
#include "diagnose/survey.h"

#include "base/array.h"
#include "base/human.h"
#include "base/text.h"
#include "launch/launchers.h"

#include <math.h>
#include <string.h>

/* The time that the ranks of a running job get to report, after the last that did. */
#define REPORT_WITHIN (5 * SECOND)

/* Whether the job's command is itself a launcher, and so meant to start one world. */
static bool launched_directly(const char *command)
{
    char *first = text_format("%.*s", (int)strcspn(command, " "), command);
    bool direct = launchers_include(basename(first));
    free(first);
    return direct;
}

/* The processes that ran the same program as the first lone one, alone and at the same time. */
static uint32_t *lone_twins(const struct catalog *catalog)
{
    bool direct = launched_directly(catalog->job.command);
    const struct wire_process *first = NULL;
    uint32_t *twins = NULL;
    for (uint32_t id = 0; id < arrlenu(catalog->processes); id++) {
        const struct wire_process *process = &catalog->processes[id].record;
        if (process->size > 1 && direct) {
            arrfree(twins); /* what a working job spawns is no mistake */
            break;
        }
        if (process->size != 1)
            continue;
        first = first ? first : process;
        bool together = direct || !first->end || process->init_entry < first->end;
        if (together && strcmp(process->program, first->program) == 0)
            arrput(twins, id);
    }
    return twins;
}

void find_wrong_launcher(struct survey *survey)
{
    const struct catalog *catalog = survey->catalog;
    uint32_t *twins = lone_twins(catalog);
    if (arrlen(twins) > 1) {
        const struct wire_process *first = &catalog->processes[twins[0]].record;
        double repeated = 0;
        for (ptrdiff_t i = 1; i < arrlen(twins); i++)
            repeated += survey->processes[twins[i]].covered;
        struct finding *finding = survey_add(survey, FINDING_WRONG_LAUNCHER, twins, repeated);
        finding->text = phrase_sentence("The job ran as %s separate worlds of one rank each: its "
                                        "launcher does not belong to the "
                                        "program's MPI, %s.",
                                        human_integer(arrlen(twins)).text, first->library);
        finding->remedy = array_text(
            strstr(first->library, "Open MPI")
                ? "Start it with Open MPI's own mpiexec (mpiexec.openmpi on Debian), or with srun "
                  "--mpi=pmix."
                : "Start it with that MPI's own mpiexec (mpiexec.mpich for MPICH on Debian), or "
                  "with srun --mpi=pmi2.");
        phrase_evidence(finding, "Each process of %s is rank 0 of 1", first->program);
        phrase_evidence(finding, "The command was: %s", catalog->job.command);
    }
    arrfree(twins);
}

struct excuse {
    const char *cause, *remedy;
};

static const struct wire_note *first_unwatched(const struct catalog *catalog)
{
    for (ptrdiff_t i = 0; i < arrlen(catalog->notes); i++)
        if (catalog->notes[i].kind == WIRE_NOTE_UNWATCHED)
            return &catalog->notes[i];
    return NULL;
}

static struct excuse likely_cause(const struct catalog *catalog)
{
    if (first_unwatched(catalog))
        return (struct excuse){"they ran without an agent",
                               "Build mpitop with the MPI that those ranks use."};
    bool started = false;
    for (ptrdiff_t id = 0; id < arrlen(catalog->processes); id++)
        started |= catalog->processes[id].record.init_return != 0;
    if (!started)
        return (struct excuse){"they failed before or in MPI_Init",
                               "Look in the job's output for why they did not start."};
    if (arrlen(catalog->nodes) == 1 && strcmp(catalog->nodes[0].host, catalog->job.host) == 0)
        return (struct excuse){
            "they are on hosts that cannot reach or load mpitop, or were started without it",
            "Install mpitop at the same path on every host, let the hosts reach this one (see "
            "--interface and --ports), and keep LD_PRELOAD in wrapper scripts."};
    return (struct excuse){
        "their hosts or programs did not load the agent",
        "Check that mpitop is at the same path on every host, that no wrapper script clears "
        "LD_PRELOAD, and that every program links MPI dynamically."};
}

void find_missing_ranks(struct survey *survey)
{
    const struct catalog *catalog = survey->catalog;
    int64_t latest = 0;
    for (ptrdiff_t id = 0; id < arrlen(catalog->processes); id++)
        latest = MAX(latest, catalog->processes[id].record.init_entry);
    if (recording_live(survey->recording) && !catalog->job.ended &&
        recording_end(survey->recording) - latest < REPORT_WITHIN)
        return;

    for (ptrdiff_t id = 0; id < arrlen(catalog->steps); id++) {
        const struct catalog_step *step = &catalog->steps[id];
        int32_t *missing = NULL;
        for (int32_t rank = 0; rank < step->size; rank++)
            if (step->processes[rank] < 0)
                arrput(missing, rank);
        if (!missing)
            continue;
        struct excuse excuse = likely_cause(catalog);
        struct finding *finding = survey_add(survey, FINDING_MISSING_RANKS, NULL, NAN);
        finding->ranks = missing;
        finding->text =
            phrase_sentence("%s of %s ranks%s never reported (%s), most likely because %s.",
                            human_integer(arrlen(missing)).text, human_integer(step->size).text,
                            arrlen(catalog->steps) > 1 ? phrase(" of step %td", id).text : "",
                            human_list(missing, arrlenu(missing)).text, excuse.cause);
        finding->remedy = array_text(excuse.remedy);
        if (first_unwatched(catalog))
            phrase_evidence(finding, "%s", first_unwatched(catalog)->text);
        phrase_evidence(finding, "All figures cover only the ranks that reported, from %td %s",
                        arrlen(catalog->nodes),
                        phrase_number(arrlenu(catalog->nodes), "host", "hosts"));
        return;
    }
}
