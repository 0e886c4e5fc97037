/* Ranks, nodes or threads against time, from the whole run down to single calls. */
#include "ui/screens/scene.h"

#include "profile/doing.h"
#include "ui/widgets/list.h"
#include "ui/widgets/overlay.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

struct window {
    int64_t span;          /* the time across; 0 for the whole range */
    int64_t until;         /* at the right edge; 0 moves with the range */
    int64_t instant;       /* under the cursor; 0 for the right edge */
    int32_t find;          /* 1 + a process to move the cursor to */
    struct interval shown; /* as it was last drawn, */
    int64_t step;          /* with bins of this time */
};

SPOT_STATE(struct window)

struct spot timeline_spot(int32_t process, struct interval range)
{
    struct spot spot = {.screen = SCREEN_TIMELINE};
    int64_t span = range.to - range.from;
    if (span > 0)
        *state(&spot) = (struct window){span, range.to, .instant = range.from + span / 2};
    state(&spot)->find = process + 1;
    return spot;
}

/* The cursor, as it was drawn. */
struct focus {
    struct lanes lanes;
    struct lane lane;
    int bin, member;
    struct interval time;
    struct spans *spans;
    const struct span *span;
};

static enum grouping grouping_of(const struct spot *spot)
{
    return (spot->group + (scope_find(&spot->scope, DIMENSION_PROCESS) ? GROUPING_THREAD : 0)) %
           GROUPINGS;
}

static bool lane_matches(const void *context, int index, const char *text)
{
    const struct lanes *lanes = context;
    struct lane lane = activity_lane(lanes->activity, lanes->fold, index);
    char label[DIMENSION_LABEL_SIZE];
    for (int member = lane.first; member < lane.first + lane.count; member++) {
        activity_label(lanes->profile, lanes->activity, member, 1, label);
        if (lanes->grouping == GROUPING_RANK ? strcmp(label, text) == 0
                                             : strcasestr(label, text) != NULL)
            return true;
    }
    return false;
}

/* The call that fills most of the column, or any call rather than the time between calls. */
static const struct span *span_under(const struct scene *scene, const struct focus *focus)
{
    struct wire_range range = overlay_spans(&focus->lanes, focus->spans, focus->member);
    const struct span *best = NULL;
    int64_t most = -1, column = focus->time.to - focus->time.from;
    int calls = 0;
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        const struct span *span = &focus->spans->list[i];
        int64_t overlap = MIN(span->end, focus->time.to) - MAX(span->begin, focus->time.from);
        if (overlap < 0 || (overlap == 0 && span->end > span->begin))
            continue;
        calls += wire_in_mpi(span->key.kind);
        overlap += wire_in_mpi(span->key.kind) && span->end - span->begin < column ? column : 0;
        if (overlap > most) {
            most = overlap;
            best = span;
        }
    }
    bool traced = scene->catalog->job.flags & WIRE_JOB_TRACE;
    return calls <= 3 && best && (traced || 2 * (best->end - best->begin) >= column) ? best : NULL;
}

static void place_cursor(struct scene *scene, struct focus *focus)
{
    struct spot *spot = &scene->spot;
    struct cursor *cursor = spot_cursor(spot);
    const struct lanes *lanes = &focus->lanes;
    struct ruler ruler = lanes->ruler;
    for (int member = 0; state(spot)->find && member < lanes->activity->count; member++)
        if (lanes->activity->members[member].process == (uint32_t)state(spot)->find - 1)
            cursor->row = member / lanes->fold;
    state(spot)->find = 0;
    surface_seek(scene->surface, &cursor->row, lanes->count, lane_matches, lanes);
    cursor->row = CLAMP(cursor->row, 0, lanes->count - 1);

    int64_t bin =
        state(spot)->instant ? (state(spot)->instant - ruler.from) / ruler.step : ruler.bins;
    focus->bin = (int)CLAMP(bin, 0, ruler.bins - 1);
    focus->time.from = ruler.from + focus->bin * ruler.step;
    focus->time.to = focus->time.from + ruler.step;
    focus->lane = activity_lane(lanes->activity, lanes->fold, cursor->row);
    focus->member = activity_shown(lanes->activity, focus->lane, focus->bin);
    focus->span = span_under(scene, focus);
}

static void mark_untraced(struct panel *panel, const struct focus *focus)
{
    struct canvas *canvas = panel->surface->canvas;
    struct ruler ruler = focus->lanes.ruler;
    for (size_t i = 0; i < arrlenu(focus->spans->untraced); i++) {
        struct interval gap = focus->spans->untraced[i];
        int last = (int)ruler_column(ruler, MIN(gap.to, ruler_end(ruler)) - 1);
        for (int x = (int)ruler_column(ruler, MAX(gap.from, ruler.from)); x <= last; x++)
            canvas_put(canvas, focus->lanes.plot.x + x, panel->bottom.y, '~',
                       canvas_style(canvas, ROLE_WARNING));
    }
}

static void draw_cursor(struct scene *scene, struct panel *panel, const struct focus *focus)
{
    struct canvas *canvas = scene->canvas;
    const struct lanes *lanes = &focus->lanes;
    struct ruler ruler = lanes->ruler;
    int row = spot_cursor(&scene->spot)->row, x = lanes->plot.x + focus->bin * ruler.stretch;
    struct rect lane = chart_lane(lanes, row);
    for (int y = lane.y; y < lane.y + lane.height; y++) {
        uint32_t under = canvas_cell(canvas, x, y)->glyph;
        if (under < 0x80 && isalnum((int)under)) /* a name stays readable */
            canvas_tint(canvas, (struct rect){x, y, 1, 1}, ROLE_MATCH);
        else
            canvas_put(canvas, x, y, L'┃',
                       (struct style){.foreground = canvas_style(canvas, ROLE_STRONG).foreground});
    }
    ruler_point(canvas, x, panel->bottom.y);
    panel_select(panel, rect_row(lanes->labels, row * lanes->pitch + (lanes->height - 1) / 2));

    if (scene->playback.marked) {
        int mark = lanes->plot.x +
                   (int)CLAMP(ruler_column(ruler, scene->playback.mark), 0, lanes->plot.width - 1);
        canvas_tint(canvas, (struct rect){MIN(mark, x), panel->bottom.y, abs(mark - x) + 1, 1},
                    ROLE_MATCH);
    }
    for (int index = 0; index < lanes->count; index++)
        surface_hotspot(scene->surface,
                        (struct rect){panel->inside.x, chart_lane(lanes, index).y,
                                      panel->inside.width, lanes->pitch},
                        ACTION_PICK_ROW, index);
    for (int bin = 0; bin < ruler.bins; bin++)
        surface_hotspot(scene->surface,
                        (struct rect){lanes->plot.x + bin * ruler.stretch, lanes->plot.y,
                                      ruler.stretch, lanes->plot.height + 1},
                        ACTION_PICK_COLUMN, bin);
}

static void draw_shares(struct pen pen, const struct focus *focus)
{
    struct activity_cell cell = activity_cell(focus->lanes.activity, focus->member, focus->bin);
    const double *times = cell.times;
    double total = state_total(times);
    if (total == 0)
        pen_text(&pen, ROLE_DIM, "Nothing was recorded here.");
    for (int i = 0; i < STATES; i++) {
        enum state shown = (i + STATE_COMPUTE) % STATES;
        if (!(times[shown] > 0))
            continue;
        state_swatch(&pen, shown);
        pen_print(&pen, ROLE_DIM, "%s ", state_looks[shown].name);
        pen_print(&pen, ROLE_TEXT, "%s%s", shown == STATE_WAIT ? "~" : "",
                  human_percent(times[shown] / total).text);
        pen_take(&pen, 2);
    }
}

static void draw_span_facts(struct scene *scene, struct rect area, const struct focus *focus)
{
    const struct span *span = focus->span;
    bool call = wire_in_mpi(span->key.kind);
    char text[DIMENSION_LABEL_SIZE];
    struct pen pen = pen_at(scene->canvas, area, 0);
    pen_print(&pen, ROLE_STRONG, "%s  ", overlay_name(scene->catalog, &span->key, text));
    widget_fact(&pen,
                (call ? span->returned : span->end < ruler_end(focus->lanes.ruler)) ? "took"
                                                                                    : "at least",
                human_time((double)(span->end - span->begin)).text);
    if (span->wait > 0)
        widget_fact(&pen, span->seen > span->begin ? "waited at least" : "waited",
                    widget_value(STATISTIC_WAIT, (double)span->wait, span->guessed).text);
    if (span->key.site >= WIRE_FIRST_ID)
        widget_fact(&pen, call ? "at" : "after",
                    dimension_label(scene->catalog, DIMENSION_SITE, span->key.site, text));
    widget_fact(
        &pen, "from",
        widget_instant(span->begin - scene->playback.origin, (focus->time.to - focus->time.from))
            .text);
    for (size_t i = 0; i < span->leg_count && (int)i + 1 < area.height; i++) {
        pen = pen_at(scene->canvas, area, (int)i + 1);
        if ((int)i + 2 == area.height && i + 1 < span->leg_count) {
            snprintf(text, sizeof text, " and %zu more", span->leg_count - i - 1);
            pen_right(&pen, ROLE_DIM, text);
        }
        pen_text(&pen, ROLE_TEXT, doing_leg(scene->catalog, &span->legs[i], text));
    }
}

/* The calls that took most of the column's time. */
static void draw_top_calls(struct scene *scene, struct rect area, const struct focus *focus)
{
    struct query query = {{SPEC_AXIS(DIMENSION_TYPE, DIMENSION_SITE), .statistic = STATISTIC_TIME},
                          .filters = &FILTER_MPI,
                          .filter_count = 1,
                          .from = focus->time.from,
                          .to = focus->time.to};
    scene->profile->scope = activity_scope(scene->profile, focus->lanes.activity, focus->member, 1);
    const struct table *table = &profile_query(scene->profile, query)->table;
    scene->profile->scope = scene->spot.scope;
    struct list_place *order = NULL;
    for (size_t row = 0; row < table->rows.count; row++)
        arrput(order, ((struct list_place){table_value(table, STATISTIC_TIME, row, 0), NULL, row}));
    list_sort(order, true);
    for (int y = 0; y < MIN(area.height, arrlen(order)) && order[y].number > 0; y++) {
        char site[DIMENSION_LABEL_SIZE];
        struct pen pen = pen_at(scene->canvas, area, y);
        pen_print(&pen, ROLE_TEXT, "%7s in ", human_time(order[y].number).text);
        pen_print(&pen, ROLE_STRONG, "%s ",
                  catalog_type_name(scene->catalog,
                                    (uint32_t)table_key(&table->rows, order[y].index, 0)));
        pen_text(&pen, ROLE_DIM,
                 dimension_label(scene->catalog, DIMENSION_SITE,
                                 table_key(&table->rows, order[y].index, 1), site));
    }
    arrfree(order);
}

static void draw_details(struct scene *scene, struct panel *panel, const struct focus *focus)
{
    const struct activity *activity = focus->lanes.activity;
    struct rect area = panel->inside;
    char label[DIMENSION_LABEL_SIZE], title[DIMENSION_LABEL_SIZE + 80];
    snprintf(title, sizeof title, "%s%s at %s", activity->grouping == GROUPING_NODE ? "" : "Rank ",
             activity_label(scene->profile, activity, focus->member, 1, label),
             widget_instant(focus->time.from - scene->playback.origin, activity->step).text);
    panel_title(panel, title);
    if (activity->grouping != GROUPING_NODE)
        panel_remark(panel, "on %s",
                     dimension_label(scene->catalog, DIMENSION_HOST,
                                     activity->members[focus->member].node, label));
    if (focus->spans->untraced)
        panel_remark(panel, "at ~ the trace has only totals");
    if (!focus->span || area.height > 3)
        draw_shares(pen_at(scene->canvas, rect_top(&area, 1), 0), focus);
    if (area.height > 0)
        (focus->span ? draw_span_facts : draw_top_calls)(scene, area, focus);
}

/* A folded lane unfolds, and a node opens into its ranks, at the same zoom. */
static void offer_lane(struct scene *scene, const struct focus *focus)
{
    const struct activity *activity = focus->lanes.activity;
    struct scope scope =
        activity_scope(scene->profile, activity, focus->lane.first, focus->lane.count);
    if (focus->lane.count == 1 && activity->grouping != GROUPING_NODE) {
        scene_offer(scene, scope);
        return;
    }
    scene->offer = (struct spot){SCREEN_TIMELINE, .scope = scope};
    *state(&scene->offer) = *state(&scene->spot);
    scene->offer.group =
        focus->lane.count > 1 && !scope_find(&scope, DIMENSION_PROCESS) ? scene->spot.group : 0;
    if (activity->grouping != GROUPING_NODE)
        state(&scene->offer)->find = (int32_t)activity->members[focus->member].process + 1;
}

static void draw(struct scene *scene, struct rect area)
{
    struct spot *spot = &scene->spot;
    enum grouping grouping = grouping_of(spot);
    const struct lane_shape shape = {.tallest = 8, .gap = 6};
    size_t members = activity_members(scene->profile, grouping);
    int rows = area.height - 2 - (area.height >= 30 ? 6 : area.height >= 14 ? 4 : 3);
    struct rect below = rect_bottom(&area, area.height - 2 - chart_rows(members, rows, shape));
    struct panel panel = panel_draw(scene->surface, area, true),
                 details = panel_draw(scene->surface, below, true);
    panel_title(&panel, (const char *[]){"Ranks", "Nodes", "Threads"}[grouping]);
    struct focus focus = {chart_split(scene->profile, panel.inside, grouping), .span = NULL};
    int width = focus.lanes.plot.width;
    struct ruler ruler =
        state(spot)->span
            ? ruler_window(scene->profile, width, members, state(spot)->span,
                           state(spot)->until ? state(spot)->until : scene->profile->range.to)
            : ruler_whole(scene->profile, width, members);
    state(spot)->shown = ruler_range(ruler);
    state(spot)->step = ruler.step;
    chart_lanes(&panel, &focus.lanes, ruler, shape);
    panel_hints(&details, (struct hint[]){{ACTION_ZOOM_IN, "zoom in"},
                                          {ACTION_ZOOM_OUT, "out"},
                                          {ACTION_MARK, "range"},
                                          {ACTION_GROUP, "by rank, node, thread"},
                                          {ACTION_OPEN, "open"},
                                          {0}});
    if (focus.lanes.count == 0)
        return;
    focus.spans = scene_kept(scene, sizeof *focus.spans);
    spans_read(focus.spans, scene->profile, state(spot)->shown);
    place_cursor(scene, &focus);
    overlay_draw(scene->canvas, &focus.lanes, focus.spans, focus.span);
    mark_untraced(&panel, &focus);
    draw_cursor(scene, &panel, &focus);
    draw_details(scene, &details, &focus);
    offer_lane(scene, &focus);
}

static int64_t instant_of(struct spot *spot)
{
    struct interval shown = state(spot)->shown;
    return CLAMP(state(spot)->instant ? state(spot)->instant : shown.to, shown.from, shown.to - 1);
}

/* Past an edge the window moves too: by a quarter, so that not every key takes a query. */
static void move_to(struct scene *scene, int64_t time)
{
    struct spot *spot = &scene->spot;
    struct interval shown = state(spot)->shown;
    int64_t span = shown.to - shown.from;
    state(spot)->instant = time =
        CLAMP(time, scene->profile->range.from + 1, scene->profile->range.to - 1);
    state(spot)->until = time < shown.from  ? time + span * 3 / 4
                         : time >= shown.to ? time + span / 4
                                            : shown.to;
}

/* The cursor keeps its time, and comes to the middle. At the growing end it stays there. */
static void zoom(struct scene *scene, bool in)
{
    struct spot *spot = &scene->spot;
    int64_t span = state(spot)->span ? state(spot)->span
                                     : scene->profile->range.to - scene->profile->range.from;
    if (in && state(spot)->step <= 1)
        return;
    span = in ? span / 2 : span * 2;
    state(spot)->span =
        span < scene->profile->range.to - scene->profile->range.from ? MAX(span, 1) : 0;
    state(spot)->until = state(spot)->instant ? instant_of(spot) + span / 2 : 0;
}

static bool act(struct scene *scene, enum action action, int64_t argument)
{
    struct spot *spot = &scene->spot;
    int64_t step = state(spot)->step, page = (state(spot)->shown.to - state(spot)->shown.from) / 4;
    int64_t instant = instant_of(spot);
    if (step == 0)
        return false;
    if (action == ACTION_LEFT || action == ACTION_RIGHT)
        move_to(scene, instant + (action == ACTION_LEFT ? -step : step));
    else if (action == ACTION_PAGE_UP || action == ACTION_PAGE_DOWN)
        move_to(scene, instant + (action == ACTION_PAGE_UP ? -page : page));
    else if (action == ACTION_PICK_COLUMN)
        move_to(scene, state(spot)->shown.from + argument * step + step / 2);
    else if (action == ACTION_FIRST)
        move_to(scene, scene->profile->range.from);
    else if (action == ACTION_ZOOM_IN || action == ACTION_ZOOM_OUT)
        zoom(scene, action == ACTION_ZOOM_IN);
    else if (action == ACTION_MARK) {
        playback_mark(&scene->playback, instant);
        scene_settle(scene);
        state(spot)->span = scene->playback.marked ? state(spot)->span : 0;
    } else if (action == ACTION_LAST || action == ACTION_NOW)
        state(spot)->instant = state(spot)->until = 0;
    else
        return false;
    return action != ACTION_NOW;
}

static void release(void *spans)
{
    spans_free(spans);
}

const struct screen screen_timeline = {
    "Timeline",
    "Time in MPI rises from the bottom of each lane. Left, Right, PgUp and PgDn move the cursor, "
    "and zooming in ends at single calls: the long ones, or under --trace all, with their "
    "messages. A "
    "row for several ranks shows the one farthest from the median; Enter unfolds it.",
    .draw = draw,
    .act = act,
    .release = release,
};
