/* Functions, call sites and regions, with the details of the one under the cursor. */
#include "base/utf8.h"
#include "ui/calls.h"
#include "ui/chart.h"
#include "ui/source.h"
#include "ui/summary.h"

#include <math.h>
#include <stdio.h>

enum { CLASSES = 66, LEAST_CLASSES = 8 };

static struct short_text length_edge(int class)
{
    return human_time(ldexp(1, class));
}

static struct short_text size_edge(int class)
{
    return human_bytes(class < WIRE_SIZE_ONE_BYTE ? 0 : ldexp(1, class - WIRE_SIZE_ONE_BYTE));
}

/* Counts of calls in classes that each hold twice what the one before does. */
static const struct histogram {
    const char *title, *empty;
    enum dimension dimension;
    int first_class;
    struct short_text (*edge)(int class);
    enum role role;
} histograms[] = {
    {"Duration", "No call has returned.", DIMENSION_LENGTH, 0, length_edge, ROLE_COLLECTIVE},
    {"Message size", "No messages.", DIMENSION_SIZE, WIRE_SIZE_EMPTY, size_edge, ROLE_P2P},
};

/* One query serves every row of the list, so that moving the cursor takes none. */
static void count_classes(struct view *view, const struct histogram *histogram,
                          const struct call *call, double counts[CLASSES])
{
    const struct table *table =
        &view_query(
             view,
             (struct query){
                 .spec = {calls_axis(call->sort), {1, {histogram->dimension}}, STATISTIC_COUNT},
                 .filters = &FILTER_MPI,
                 .filter_count = 1,
                 .sketch = true,
             })
             ->table;
    for (size_t row = 0; row < table->rows.count; row++)
        for (size_t column = 0; column < table->columns.count; column++) {
            int64_t class = table_key(&table->columns, column, 0);
            if (class >= histogram->first_class && class < CLASSES && calls_holds(call, table, row))
                counts[class] += table_value(table, STATISTIC_COUNT, row, column);
        }
}

static void draw_classes(struct panel *panel, const struct histogram *histogram,
                         const double counts[CLASSES])
{
    int low = CLASSES, high = -1, peak = 0;
    for (int class = 0; class < CLASSES; class ++)
        if (counts[class] > 0) {
            low = MIN(low, class);
            high = class;
            peak = counts[class] > counts[peak] ? class : peak;
        }
    if (high < 0) {
        panel_empty(panel, histogram->empty);
        return;
    }
    int count = MAX(high - low + 1, LEAST_CLASSES);
    low = CLAMP(low - (count - (high - low + 1)) / 2, histogram->first_class, CLASSES - count);
    int used = chart_values(&panel->view->canvas, panel->inside, counts + low, count, 1,
                            counts[peak], 0, histogram->role);
    panel_remark(panel, "%s from %s", human_count(counts[peak]).text, histogram->edge(peak).text);
    for (int i = 0; i < count; i++) {
        struct short_text label = histogram->edge(low + i);
        int x = panel->inside.x + i * used / count;
        if (x < panel->bottom.x || x + 1 + utf8_columns(label.text) > panel->bottom.end)
            continue;
        panel->bottom.x = x;
        pen_text(&panel->bottom, ROLE_BORDER, "┴");
        pen_text(&panel->bottom, ROLE_DIM, label.text);
        panel->bottom.x += 2;
    }
}

static void draw_histogram(struct view *view, struct rect rect, const struct histogram *histogram,
                           const struct call *call)
{
    struct panel panel = panel_draw(view, rect, false);
    double counts[CLASSES] = {0};
    panel_title(&panel, histogram->title);
    if (histogram->dimension == DIMENSION_LENGTH &&
        scope_find(&view->spot.scope, DIMENSION_THREAD)) {
        panel_empty(&panel, "Kept by rank, not by thread.");
        return;
    }
    count_classes(view, histogram, call, counts);
    draw_classes(&panel, histogram, counts);
}

static void draw_spread(struct view *view, struct rect rect, const struct call *call)
{
    struct panel panel = panel_draw(view, rect, false);
    char rank[DIMENSION_LABEL_SIZE];
    panel_title(&panel, "By rank");
    panel_remark(&panel, "most on %s",
                 dimension_label(view->catalog, DIMENSION_PROCESS, call->slowest, rank));
    chart_values(&view->canvas, panel.inside, call->times, (int)calls_get(view, call->sort)->ranks,
                 1, call->most, call->mean, ROLE_OTHER);
    bool roomy = pen_room(&panel.bottom) >= 38;
    pen_print(&panel.bottom, ROLE_DIM, roomy ? " min %s  mean %s  max %s " : " %s/%s/%s ",
              human_time(call->least).text, human_time(call->mean).text,
              human_time(call->most).text);
}

static void draw_charts(struct view *view, struct rect area, const struct call *call)
{
    if (area.width >= 72)
        draw_spread(view, rect_left(&area, area.width < 114 ? 40 : area.width / 3), call);
    if (area.width < 60) { /* room for one: the measure key chooses */
        draw_histogram(view, area, &histograms[view->spot.measure % 2], call);
        return;
    }
    draw_histogram(view, rect_left(&area, area.width / 2), &histograms[0], call);
    draw_histogram(view, area, &histograms[1], call);
}

/* From a function or a region to its sites, and from a site to its ranks. */
static void offer_next(struct view *view, const struct call *call)
{
    struct spot *next = &view->offer;
    *next = view_spot(view, call->sort == CALLS_SITES ? &screen_table : &screen_calls);
    next->subject = scope_with(view->spot.subject, call->sort == CALLS_REGIONS
                                                       ? FILTER_IS(DIMENSION_REGION, call->region)
                                                       : FILTER_IS(DIMENSION_TYPE, call->type));
    if (call->sort != CALLS_SITES) {
        next->part = CALLS_SITES;
        return;
    }
    next->subject = scope_with(next->subject, FILTER_IS(DIMENSION_SITE, call->site));
    snprintf(next->table.request, sizeof next->table.request, "%s/size/sum(duration)",
             dimension_name(arrlen(view->catalog->steps) > 1 ? DIMENSION_PROCESS : DIMENSION_RANK));
}

/* For the whole list, so that the panels stay where they are as the cursor moves. */
static bool has_source(const struct view *view, const struct calls *calls)
{
    enum { TRIES = 8 };
    for (size_t i = 0; i < calls->count; i += 1 + calls->count / TRIES)
        if (source_present(view->catalog, calls->rows[i].site))
            return true;
    return false;
}

static void draw(struct view *view, struct rect area)
{
    enum calls_sort sort = view->spot.part;
    const struct calls *calls = calls_get(view, sort);
    int spare = area.height - (int)MIN(calls->count, 1000) - (sort == CALLS_REGIONS ? 4 : 3);
    bool sourced = has_source(view, calls);
    int rows = CLAMP(sourced ? area.height / 4 : spare, 6, sourced ? 12 : area.height / 2);
    struct rect charts = rect_bottom(&area, area.height >= 14 && calls->count ? rows : 0);
    rows =
        MAX(spare - charts.height, sort == CALLS_SITES || area.height > 24 ? area.height / 3 : 0);
    struct rect source = rect_bottom(&area, sourced && rows >= 5 ? rows : 0);

    struct pen verdict =
        pen_at(&view->canvas, rect_bottom(&area, sort == CALLS_REGIONS && calls->count), 0);

    struct panel panel = panel_draw(view, area, true);
    panel_tabs(&panel, (const char *[]){"Functions", "Sites", "Regions", NULL}, (int)sort,
               ACTION_PICK_PART);
    const struct call *selected = calls_list(&panel, spot_cursor(&view->spot), sort);
    panel_hints(&panel,
                (struct hint[]){{ACTION_NEXT_PART, "next list"},
                                {ACTION_OPEN, sort == CALLS_SITES ? "by rank" : "its sites"},
                                {ACTION_SORT_NEXT, "sort"},
                                {area.width < 100 ? ACTION_MEASURE : ACTION_SEARCH,
                                 area.width < 100 ? "other chart" : "search"},
                                {ACTION_FILTER, "filter"},
                                {0}});
    if (!selected)
        return;
    if (sort == CALLS_REGIONS) {
        pen_take(&verdict, 1);
        summary_efficiency(&verdict, "Its efficiency", view_efficiency_in(view, selected->region));
    }
    if (source.height)

        source_panel(view, source, selected->site);
    if (charts.height)
        draw_charts(view, charts, selected);
    offer_next(view, selected);
}

const struct screen screen_calls = {
    "Calls",
    "TIME is summed over the ranks, and EACH is that of the mean call. RANK MIN, AVG and MAX "
    "compare the ranks' totals. BYTES were sent or received. A region includes those inside it. "
    "The histograms count calls, and each bar covers twice the range of the one before.",
    CALLS_SORTS,
    .draw = draw,
};
