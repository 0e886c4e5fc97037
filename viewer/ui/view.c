#include "ui/view.h"

#include "base/array.h"
#include "import/statistics.h"
#include "ui/frame.h"
#include "ui/jobs.h"
#include "ui/present.h"
#include "ui/source.h"
#include "ui/spans.h"
#include "ui/transcript.h"

#include <stdarg.h>
#include <stdio.h>

/* How often a growing file is looked at, and a replay is drawn. */
#define FOLLOW_EVERY (50 * MILLISECOND)
#define PLAY_EVERY   (100 * MILLISECOND)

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
    arrfree(view->efficiency.regions);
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

static void renew_history(struct view *view)
{
    view->range = playback_range(&view->playback);
    view->history = (struct pace){.renewed = view->clock};
}

void view_settle(struct view *view)
{
    struct interval before = view->range;
    renew_history(view);
    if (view->range.from != before.from || view->range.to < before.to ||
        view->range.to > before.to + 5 * SECOND)
        view->diagnosis.known = false;
}

bool view_tick(struct view *view, int64_t clock)
{
    struct playback *playback = &view->playback, before = *playback;
    int64_t elapsed = view->clock ? MIN(clock - view->clock, SECOND) : 0; /* or it was stopped */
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

    bool behind = !interval_same(view->range, playback_range(playback));
    bool due =
        behind && (!playback_moving(playback) || playback->origin != before.origin ||
                   pace_due(view->history, playback->following, clock, 2 * PLAY_EVERY, 4 * SECOND));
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

void view_draw(struct view *view, int width, int height)
{
    int64_t start = pace_cpu_time();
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
    view->history.cost = MAX(view->history.cost, pace_cpu_time() - start);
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
