/*
 * More busy threads than the cpus that they may run on. The job's own placement must show it, and
 * the scheduler's counts must bear it out: another program's load on the node is no finding.
 */
#include "diagnose/survey.h"

#include "base/array.h"
#include "base/human.h"
#include "profile/moment.h"

#include <math.h>
#include <string.h>

/* A thread is busy if it gets this part of the cpu time that the node's ranks get on average. */
#define BUSY_PART 0.25

#define LEAST_PREEMPTIONS 5.0 /* a second, for each cpu of a crowd */

/* A thread during the middle of the range, clear of the spinning as MPI starts and ends. */
struct usage {
    const char *affinity;
    double share;       /* of the time, on a cpu */
    double preemptions; /* a second */
};

/* Threads of one node and one step with the same affinity, or all of them. */
struct crowd {
    const char *affinity;
    uint32_t *processes;
    double threads, cpus;
    double share, preemptions; /* summed over the threads */
};

/* For each process, a stb_ds array of its threads. */
static struct usage **read_usage(struct survey *survey)
{
    const struct catalog *catalog = survey->catalog;
    bool brief = survey->to - survey->from < SURVEY_PARTS * catalog->job.interval;
    const struct wire_batch *early = survey_moment(survey, 1);
    const struct wire_batch *late =
        brief ? &survey->moment : survey_moment(survey, SURVEY_PARTS - 1);
    struct usage **usage = array_zeroed(arrlenu(catalog->processes) + 1, sizeof *usage);
    for (ptrdiff_t i = 0; i < arrlen(late->samples); i++) {
        const struct wire_sample *last = &late->samples[i],
                                 *first = moment_sample(early, last->process);
        first = first && first->end < last->end ? first : NULL;
        int64_t from = first ? first->end : catalog->processes[last->process].record.init_entry;
        double time = (double)MAX(last->end - from, 1);
        for (uint32_t k = 0; k < last->states.count && survey->processes[last->process].covered > 0;
             k++) {
            uint16_t id = late->states[last->states.first + k].key.thread;
            double preemptions = moment_growth(early, first, late, last, id, WIRE_PREEMPTIONS);
            struct usage thread = {
                catalog_thread(catalog, last->process, id)->record.affinity,
                fmin(fmax(moment_growth(early, first, late, last, id, WIRE_CPU_TIME) / time, 0), 1),
                isnan(preemptions) ? LEAST_PREEMPTIONS : preemptions * SECOND / time};
            arrput(usage[last->process], thread);
        }
    }
    return usage;
}

static void crowd_join(struct crowd *crowd, uint32_t process, const struct usage *thread)
{
    if (!arrlen(crowd->processes) || arrlast(crowd->processes) != process)
        arrput(crowd->processes, process);
    crowd->threads++;
    crowd->share += thread->share;
    crowd->preemptions += thread->preemptions;
}

static struct crowd *crowd_of(struct crowd **crowds, const char *affinity)
{
    for (ptrdiff_t i = 1; i < arrlen(*crowds); i++)
        if (strcmp((*crowds)[i].affinity, affinity) == 0)
            return &(*crowds)[i];
    arrput(*crowds, (struct crowd){.affinity = affinity});
    return &arrlast(*crowds);
}

/* The crowd of all busy threads of some processes, then those of each affinity. */
static struct crowd *gather(struct usage *const *usage, const uint32_t *processes, size_t count)
{
    double usual = 0;
    for (size_t i = 0; i < count; i++) {
        double most = 0;
        for (ptrdiff_t j = 0; j < arrlen(usage[processes[i]]); j++)
            most = fmax(most, usage[processes[i]][j].share);
        usual += most / (double)count;
    }
    struct crowd *crowds = NULL;
    arrput(crowds, (struct crowd){0});
    for (size_t i = 0; i < count; i++) {
        for (ptrdiff_t j = 0; j < arrlen(usage[processes[i]]); j++) {
            const struct usage *thread = &usage[processes[i]][j];
            if (*thread->affinity && thread->share >= BUSY_PART * usual) {
                crowd_join(&crowds[0], processes[i], thread);
                crowd_join(crowd_of(&crowds, thread->affinity), processes[i], thread);
            }
        }
    }
    return crowds;
}

static void count_cpus(struct crowd *crowds)
{
    struct {
        int32_t key;
    } *all = NULL;
    for (ptrdiff_t i = 1; i < arrlen(crowds); i++) {
        int32_t *cpus = catalog_members(crowds[i].affinity);
        crowds[i].cpus = (double)arrlen(cpus);
        for (ptrdiff_t j = 0; j < arrlen(cpus); j++)
            hmputs(all, (__typeof__(*all)){cpus[j]});
        arrfree(cpus);
    }
    crowds[0].cpus = (double)hmlen(all);
    hmfree(all);
}

static bool crowded(const struct crowd *crowd)
{
    return crowd->cpus > 0 && crowd->threads > crowd->cpus &&
           crowd->preemptions >= LEAST_PREEMPTIONS * crowd->cpus;
}

/* The crowds of all nodes. */
struct crowding {
    uint32_t *processes, *pinned;
    struct crowd worst, worst_pinned; /* their lists of processes are not kept */
    uint32_t worst_process;
    int32_t pinned_online; /* the cpus of the worst pinned crowd's node */
    double surplus;        /* threads beyond the cpus, on average over time */
    size_t nodes;
};

static void note_crowd(struct crowding *crowding, const struct crowd *crowd, int32_t online,
                       double node_threads)
{
    for (ptrdiff_t i = 0; i < arrlen(crowd->processes); i++)
        arrput(crowding->processes, crowd->processes[i]);
    double used = fmin(crowd->share / crowd->cpus, 1);
    crowding->surplus += (crowd->threads - crowd->cpus) * used;
    if (crowd->threads * crowding->worst.cpus >= crowding->worst.threads * crowd->cpus) {
        crowding->worst = *crowd;
        crowding->worst_process = crowd->processes[0];
    }
    if (crowd->affinity && crowd->cpus < online && node_threads <= online) {
        if (!crowding->pinned) {
            crowding->worst_pinned = *crowd;
            crowding->pinned_online = online;
        }
        for (ptrdiff_t i = 0; i < arrlen(crowd->processes); i++)
            arrput(crowding->pinned, crowd->processes[i]);
    }
}

static void survey_ranks(struct survey *survey, struct usage *const *usage,
                         const uint32_t *processes, size_t count, struct crowding *crowding)
{
    struct crowd *crowds = gather(usage, processes, count);
    count_cpus(crowds);

    ptrdiff_t before = arrlen(crowding->processes);
    int32_t online = survey->catalog->processes[processes[0]].record.cpus;
    for (ptrdiff_t i = 1; i < arrlen(crowds); i++)
        if (crowded(&crowds[i]))
            note_crowd(crowding, &crowds[i], online, crowds[0].threads);
    if (arrlen(crowding->processes) == before && crowded(&crowds[0]))
        note_crowd(crowding, &crowds[0], online, crowds[0].threads);
    survey->shares_cpus |= crowds[0].cpus > 0 && (double)count > crowds[0].cpus;
    crowding->nodes += arrlen(crowding->processes) > before;
    for (ptrdiff_t i = 0; i < arrlen(crowds); i++)
        arrfree(crowds[i].processes);
    arrfree(crowds);
}

static void report_oversubscribed(struct survey *survey, const struct crowding *crowding)
{
    const struct crowd *worst = &crowding->worst;
    struct finding *finding = survey_add(survey, FINDING_OVERSUBSCRIBED, crowding->processes,
                                         crowding->surplus * survey->efficiency.elapsed);
    finding->estimated = true;
    finding->target.view = FINDING_VIEW_NODES;
    finding->target.process = (int32_t)crowding->worst_process;
    finding->text = phrase_sentence("%.0f busy threads share %.0f %s on %s%s, so what looks like "
                                    "waiting may be a rank that has no cpu.",
                                    worst->threads, worst->cpus,
                                    phrase_number((size_t)worst->cpus, "cpu", "cpus"),
                                    survey->catalog->processes[crowding->worst_process].record.host,
                                    crowding->nodes > 1 ? " and likewise elsewhere" : "");
    finding->remedy =
        array_text("Run no more ranks and threads than there are cpus for them. Until "
                   "then, trust only waits that are much longer than a time slice.");
    phrase_evidence(finding, "Each is on a cpu %s of the time, and is preempted %s times a second",
                    human_percent(worst->share / worst->threads).text,
                    human_count(round(worst->preemptions / worst->threads)).text);
    phrase_evidence(finding, "It affects %s",
                    phrase_ranks(survey->catalog, crowding->processes).text);
}

static void report_pinned(struct survey *survey, const struct crowding *crowding)
{
    const struct crowd *worst = &crowding->worst_pinned;
    struct finding *finding = survey_add(survey, FINDING_PINNED, crowding->pinned, NAN);
    finding->target.view = FINDING_VIEW_NODES;
    finding->text = phrase_sentence(
        "%.0f busy threads are pinned to %s %s of %s, which has %d cpus.", worst->threads,
        phrase_number((size_t)worst->cpus, "cpu", "cpus"), worst->affinity,
        survey->catalog->processes[crowding->pinned[0]].record.host, crowding->pinned_online);
    finding->remedy =
        array_text("Check the binding: --bind-to and --map-by for mpiexec, --cpu-bind "
                   "and --cpus-per-task for srun, taskset, and OMP_PLACES.");
    phrase_evidence(finding, "It affects %s", phrase_ranks(survey->catalog, crowding->pinned).text);
}

void find_crowding(struct survey *survey)
{
    const struct catalog *catalog = survey->catalog;
    struct usage **usage = read_usage(survey);

    /* Steps may follow each other, so each is judged alone. */
    struct crowding crowding = {0};
    for (ptrdiff_t node = 0; node < arrlen(catalog->nodes); node++) {
        const uint32_t *ids = catalog->nodes[node].processes;
        for (size_t first = 0, end = 0; first < arrlenu(ids); first = end) {
            while (end < arrlenu(ids) && catalog->processes[ids[end]].record.step ==
                                             catalog->processes[ids[first]].record.step)
                end++;
            survey_ranks(survey, usage, ids + first, end - first, &crowding);
        }
    }
    /* Ranks that mostly sleep can share a cpu in peace, as long as none waits for another. */
    if (survey_matters(survey, crowding.surplus * survey->efficiency.elapsed) ||
        (crowding.processes && survey_matters(survey, survey->total.waited))) {
        report_oversubscribed(survey, &crowding);
        if (crowding.pinned)
            report_pinned(survey, &crowding);
    }
    arrfree(crowding.processes);
    arrfree(crowding.pinned);
    for (ptrdiff_t id = 0; id < arrlen(catalog->processes); id++)
        arrfree(usage[id]);
    free(usage);
}
