#include "ui/present.h"

#include "base/utf8.h"
#include "profile/moment.h"
#include "ui/widgets.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define LOAD_WINDOW  (2 * SECOND)
#define SILENT_AFTER (6 * SECOND)

#define STOPPING (6 * SECOND) /* the longest that it takes to stop a job */

struct moment {
    struct wire_batch batch;
    int64_t time;
    bool read;
};

struct present {
    struct moment now, load_from, load_to;
};

static struct present *present_of(struct view *view)
{
    if (!view->present)
        view->present = array_zeroed(1, sizeof *view->present);
    return view->present;
}

void present_free(struct present *present)
{
    if (!present)
        return;
    wire_batch_free(&present->now.batch);
    wire_batch_free(&present->load_from.batch);
    wire_batch_free(&present->load_to.batch);
    free(present);
}

static const struct wire_batch *read_moment(struct view *view, struct moment *moment, int64_t time)
{
    if (!moment->read || moment->time != time)
        recording_moment(view->recording, time, &moment->batch);
    moment->time = time;
    moment->read = true;
    return &moment->batch;
}

const struct wire_batch *present_moment(struct view *view)
{
    return read_moment(view, &present_of(view)->now, view->playback.now);
}

static int by_process(const void *key, const void *sample)
{
    return COMPARE(*(const uint32_t *)key, ((const struct wire_sample *)sample)->process);
}

static const struct wire_sample *find_sample(const struct wire_batch *batch, uint32_t process)
{
    if (!batch->samples)
        return NULL;
    return bsearch(&process, batch->samples, arrlenu(batch->samples), sizeof *batch->samples,
                   by_process);
}

static const struct wire_state *find_state(const struct wire_batch *batch,
                                           const struct wire_sample *sample, uint32_t thread)
{
    for (uint32_t i = 0; sample && i < sample->states.count; i++)
        if (batch->states[sample->states.first + i].key.thread == thread)
            return &batch->states[sample->states.first + i];
    return NULL;
}

const struct wire_sample *present_sample(struct view *view, uint32_t process)
{
    return find_sample(present_moment(view), process);
}

const struct wire_state *present_state(struct view *view, uint32_t process, uint32_t thread)
{
    return find_state(present_moment(view), present_sample(view, process), thread);
}

double present_resident(struct view *view, uint32_t process)
{
    return wire_batch_gauge(present_moment(view), present_sample(view, process), 0, WIRE_RESIDENT);
}

double present_load(struct view *view, uint32_t process, int32_t thread)
{
    struct present *present = present_of(view);
    struct interval range = view->range;
    int64_t sample = view->catalog->job.interval, length = range.to - range.from;
    if (playback_has_selection(&view->playback))
        range.from = MAX(range.from, view->playback.origin + MIN(2 * sample, length / 2));
    else
        range.from = range.to - MIN(MAX(LOAD_WINDOW, 8 * sample), length / 2);
    const struct wire_batch *early = read_moment(view, &present->load_from, range.from);
    const struct wire_batch *late = range.to == view->playback.now
                                        ? present_moment(view)
                                        : read_moment(view, &present->load_to, range.to);
    const struct wire_sample *first = find_sample(early, process),
                             *last = find_sample(late, process);
    double busy = NAN;
    for (uint32_t i = 0; first && last && last->end > first->end && i < last->states.count; i++) {
        const struct wire_state *state = &late->states[last->states.first + i];
        double used = moment_growth(early, first, late, last, state->key.thread, WIRE_CPU_TIME);
        if ((thread == PRESENT_ALL_THREADS || thread == state->key.thread) && !isnan(used))
            busy = fmax(busy, 0) + MIN(1, used / (double)(last->end - first->end));
    }
    return busy;
}

static bool describe_ending(const struct view *view, uint32_t id, struct doing *doing)
{
    static const char *const endings[] = {
        [WIRE_ENDING_FINALIZED] = "finished",
        [WIRE_ENDING_EXITED] = "exited without MPI_Finalize",
        [WIRE_ENDING_ABORTED] = "called MPI_Abort",
        [WIRE_ENDING_VANISHED] = "killed, crashed or cut off",
    };
    const struct wire_process *process = &catalog_process(view->catalog, id)->record;
    if (!process->ending || process->ending >= COUNT_OF(endings) ||
        MIN(process->end, view->playback.end) > view->playback.now)
        return false;
    doing->failed = process->ending != WIRE_ENDING_FINALIZED;
    const struct wire_job *job = &view->catalog->job;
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

/* The thread that has been in MPI longest, or else the one that started MPI. */
static const struct wire_state *telling_state(const struct wire_batch *moment,
                                              const struct wire_sample *sample)
{
    const struct wire_state *best = find_state(moment, sample, 0);
    for (uint32_t i = 0; i < sample->states.count; i++) {
        const struct wire_state *state = &moment->states[sample->states.first + i];
        if (wire_in_mpi(state->key.kind) &&
            (!best || !wire_in_mpi(best->key.kind) || state->since < best->since))
            best = state;
    }
    return best;
}

struct doing present_doing(struct view *view, uint32_t process, int32_t thread)
{
    struct doing doing = {STATE_IDLE, .what = "-", .lasted = NAN};
    const struct wire_sample *sample = present_sample(view, process);
    if (describe_ending(view, process, &doing) || !sample)
        return doing;
    if (view->playback.now - sample->end > SILENT_AFTER)
        return (struct doing){STATE_IDLE, true, "not heard for",
                              .lasted = (double)(view->playback.now - sample->end)};
    const struct wire_state *state = thread == PRESENT_ALL_THREADS
                                         ? telling_state(present_moment(view), sample)
                                         : present_state(view, process, (uint32_t)thread);
    if (!state)
        return doing;
    describe_state(view->catalog, &state->key, &doing);
    if (catalog_thread(view->catalog, process, state->key.thread)->record.role != WIRE_ROLE_WORKER)
        doing.lasted = (double)(sample->end - state->since);
    else
        snprintf(doing.what, sizeof doing.what, "outside MPI");
    return doing;
}

void present_draw(struct view *view, struct pen pen, const struct doing *doing)
{
    enum role role = doing->state == STATE_COMPUTE ? ROLE_GOOD : state_looks[doing->state].role;
    bool stuck = doing->state < STATE_COMPUTE && doing->lasted >= (double)SECOND;
    struct short_text lasted =
        isnan(doing->lasted) ? (struct short_text){""} : human_time(doing->lasted);
    struct pen name = pen;
    pen_take_end(&name,
                 lasted.text[0] ? MIN(utf8_columns(lasted.text) + 1, pen_room(&pen) - 8) : 0);
    widget_searchable(view, &name, doing->failed ? ROLE_BAD : role, doing->what);
    pen.x = name.x + 1;
    pen_text(&pen, stuck || doing->failed ? ROLE_WARNING : ROLE_DIM, lasted.text);
    pen_take(&pen, 2);
    const char *parts[] = {doing->where, doing->peer};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i][0] && (utf8_columns(parts[i]) <= pen_room(&pen) || pen_room(&pen) > 16)) {
            widget_searchable(view, &pen, ROLE_DIM, parts[i]);
            pen_take(&pen, 1);
        }
}

const char *present_leg(const struct catalog *catalog, const struct wire_leg *leg,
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
