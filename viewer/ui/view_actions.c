/* What keys and clicks do to a view, unless its screen has a meaning of its own for them. */
#include "ui/view.h"

#include "base/array.h"

#include <stdio.h>

enum { WHEEL_ROWS = 3, SEEKS_PER_RUN = 20 };

void view_switch(struct view *view, enum screen_id screen)
{
    struct scene *scene = &view->scene;
    struct spot next = scene_spot(scene, screen);
    if (scene->spot.screen < SCREEN_TABS && arrlen(scene->trail) == 0)
        view->resting[scene->spot.screen] = scene->spot;

    /* A scope stays until Esc undoes the step that set it. Other steps are forgotten. */
    if (next.scope.count == 0)
        arrclear(scene->trail);
    scene->spot = next.scope.count == 0 && screen < SCREEN_TABS ? view->resting[screen] : next;
}

static void go_back(struct view *view)
{
    struct scene *scene = &view->scene;
    struct playback *playback = &scene->playback;
    if (scene->spot.filter[0])
        scene->spot.filter[0] = '\0';
    else if (playback->marked)
        playback->marked = false;
    else if (arrlen(scene->trail) > 0)
        scene->spot = arrpop(scene->trail);
    else if (view->canvas.search[0])
        view->canvas.search[0] = '\0';
    else if (playback_has_selection(playback)) {
        playback->selected = (struct interval){0};
        scene_settle(scene);
    } else if (scene->path)
        view_switch(view, SCREEN_OVERVIEW);
}

static bool move(struct view *view, enum action action, int64_t argument)
{
    struct spot *spot = &view->scene.spot;
    struct cursor *cursor = spot_cursor(spot);
    int parts = MAX(1, view_screens[spot->screen]->parts);
    switch (action) {
    case ACTION_UP:
    case ACTION_DOWN:
        cursor->row += action == ACTION_UP ? -1 : 1;
        return true;
    case ACTION_LEFT:
    case ACTION_RIGHT:
        cursor->column += action == ACTION_LEFT ? -1 : 1;
        return true;
    case ACTION_PAGE_UP:
    case ACTION_PAGE_DOWN:
        cursor->row += action == ACTION_PAGE_UP ? -cursor->page : cursor->page;
        return true;
    case ACTION_FIRST:
    case ACTION_LAST:
        cursor->row = action == ACTION_FIRST ? 0 : CURSOR_FAR;
        return true;
    case ACTION_PICK_ROW:
    case ACTION_PICK_COLUMN:
        *(action == ACTION_PICK_ROW ? &cursor->row : &cursor->column) = (int)argument;
        return true;
    case ACTION_NEXT_PART:
    case ACTION_PREVIOUS_PART:
        spot->part = (spot->part + (action == ACTION_NEXT_PART ? 1 : parts - 1)) % parts;
        return true;
    case ACTION_PICK_PART:
        spot->part = (int)argument;
        return true;
    case ACTION_OPEN:
        if (view->scene.offer.screen != SCREENS)
            scene_enter(&view->scene, view->scene.offer);
        return true;
    case ACTION_BACK:
        go_back(view);
        return true;
    case ACTION_SCREEN:
        if (view->scene.path)
            view_switch(view, argument);
        return true;
    default:
        return false;
    }
}

static void step(struct playback *playback, int64_t by)
{
    playback_seek(playback, playback->now + by);
    playback->paused = true;
}

static bool play(struct view *view, enum action action, int64_t argument)
{
    struct playback *playback = &view->scene.playback;
    int64_t sample = MAX(view->scene.catalog->job.interval, MILLISECOND);
    int64_t leap = MAX(sample, (playback->end - playback->origin) / SEEKS_PER_RUN);
    switch (action) {
    case ACTION_PAUSE:
        playback_toggle(playback);
        break;
    case ACTION_STEP_BACK:
    case ACTION_STEP:
        step(playback, action == ACTION_STEP ? sample : -sample);
        break;
    case ACTION_REWIND:
    case ACTION_FORWARD:
        playback_seek(playback, playback->now + (action == ACTION_FORWARD ? leap : -leap));
        break;
    case ACTION_START:
    case ACTION_SEEK:
        playback_seek(playback, action == ACTION_SEEK ? argument : playback->origin);
        break;
    case ACTION_SLOWER:
    case ACTION_FASTER:
        playback_shift(playback, action == ACTION_FASTER ? 1 : -1);
        playback->following &= action == ACTION_FASTER;
        return true;
    case ACTION_JUMP:
        view->prompt = prompt_open(&view->scene, PROMPT_JUMP);
        return true;
    case ACTION_MARK:
        playback_mark(playback, playback->now);
        break;
    case ACTION_NOW:
    case ACTION_UNMARK:
        if (action == ACTION_NOW)
            playback_follow(playback);
        playback->selected = (struct interval){0};
        playback->marked = false;
        break;
    default:
        return false;
    }
    scene_settle(&view->scene);
    return true;
}

static bool look(struct view *view, enum action action, int64_t argument)
{
    struct scene *scene = &view->scene;
    struct cursor *cursor = spot_cursor(&scene->spot);
    switch (action) {
    case ACTION_SEARCH:
    case ACTION_FILTER:
        view->prompt = prompt_open(scene, action == ACTION_SEARCH ? PROMPT_SEARCH : PROMPT_FILTER);
        return true;
    case ACTION_TABLE:
        if (scene->path)
            view->prompt = prompt_open(scene, PROMPT_TABLE);
        return true;
    case ACTION_NEXT_MATCH:
    case ACTION_PREVIOUS_MATCH:
        view->surface.seek = action == ACTION_NEXT_MATCH ? SEEK_NEXT : SEEK_PREVIOUS;
        return true;
    case ACTION_SORT_BY:
        cursor->inverted = cursor->sort == argument && !cursor->inverted;
        cursor->sort = (int)argument;
        return true;
    case ACTION_INVERT:
        cursor->inverted = !cursor->inverted;
        return true;
    case ACTION_TRANSPOSE:
        *cursor = (struct cursor){
            .row = cursor->column, .column = cursor->row, .transposed = !cursor->transposed};
        return true;
    case ACTION_GROUP:
    case ACTION_MEASURE:
        ++*(action == ACTION_GROUP ? &scene->spot.group : &scene->spot.measure);
        return true;
    default:
        return false;
    }
}

/* The headings that a click sorts by are also those that the keys go through. */
static void sort_on(struct view *view, int direction)
{
    struct cursor *cursor = spot_cursor(&view->scene.spot);
    int *columns = NULL, at = -1;
    for (size_t i = 0; i < arrlenu(view->surface.hotspots); i++) {
        if (view->surface.hotspots[i].action != ACTION_SORT_BY)
            continue;
        if (view->surface.hotspots[i].argument == view->surface.sorted_by)
            at = (int)arrlen(columns);
        arrput(columns, (int)view->surface.hotspots[i].argument);
    }
    int count = (int)arrlen(columns);
    if (count > 0) {
        cursor->sort = columns[((at < 0 && direction < 0 ? 0 : at) + direction + count) % count];
        cursor->inverted = false;
    }
    arrfree(columns);
}

static void remember(struct view *view, const char *what, const char *value)
{
    struct error error;
    if (view->forgetful || settings_save(&view->settings, &error))
        surface_say(&view->surface, ROLE_TEXT, "%s: %s", what, value);
    else
        surface_say(&view->surface, ROLE_WARNING, "%s: %s, but only for now: %s", what, value,
                    error.text);
}

static void next_theme(struct view *view)
{
    struct error error;
    char *name = theme_after(view->theme.name, view->themes);
    if (theme_load(name, view->themes, &view->theme, &error)) {
        snprintf(view->settings.theme, sizeof view->settings.theme, "%s", name);
        remember(view, "Theme", name);
    } else {
        /* Keep the look, but go on from here, or a faulty theme would bar those after it. */
        snprintf(view->theme.name, sizeof view->theme.name, "%s", name);
        surface_say(&view->surface, ROLE_BAD, "%s", error.text);
    }
    free(name);
}

static void toggle(struct view *view, const char *what, bool *setting)
{
    *setting = !*setting;
    remember(view, what, *setting ? "on" : "off");
}

static void manage(struct view *view, enum action action, int64_t argument)
{
    struct scene *scene = &view->scene;
    switch (action) {
    case ACTION_SORT_NEXT:
    case ACTION_SORT_PREVIOUS:
        sort_on(view, action == ACTION_SORT_NEXT ? 1 : -1);
        break;
    case ACTION_THEME:
        next_theme(view);
        break;
    case ACTION_PATTERNS:
        toggle(view, "Patterns in every theme", &view->settings.patterns);
        break;
    case ACTION_MOUSE:
        toggle(view, "Mouse", &view->settings.mouse);
        break;
    case ACTION_HELP:
        scene_enter(scene, scene_spot(scene, SCREEN_HELP));
        break;
    case ACTION_ANSWER:
        prompt_press(&view->prompt, scene, (uint32_t)argument);
        break;
    case ACTION_QUIT:
        if (scene->playback.live)
            view->prompt = prompt_open(scene, PROMPT_QUIT);
        else
            scene->outcome = OUTCOME_LEAVE;
        break;
    default:
        break;
    }
}

static void act(struct view *view, enum action action, int64_t argument)
{
    struct scene *scene = &view->scene;
    const struct screen *screen = view_screens[scene->spot.screen];
    if (scene->spot.screen == SCREEN_HELP &&
        (action == ACTION_HELP || (action == ACTION_QUIT && arrlen(scene->trail))))
        action = ACTION_BACK;
    if ((screen->act && screen->act(scene, action, argument)) || move(view, action, argument) ||
        (scene->recording && play(view, action, argument)) || look(view, action, argument))
        return;
    manage(view, action, argument);
}

static void click(struct view *view, struct press press)
{
    for (size_t i = 0; i < arrlenu(view->surface.hotspots); i++)
        if (rect_holds(view->surface.hotspots[i].rect, press.x, press.y))
            act(view, view->surface.hotspots[i].action, view->surface.hotspots[i].argument);
}

enum action view_press(struct view *view, struct press press)
{
    int place = 0;
    enum action action = keymap_action(press.key, &place);
    view->surface.notice.text[0] = '\0';
    if (press.key == PRESS_CLICK)
        click(view, press);
    else if (press.key == PRESS_WHEEL_UP || press.key == PRESS_WHEEL_DOWN)
        for (int row = 0; row < WHEEL_ROWS; row++)
            act(view, press.key == PRESS_WHEEL_UP ? ACTION_UP : ACTION_DOWN, 0);
    else if (view->prompt.kind)
        prompt_press(&view->prompt, &view->scene, press.key);
    else
        act(view, action, place);
    return action;
}
