#include "ui/view.h"

#include "diagnose/hang.h"
#include "formats/statistics.h"
#include "ui/frame.h"
#include "ui/jobs.h"
#include "ui/present.h"
#include "ui/source.h"
#include "ui/spans.h"
#include "ui/transcript.h"
#include "wire/array.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

/* How often a growing file is looked at, and a replay is drawn. */
#define FOLLOW_EVERY (50 * WIRE_MILLISECOND)
#define PLAY_EVERY   (100 * WIRE_MILLISECOND)

void view_init(struct view *view)
{
    *view = (struct view){.spot.screen = &screen_jobs, .theme = theme_default()};
    view->settings = settings_default;
    view->canvas.depth = DEPTH_TRUE;
}

/* Forgets all that was made from the recording. */
static void forget(struct view *view)
{
    cache_clear(&view->cache);
    present_free(view->present);
    spans_free(view->spans);
    arrfree(view->efficiency.curve);
    view->present = NULL;
    view->spans = NULL;
    view->efficiency.range = view->diagnosis.range = (struct interval){0};
}

void view_free(struct view *view)
{
    forget(view);
    findings_free(view->diagnosis.findings);
    source_free(view->source);
    transcript_free(view->transcript);
    jobs_free(view->jobs);
    arrfree(view->trail);
    arrfree(view->hotspots);
    canvas_free(&view->canvas);
    if (view->statistics)
        statistics_free(view->statistics);
    if (view->recording)
        recording_close(view->recording);
}

static struct interval extent(const struct view *view)
{
    return (struct interval){view->catalog->origin, recording_end(view->recording)};
}

bool view_open(struct view *view, const char *path, struct error *error)
{
    if (!view->launched && !recording_recognise(path))
        view->statistics = statistics_read(path, error);
    else
        view->recording = recording_open(path, error);
    if (!view->recording && !view->statistics)
        return false;
    view->path = path;
    view->outcome = OUTCOME_NONE;
    view->clock = 0;
    view->spot = (struct spot){.screen = &screen_overview};
    if (view->recording) {
        view->catalog = recording_catalog(view->recording);
        playback_advance(&view->playback, extent(view), recording_live(view->recording), 0);
        view_settle(view);
    }
    return true;
}

void view_start_at(struct view *view, int64_t time, bool paused)
{
    struct playback *playback = &view->playback;
    if (time < playback->end - playback->origin)
        playback->now = playback->origin + time;
    else
        playback_follow(playback);
    playback->paused = paused;
    playback->following &= !paused;
    view_settle(view);
}

static bool same_interval(struct interval one, struct interval other)
{
    return one.from == other.from && one.to == other.to;
}

static struct interval current_range(const struct playback *playback)
{
    /* Never empty, which a query would take for the whole run. */
    struct interval so_far = {playback->origin, MAX(playback->now, playback->origin + 1)};
    return playback_has_selection(playback) ? playback->selected : so_far;
}

static void renew_history(struct view *view)
{
    view->range = current_range(&view->playback);
    view->history = (struct pace){.renewed = view->clock};
}

void view_settle(struct view *view)
{
    struct interval before = view->range;
    renew_history(view);
    if (view->range.from != before.from || view->range.to < before.to ||
        view->range.to > before.to + 5 * WIRE_SECOND)
        view->diagnosis.known = false;
}

/*
 * Whether enough time has passed for the work to take a small share of a core: under 0.5% beside a
 * job that needs its cores, and more in a replay, where the user wants to see things move.
 */
static bool pace_due(const struct view *view, struct pace pace, int64_t soonest, int64_t latest)
{
    int64_t rest = pace.cost * (view->playback.following ? 220 : 6);
    return view->clock - pace.renewed >= CLAMP(rest, soonest, MAX(latest, pace.cost * 6));
}

bool view_tick(struct view *view, int64_t clock)
{
    struct playback *playback = &view->playback, before = *playback;
    int64_t elapsed =
        view->clock ? MIN(clock - view->clock, WIRE_SECOND) : 0; /* or it was stopped */
    view->clock = clock;
    if (!view->recording)
        return !view->statistics;

    /* In this order, so that nothing is appended after the last look. */
    bool live = before.live && recording_live(view->recording);
    bool grown = before.live && recording_follow(view->recording);
    playback_advance(playback, extent(view), live, elapsed);
    if (live != before.live || playback->origin != before.origin)
        forget(view);
    if (view->launched && !live && arrlen(view->catalog->processes) == 0)
        view->outcome = OUTCOME_LEAVE;

    bool behind = !same_interval(view->range, current_range(playback));
    bool due = behind && (!playback_moving(playback) || playback->origin != before.origin ||
                          pace_due(view, view->history, 2 * PLAY_EVERY, 4 * WIRE_SECOND));
    if (due)
        renew_history(view);
    return grown || due || live != before.live || playback->now != before.now;
}

int64_t view_patience(const struct view *view)
{
    if (!view->recording)
        return view->statistics ? -1 : JOBS_REFRESH;
    if (!playback_moving(&view->playback))
        return -1;
    return view->playback.following ? FOLLOW_EVERY : PLAY_EVERY;
}

static int64_t cpu_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * WIRE_SECOND + time.tv_nsec;
}

void view_draw(struct view *view, int width, int height)
{
    int64_t start = cpu_time();
    view->canvas.theme = theme_for_depth(&view->theme, view->canvas.depth);
    view->canvas.theme.patterns |= view->settings.patterns;
    canvas_reset(&view->canvas, width, height);
    arrclear(view->hotspots);
    view->offer.screen = NULL;
    view->sorted_by = 0;
    view->diagnosis.wanted = false;
    frame_draw(view);
    view->seek = SEEK_NONE;
    cache_trim(&view->cache);
    view->history.cost = MAX(view->history.cost, cpu_time() - start);
}

struct cached *view_query(struct view *view, struct query query)
{
    const struct scope *scopes[] = {&view->spot.scope, &view->spot.subject};
    struct filter *filters = NULL;
    for (size_t i = 0; i < query.filter_count; i++)
        arrput(filters, query.filters[i]);
    for (size_t i = 0; i < COUNT_OF(scopes); i++)
        for (int j = 0; j < scopes[i]->count; j++)
            arrput(filters, scopes[i]->filters[j]);
    const struct filter *region = scope_find(&view->spot.subject, DIMENSION_REGION);
    for (uint32_t id = 0; region && id < arrlenu(view->catalog->regions); id++)
        if (scope_within(view->catalog, id, (uint32_t)region->low))
            arrput(filters, FILTER_IS(DIMENSION_REGION, id));
    query.filters = filters;
    query.filter_count = arrlenu(filters);
    if (query.to == 0) {
        query.from = view->range.from;
        query.to = view->range.to;
    }
    struct cached *result = cache_query(&view->cache, view->recording, &query);
    arrfree(filters);
    if (result->failed)
        view_say(view, ROLE_BAD, "%s", result->error.text);
    return result;
}

static const struct efficiency unknown_efficiency = {NAN, NAN, NAN, NAN};

static struct efficiency_scope efficiency_scope(const struct view *view)
{
    return (struct efficiency_scope){view->range.from, view->range.to, WIRE_NONE};
}

struct efficiency view_efficiency(struct view *view)
{
    struct error error;
    if (same_interval(view->efficiency.range, view->range))
        return view->efficiency.whole;
    view->efficiency.range = view->range;
    arrclear(view->efficiency.curve);
    if (!efficiency_measure(view->recording, efficiency_scope(view), &view->efficiency.whole,
                            &error))
        view->efficiency.whole = unknown_efficiency;
    return view->efficiency.whole;
}

const struct efficiency *view_efficiency_curve(struct view *view, int bins)
{
    struct error error;
    view_efficiency(view);
    if (arrlen(view->efficiency.curve) == bins)
        return view->efficiency.curve;
    arrsetlen(view->efficiency.curve, bins);
    if (!efficiency_curve(view->recording, efficiency_scope(view), bins, view->efficiency.curve,
                          &error))
        for (int bin = 0; bin < bins; bin++)
            view->efficiency.curve[bin] = unknown_efficiency;
    return view->efficiency.curve;
}

static bool stuck_now(struct view *view)
{
    struct finding hang;
    if (playback_has_selection(&view->playback) ||
        !hang_find(view->catalog, present_moment(view), &hang))
        return false;
    finding_free(&hang);
    return true;
}

const struct diagnosis *view_diagnosis(struct view *view)
{
    struct diagnosis *diagnosis = &view->diagnosis;
    bool stuck = stuck_now(view);
    if (stuck != diagnosis->stuck) /* news that must not wait for its turn */
        diagnosis->pace = (struct pace){0};
    diagnosis->stuck = stuck;
    diagnosis->wanted = true;
    return diagnosis->known ? diagnosis : NULL;
}

bool view_diagnosis_due(const struct view *view)
{
    const struct diagnosis *diagnosis = &view->diagnosis;
    if (!diagnosis->wanted || !diagnosis->known)
        return diagnosis->wanted;
    return !same_interval(diagnosis->range, current_range(&view->playback)) &&
           (!playback_moving(&view->playback) ||
            pace_due(view, diagnosis->pace, WIRE_SECOND, 15 * WIRE_SECOND));
}

void view_diagnose(struct view *view)
{
    struct diagnosis *diagnosis = &view->diagnosis;
    int64_t start = cpu_time();
    diagnosis->range = current_range(&view->playback);
    diagnosis->error.text[0] = '\0';
    findings_collect(view->recording, diagnosis->range.from, diagnosis->range.to,
                     &diagnosis->findings, &diagnosis->error);
    diagnosis->known = true;
    diagnosis->pace = (struct pace){view->clock, cpu_time() - start};
}

void view_hotspot(struct view *view, struct rect rect, enum action action, int64_t argument)
{
    arrput(view->hotspots, ((struct hotspot){rect, action, argument}));
}

void view_say(struct view *view, enum role role, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(view->notice.text, sizeof view->notice.text, format, arguments);
    va_end(arguments);
    view->notice_role = role;
}
