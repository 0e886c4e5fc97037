#include "profile/doing.h"

#include "base/array.h"
#include "base/human.h"
#include "profile/moment.h"

#include <stdio.h>
#include <string.h>

#define LOAD_WINDOW  (2 * SECOND)
#define SILENT_AFTER (6 * SECOND)

#define STOPPING (6 * SECOND) /* the longest that it takes to stop a job */

double doing_cpu(struct profile *profile, uint32_t process, uint32_t thread)
{
    const struct wire_batch *now = profile_now(profile);
    const struct wire_state *state = moment_state(now, moment_sample(now, process), thread);
    return state && state->key.cpu != WIRE_CPU_UNKNOWN ? state->key.cpu : NAN;
}

double doing_gauge(struct profile *profile, uint32_t process, uint32_t thread,
                   enum wire_gauge gauge)
{
    if (wire_gauges[gauge].rule != WIRE_LAST)
        return NAN; /* it has a value only over a range of time, which a query gives */
    const struct wire_batch *now = profile_now(profile);
    return wire_batch_gauge(now, moment_sample(now, process), thread, gauge);
}

double doing_load(struct profile *profile, uint32_t process, int32_t thread)
{
    struct interval range = profile->range;
    int64_t sample = profile->catalog->job.interval, length = range.to - range.from;
    if (profile->selected)
        range.from = MAX(range.from, profile->catalog->origin + MIN(2 * sample, length / 2));
    else
        range.from = range.to - MIN(MAX(LOAD_WINDOW, 8 * sample), length / 2);
    const struct wire_batch *early = profile_moment(profile, PROFILE_EARLY, range.from);
    const struct wire_batch *late = profile_moment(profile, PROFILE_LATE, range.to);
    const struct wire_sample *first = moment_sample(early, process),
                             *last = moment_sample(late, process);
    double busy = NAN;
    for (uint32_t i = 0; first && last && last->end > first->end && i < last->states.count; i++) {
        uint16_t id = late->states[last->states.first + i].key.thread;
        double used = moment_growth(early, first, late, last, id, WIRE_CPU_TIME);
        if ((thread == DOING_ALL_THREADS || thread == id) && !isnan(used))
            busy = fmax(busy, 0) + MIN(1, used / (double)(last->end - first->end));
    }
    return busy;
}

static bool describe_ending(const struct profile *profile, uint32_t id, struct doing *doing)
{
    static const char *const endings[] = {
        [WIRE_ENDING_FINALIZED] = "finished",
        [WIRE_ENDING_EXITED] = "exited without MPI_Finalize",
        [WIRE_ENDING_ABORTED] = "called MPI_Abort",
        [WIRE_ENDING_VANISHED] = "killed, crashed or cut off",
    };
    const struct wire_process *process = &catalog_process(profile->catalog, id)->record;
    if (!process->ending || process->ending >= COUNT_OF(endings) ||
        MIN(process->end, recording_end(profile->recording)) > profile->now)
        return false;
    doing->failed = process->ending != WIRE_ENDING_FINALIZED;
    const struct wire_job *job = &profile->catalog->job;
    bool stopped = process->ending == WIRE_ENDING_VANISHED && job->signal &&
                   job->ended - process->end < STOPPING;
    snprintf(doing->what, sizeof doing->what, "%s",
             stopped ? "stopped with the job" : endings[process->ending]);
    return true;
}

static void describe_state(const struct catalog *catalog, const struct wire_key *key,
                           struct doing *doing)
{
    const struct wire_site *site = catalog_site(catalog, key->site);

    doing->state = state_of(key->kind);
    if (doing->state == STATE_COMPUTE) {
        if (key->region >= WIRE_FIRST_ID)
            dimension_label(catalog, DIMENSION_REGION, key->region, doing->what);
        else
            snprintf(doing->what, sizeof doing->what, "computing");
        return;
    }
    snprintf(doing->what, sizeof doing->what, "%s", catalog_type_name(catalog, key->type));
    if (key->peer >= 0 && key->kind == WIRE_KIND_POINT_TO_POINT)
        snprintf(doing->peer, sizeof doing->peer, "%s %d",
                 key->awaits == WIRE_AWAITS_SENDER     ? "from"
                 : key->awaits == WIRE_AWAITS_RECEIVER ? "to"
                                                       : "with",
                 key->peer);
    if (site->line)
        snprintf(doing->where, sizeof doing->where, "%s:%u", basename(site->file), site->line);
    else
        snprintf(doing->where, sizeof doing->where, "%s", site->function);
}

struct doing doing_of(struct profile *profile, uint32_t process, int32_t thread)
{
    struct doing doing = {STATE_IDLE, .what = "-", .lasted = NAN};
    const struct wire_batch *now = profile_now(profile);
    const struct wire_sample *sample = moment_sample(now, process);
    if (describe_ending(profile, process, &doing) || !sample)
        return doing;
    if (profile->now - sample->end > SILENT_AFTER)
        return (struct doing){STATE_IDLE, true, "not heard for",
                              .lasted = (double)(profile->now - sample->end)};

    const struct wire_state *state = thread == DOING_ALL_THREADS
                                         ? moment_rank_state(now, sample)
                                         : moment_state(now, sample, (uint32_t)thread);
    if (!state)
        return doing;
    describe_state(profile->catalog, &state->key, &doing);
    if (catalog_thread(profile->catalog, process, state->key.thread)->record.role !=
        WIRE_ROLE_WORKER)
        doing.lasted = (double)(sample->end - state->since);
    else
        snprintf(doing.what, sizeof doing.what, "outside MPI");
    return doing;
}

const char *doing_leg(const struct catalog *catalog, const struct wire_leg *leg,
                      char text[DIMENSION_LABEL_SIZE])
{
    char peer[32] = "any rank", tag[32] = "any tag", comm[DIMENSION_LABEL_SIZE];
    dimension_label(catalog, DIMENSION_COMM, leg->comm, comm);
    if (leg->role == WIRE_LEG_COLLECTIVE) {
        snprintf(text, DIMENSION_LABEL_SIZE, "%.60s on %.200s",
                 catalog_type_name(catalog, (uint32_t)leg->tag), comm);
        return text;
    }
    if (leg->peer != WIRE_PEER_ANY)
        snprintf(peer, sizeof peer, leg->peer >= 0 ? "rank %d" : "an unknown rank", leg->peer);
    if (leg->tag != WIRE_TAG_ANY)
        snprintf(tag, sizeof tag, "tag %d", leg->tag);
    snprintf(text, DIMENSION_LABEL_SIZE, "%s %s, %s, %s, on %.200s",
             leg->role == WIRE_LEG_SEND    ? "send to"
             : leg->role == WIRE_LEG_PROBE ? "probe for"
                                           : "receive from",
             peer, tag, human_bytes((double)leg->bytes).text, comm);
    return text;
}
