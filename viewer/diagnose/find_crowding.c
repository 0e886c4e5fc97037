/*
 * More busy threads than the cpus that they may run on. The job's own placement must show it, and
 * the scheduler's counts must bear it out: another program's load on the node is no finding.
 */
#include "diagnose/phrase.h"
#include "diagnose/survey.h"

#include "query/words.h"
#include "wire/array.h"

#include <math.h>
#include <string.h>

/* A thread is busy if it gets this part of the cpu time that the node's ranks get on average. */
#define BUSY_PART 0.25

#define LEAST_PREEMPTIONS 20.0 /* a second, for each cpu of a crowd */

/* Threads of one node and one step with the same affinity, or all of them. */
struct crowd {
    const char *affinity;
    uint32_t *processes;
    double threads, cpus;
    double lifetime, cpu_time, preemptions; /* summed over the threads; the last for a second */
};

static void crowd_join(struct crowd *crowd, uint32_t process, const struct wire_state *state,
                       double lifetime)
{
    if (!arrlen(crowd->processes) || arrlast(crowd->processes) != process)
        arrput(crowd->processes, process);
    crowd->threads++;
    crowd->lifetime += lifetime;
    crowd->cpu_time += fmin((double)state->cpu_time, lifetime);
    crowd->preemptions += state->preemptions < 0
                              ? LEAST_PREEMPTIONS
                              : (double)state->preemptions * WIRE_SECOND / lifetime;
}

static struct crowd *crowd_of(struct crowd **crowds, const char *affinity)
{
    for (ptrdiff_t i = 1; i < arrlen(*crowds); i++)
        if (strcmp((*crowds)[i].affinity, affinity) == 0)
            return &(*crowds)[i];
    arrput(*crowds, (struct crowd){.affinity = affinity});
    return &arrlast(*crowds);
}

static double lifetime_of(const struct survey *survey, const struct wire_sample *sample)
{
    return (double)MAX(sample->end - survey->catalog->processes[sample->process].record.init_entry,
                       1);
}

/* The share of its time that a process's busiest thread was on a cpu. */
static double cpu_share(const struct survey *survey, const struct wire_sample *sample)
{
    int64_t most = 0;
    for (uint32_t i = 0; i < sample->states.count; i++)
        most = MAX(most, survey->moment.states[sample->states.first + i].cpu_time);
    return fmin((double)most / lifetime_of(survey, sample), 1);
}

static void add_threads(const struct survey *survey, const struct wire_sample *sample,
                        double least_share, struct crowd **crowds)
{
    double lifetime = lifetime_of(survey, sample);
    for (uint32_t i = 0; i < sample->states.count; i++) {
        const struct wire_state *state = &survey->moment.states[sample->states.first + i];
        const char *affinity =
            catalog_thread(survey->catalog, sample->process, state->key.thread)->record.affinity;
        if (!*affinity || (double)state->cpu_time < least_share * lifetime)
            continue;
        crowd_join(&(*crowds)[0], sample->process, state, lifetime);
        crowd_join(crowd_of(crowds, affinity), sample->process, state, lifetime);
    }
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

/* Ranks that mostly sleep can share a cpu in peace. */
static bool crowded(const struct crowd *crowd)
{
    return crowd->cpus > 0 && crowd->threads > crowd->cpus &&
           crowd->preemptions >= LEAST_PREEMPTIONS * crowd->cpus &&
           crowd->cpu_time / crowd->lifetime * crowd->threads >= 0.25 * crowd->cpus;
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
    double used = fmin(crowd->cpu_time / crowd->lifetime * crowd->threads / crowd->cpus, 1);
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

static void survey_ranks(const struct survey *survey, const struct wire_sample *const *samples,
                         const uint32_t *processes, size_t count, struct crowding *crowding)
{
    struct crowd *crowds = NULL;
    arrput(crowds, (struct crowd){0});
    double share = 0;
    for (size_t i = 0; i < count; i++)
        share +=
            samples[processes[i]] ? cpu_share(survey, samples[processes[i]]) / (double)count : 0;
    for (size_t i = 0; i < count; i++)
        if (samples[processes[i]])
            add_threads(survey, samples[processes[i]], BUSY_PART * share, &crowds);
    count_cpus(crowds);

    ptrdiff_t before = arrlen(crowding->processes);
    int32_t online = survey->catalog->processes[processes[0]].record.cpus;
    for (ptrdiff_t i = 1; i < arrlen(crowds); i++)
        if (crowded(&crowds[i]))
            note_crowd(crowding, &crowds[i], online, crowds[0].threads);
    if (arrlen(crowding->processes) == before && crowded(&crowds[0]))
        note_crowd(crowding, &crowds[0], online, crowds[0].threads);
    crowding->nodes += arrlen(crowding->processes) > before;
    for (ptrdiff_t i = 0; i < arrlen(crowds); i++)
        arrfree(crowds[i].processes);
    arrfree(crowds);
}

static void tell_oversubscribed(struct survey *survey, const struct crowding *crowding)
{
    const struct crowd *worst = &crowding->worst;
    struct finding *finding = survey_add(survey, FINDING_OVERSUBSCRIBED, crowding->processes,
                                         crowding->surplus * survey->efficiency.elapsed);
    finding->estimated = true;
    finding->target.view = FINDING_VIEW_NODES;
    finding->target.process = (int32_t)crowding->worst_process;
    finding->text = phrase_sentence("%.0f busy threads share %.0f %s on %s%s, so what looks like "
                                    "waiting may be a rank that has "
                                    "no cpu.",
                                    worst->threads, worst->cpus,
                                    phrase_number((size_t)worst->cpus, "cpu", "cpus"),
                                    survey->catalog->processes[crowding->worst_process].record.host,
                                    crowding->nodes > 1 ? " and likewise elsewhere" : "");
    finding->remedy = array_text("Run no more ranks and threads than there are cpus for them, and "
                                 "measure again before acting on other findings.");
    phrase_evidence(finding, "Each is on a cpu %s of the time, and is preempted %s times a second",
                    words_percent(worst->cpu_time / worst->lifetime).text,
                    words_count(round(worst->preemptions / worst->threads)).text);
    phrase_evidence(finding, "It affects %s",
                    phrase_ranks(survey->catalog, crowding->processes).text);
}

static void tell_pinned(struct survey *survey, const struct crowding *crowding)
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
    const struct wire_sample **samples =
        array_zeroed(arrlenu(catalog->processes) + 1, sizeof *samples);
    for (ptrdiff_t i = 0; i < arrlen(survey->moment.samples); i++)
        if (survey->processes[survey->moment.samples[i].process].covered > 0)
            samples[survey->moment.samples[i].process] = &survey->moment.samples[i];

    /* Steps may follow each other, so each is judged alone. */
    struct crowding crowding = {0};
    for (ptrdiff_t node = 0; node < arrlen(catalog->nodes); node++) {
        const uint32_t *ids = catalog->nodes[node].processes;
        for (size_t first = 0, end = 0; first < arrlenu(ids); first = end) {
            while (end < arrlenu(ids) && catalog->processes[ids[end]].record.step ==
                                             catalog->processes[ids[first]].record.step)
                end++;
            survey_ranks(survey, samples, ids + first, end - first, &crowding);
        }
    }
    if (survey_matters(survey, crowding.surplus * survey->efficiency.elapsed) ||
        (crowding.processes && survey_matters(survey, survey->total.waited))) {
        tell_oversubscribed(survey, &crowding);
        if (crowding.pinned)
            tell_pinned(survey, &crowding);
    }
    arrfree(crowding.processes);
    arrfree(crowding.pinned);
    free(samples);
}
