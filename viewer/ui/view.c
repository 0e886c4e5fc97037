#include "ui/view.h"

#include "base/array.h"
#include "import/statistics.h"
#include "ui/frame.h"

/* How often a growing file is looked at, and a replay is drawn. */
#define FOLLOW_EVERY (50 * MILLISECOND)
#define PLAY_EVERY   (100 * MILLISECOND)

/* clang-format off */
const struct screen *const view_screens[SCREENS] = {
    [SCREEN_OVERVIEW] = &screen_overview, [SCREEN_TIMELINE] = &screen_timeline,
    [SCREEN_NODES] = &screen_nodes,       [SCREEN_CALLS] = &screen_calls,
    [SCREEN_MATRIX] = &screen_matrix,     [SCREEN_FINDINGS] = &screen_findings,
    [SCREEN_OUTPUT] = &screen_output,     [SCREEN_HELP] = &screen_help,
    [SCREEN_RANK] = &screen_rank,         [SCREEN_TABLE] = &screen_table,
    [SCREEN_JOBS] = &screen_jobs,
};
/* clang-format on */

void view_init(struct view *view)
{
    *view = (struct view){.settings = settings_default,
                          theme_default(),
                          .canvas.depth = DEPTH_TRUE,
                          .surface = {&view->canvas, .filter = view->scene.spot.filter},
                          .scene = {view_screens, &view->canvas, &view->surface, &view->profile,
                                    .spot.screen = SCREEN_JOBS}};
    for (int tab = 0; tab < SCREEN_TABS; tab++)
        view->resting[tab].screen = tab;
}

/* Forgets all that was made from the recording. */
static void forget(struct scene *scene)
{
    profile_forget(scene->profile);
    scene->diagnosis.measured = scene->diagnosis.range = (struct interval){0};
    for (int id = 0; id < SCREENS; id++) {
        if (scene->kept[id])
            view_screens[id]->release(scene->kept[id]);
        free(scene->kept[id]);
        scene->kept[id] = NULL;
    }
}

void view_free(struct view *view)
{
    struct scene *scene = &view->scene;
    forget(scene);
    diagnosis_free(&scene->diagnosis);
    transcript_free(&scene->transcript);
    arrfree(scene->trail);
    statistics_free(scene->statistics);
    recording_close(scene->recording);
    arrfree(view->surface.hotspots);
    canvas_free(&view->canvas);
}

static struct interval extent(const struct scene *scene)
{
    return (struct interval){scene->catalog->origin, recording_end(scene->recording)};
}

bool view_open(struct view *view, const char *path, struct error *error)
{
    struct scene *scene = &view->scene;
    if (!scene->launched && !recording_recognise(path))
        scene->statistics = statistics_read(path, error);
    else
        scene->recording = recording_open(path, error);
    if (!scene->recording && !scene->statistics)
        return false;
    scene->path = path;
    scene->outcome = OUTCOME_NONE;
    scene->clock = 0;
    scene->spot = (struct spot){.screen = SCREEN_OVERVIEW};
    if (scene->recording) {
        view->profile.recording = scene->transcript.recording = scene->recording;
        view->profile.catalog = scene->catalog = recording_catalog(scene->recording);
        playback_advance(&scene->playback, extent(scene), recording_live(scene->recording), 0);
        scene_settle(scene);
    }
    return true;
}

void view_start_at(struct view *view, int64_t time, bool paused)
{
    struct playback *playback = &view->scene.playback;
    if (time < playback->end - playback->origin)
        playback->now = playback->origin + time;
    else
        playback_follow(playback);
    playback->paused = paused;
    playback->following &= !paused;
    scene_settle(&view->scene);
}

bool view_tick(struct view *view, int64_t clock)
{
    struct scene *scene = &view->scene;
    struct playback *playback = &scene->playback, before = *playback;
    int64_t elapsed = scene->clock ? MIN(clock - scene->clock, SECOND) : 0; /* or it was stopped */
    scene->clock = clock;
    if (!scene->recording)
        return !scene->statistics;

    /* In this order, so that nothing is appended after the last look. */
    bool live = before.live && recording_live(scene->recording);
    bool grown = before.live && recording_follow(scene->recording);
    playback_advance(playback, extent(scene), live, elapsed);
    if (live != before.live || playback->origin != before.origin)
        forget(scene);
    if (scene->launched && !live && arrlen(scene->catalog->processes) == 0)
        scene->outcome = OUTCOME_LEAVE;

    bool behind = !interval_same(view->profile.range, playback_range(playback));
    bool due = behind && (!playback_moving(playback) || playback->origin != before.origin ||
                          throttle_due(scene->history, playback->following, clock, 2 * PLAY_EVERY,
                                       4 * SECOND));
    if (due)
        scene_renew(scene);
    return grown || due || live != before.live || playback->now != before.now;
}

int64_t view_patience(const struct view *view)
{
    if (!view->scene.recording)
        return view->scene.statistics ? -1 : SCENE_REFRESH;
    if (!playback_moving(&view->scene.playback))
        return -1;
    return view->scene.playback.following ? FOLLOW_EVERY : PLAY_EVERY;
}

void view_draw(struct view *view, int width, int height)
{
    struct scene *scene = &view->scene;
    int64_t start = host_clock(CLOCK_THREAD_CPUTIME_ID);
    view->canvas.theme = theme_for_depth(&view->theme, view->canvas.depth);
    view->canvas.theme.patterns |= view->settings.patterns;
    canvas_reset(&view->canvas, width, height);
    arrclear(view->surface.hotspots);
    view->surface.sorted_by = 0;
    scene->offer.screen = SCREENS;
    scene->diagnosis.wanted = false;

    const struct playback *playback = &scene->playback;
    struct profile *profile = &view->profile;
    profile->now = playback->now;
    profile->selected = playback_has_selection(playback);
    profile->growing = !profile->selected && (playback->live || playback->now < playback->end);
    profile->scope = scene->spot.scope;
    profile->subject = scene->spot.subject;
    profile->failure.text[0] = '\0';

    frame_draw(scene, &view->prompt);
    view->surface.seek = SEEK_NONE;
    profile_trim(profile);
    scene->history.cost = MAX(scene->history.cost, host_clock(CLOCK_THREAD_CPUTIME_ID) - start);
}

bool view_diagnosis_due(const struct view *view)
{
    return diagnosis_due(&view->scene.diagnosis, &view->scene.playback, view->scene.clock);
}

void view_diagnose(struct view *view, const struct recording_cancel *cancel)
{
    struct scene *scene = &view->scene;
    diagnosis_renew(&scene->diagnosis, scene->recording, playback_range(&scene->playback),
                    scene->clock, cancel);
}
