/* What keys and clicks do to a view, unless its screen has a meaning of its own for them. */
#include "base/array.h"
#include "ui/prompt.h"
#include "ui/view.h"

#include <stdio.h>

enum { WHEEL_ROWS = 3, SEEKS_PER_RUN = 20 };

struct spot view_spot(const struct view *view, const struct screen *screen)
{
    return (struct spot){.screen = screen, .scope = view->spot.scope};
}

void view_offer(struct view *view, struct scope scope)
{
    const struct filter *rank = scope_find(&scope, DIMENSION_RANK);
    if (rank && rank->low == rank->high && arrlen(view->catalog->steps) == 1) {
        int32_t process = catalog_peer(view->catalog, 0, (int32_t)rank->low);
        if (process >= 0)
            scope.filters[rank - scope.filters] = FILTER_IS(DIMENSION_PROCESS, process);
    }
    if (scope.count > 0)

        view->offer = (struct spot){scope_find(&scope, DIMENSION_THREAD)    ? &screen_calls
                                    : scope_find(&scope, DIMENSION_PROCESS) ? &screen_rank
                                                                            : &screen_overview,
                                    .scope = scope};
}

void view_enter(struct view *view, struct spot spot)
{
    arrput(view->trail, view->spot);
    view->spot = spot;
}

static struct spot *resting_spot(struct view *view, const struct screen *screen)
{
    int tab = screen_tab(screen);
    return tab < 0 ? NULL : &view->resting[tab];
}

void view_switch(struct view *view, const struct screen *screen)
{
    struct spot *left = resting_spot(view, view->spot.screen), *found = resting_spot(view, screen);
    struct spot next = view_spot(view, screen);
    if (left && arrlen(view->trail) == 0)
        *left = view->spot;
    /* A scope stays until Esc undoes the step that set it. Other steps are forgotten. */
    if (next.scope.count == 0) {
        arrclear(view->trail);
        if (found && found->screen)
            next = *found;
    }
    view->spot = next;
}

static void go_back(struct view *view)
{
    struct playback *playback = &view->playback;
    if (view->spot.filter[0])
        view->spot.filter[0] = '\0';
    else if (playback->marked)
        playback->marked = false;
    else if (arrlen(view->trail) > 0)
        view->spot = arrpop(view->trail);
    else if (view->search[0])
        view->search[0] = '\0';
    else if (playback_has_selection(playback))
        view_act(view, ACTION_UNMARK, 0);
    else if (view->path)
        view_switch(view, &screen_overview);
}

static bool move(struct view *view, enum action action, int64_t argument)
{
    struct spot *spot = &view->spot;
    struct cursor *cursor = spot_cursor(spot);
    int parts = MAX(1, spot->screen->parts);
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
        if (view->offer.screen)
            view_enter(view, view->offer);
        return true;
    case ACTION_BACK:
        go_back(view);
        return true;
    case ACTION_SCREEN:
        if (view->path)
            view_switch(view, screens[argument]);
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
    struct playback *playback = &view->playback;
    int64_t sample = MAX(view->catalog->job.interval, MILLISECOND);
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
        prompt_open(view, PROMPT_JUMP);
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
    view_settle(view);
    return true;
}

static bool look(struct view *view, enum action action, int64_t argument)
{
    struct cursor *cursor = spot_cursor(&view->spot);
    switch (action) {
    case ACTION_SEARCH:
    case ACTION_FILTER:
        prompt_open(view, action == ACTION_SEARCH ? PROMPT_SEARCH : PROMPT_FILTER);
        return true;
    case ACTION_TABLE:
        if (view->path)
            prompt_open(view, PROMPT_TABLE);
        return true;
    case ACTION_NEXT_MATCH:
    case ACTION_PREVIOUS_MATCH:
        view->seek = action == ACTION_NEXT_MATCH ? SEEK_NEXT : SEEK_PREVIOUS;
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
        ++*(action == ACTION_GROUP ? &view->spot.group : &view->spot.measure);
        return true;
    default:
        return false;
    }
}

/* The headings that a click sorts by are also those that the keys go through. */
static void sort_on(struct view *view, int direction)
{
    struct cursor *cursor = spot_cursor(&view->spot);
    int *columns = NULL, at = -1;
    for (size_t i = 0; i < arrlenu(view->hotspots); i++) {
        if (view->hotspots[i].action != ACTION_SORT_BY)
            continue;
        if (view->hotspots[i].argument == view->sorted_by)
            at = (int)arrlen(columns);
        arrput(columns, (int)view->hotspots[i].argument);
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
        view_say(view, ROLE_TEXT, "%s: %s", what, value);
    else
        view_say(view, ROLE_WARNING, "%s: %s, but only for now: %s", what, value, error.text);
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
        view_say(view, ROLE_BAD, "%s", error.text);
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
        view_enter(view, view_spot(view, &screen_help));
        break;
    case ACTION_ANSWER:
        prompt_press(view, (uint32_t)argument);
        break;
    case ACTION_QUIT:
        if (view->playback.live)
            prompt_open(view, PROMPT_QUIT);
        else
            view->outcome = OUTCOME_LEAVE;
        break;
    default:
        break;
    }
}

void view_act(struct view *view, enum action action, int64_t argument)
{
    const struct screen *screen = view->spot.screen;
    if ((screen->act && screen->act(view, action, argument)) || move(view, action, argument) ||
        (view->recording && play(view, action, argument)) || look(view, action, argument))
        return;
    manage(view, action, argument);
}

static void click(struct view *view, struct press press)
{
    for (size_t i = 0; i < arrlenu(view->hotspots); i++)
        if (rect_holds(view->hotspots[i].rect, press.x, press.y))
            view_act(view, view->hotspots[i].action, view->hotspots[i].argument);
}

enum action view_press(struct view *view, struct press press)
{
    int place = 0;
    enum action action = keymap_action(press.key, &place);
    view->notice.text[0] = '\0';
    if (press.key == PRESS_CLICK)
        click(view, press);
    else if (press.key == PRESS_WHEEL_UP || press.key == PRESS_WHEEL_DOWN)
        for (int row = 0; row < WHEEL_ROWS; row++)
            view_act(view, press.key == PRESS_WHEEL_UP ? ACTION_UP : ACTION_DOWN, 0);
    else if (view->prompt)
        prompt_press(view, press.key);
    else
        view_act(view, action, place);
    return action;
}
