#include "profile/moment.h"

#include "base/array.h"

int64_t moment_time(const struct wire_batch *moment)
{
    int64_t now = 0;
    for (size_t i = 0; i < arrlenu(moment->samples); i++)
        now = MAX(now, moment->samples[i].end);
    return now;
}

static int by_process(const void *key, const void *sample)
{
    return COMPARE(*(const uint32_t *)key, ((const struct wire_sample *)sample)->process);
}

const struct wire_sample *moment_sample(const struct wire_batch *moment, uint32_t process)
{
    if (!moment->samples)
        return NULL;
    if (process < arrlenu(moment->samples) && moment->samples[process].process == process)
        return &moment->samples[process]; /* as it is once all have reported */
    return bsearch(&process, moment->samples, arrlenu(moment->samples), sizeof *moment->samples,
                   by_process);
}

const struct wire_state *moment_state(const struct wire_batch *moment,
                                      const struct wire_sample *sample, uint32_t thread)
{
    for (uint32_t i = 0; sample && i < sample->states.count; i++)
        if (moment->states[sample->states.first + i].key.thread == thread)
            return &moment->states[sample->states.first + i];
    return NULL;
}

const struct wire_state *moment_rank_state(const struct wire_batch *moment,
                                           const struct wire_sample *sample)
{
    const struct wire_state *best = moment_state(moment, sample, 0);
    for (uint32_t i = 0; sample && i < sample->states.count; i++) {
        const struct wire_state *state = &moment->states[sample->states.first + i];
        if (!best || (wire_in_mpi(state->key.kind) &&
                      (!wire_in_mpi(best->key.kind) || state->since < best->since)))
            best = state;
    }
    return best;
}

double moment_growth(const struct wire_batch *early, const struct wire_sample *first,
                     const struct wire_batch *late, const struct wire_sample *last, uint32_t thread,
                     enum wire_gauge gauge)
{
    /* A cpu time that fell belongs to a new thread with an old one's id. */
    bool same = wire_batch_gauge(early, first, thread, WIRE_CPU_TIME) <=
                wire_batch_gauge(late, last, thread, WIRE_CPU_TIME);
    double before = same ? wire_batch_gauge(early, first, thread, gauge) : 0;
    return wire_batch_gauge(late, last, thread, gauge) - (before > 0 ? before : 0);
}
