/* Functions, call sites and regions, with the details of the one under the cursor. */
#include "ui/screens/scene.h"

#include "base/text.h"
#include "base/utf8.h"
#include "ui/screens/summary.h"
#include "ui/widgets/call_list.h"
#include "ui/widgets/chart.h"
#include "ui/widgets/source.h"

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
static void count_classes(struct scene *scene, const struct histogram *histogram,
                          const struct call *call, double counts[CLASSES])
{
    struct query query = {{calls_axis(call->by), {1, {histogram->dimension}}, STATISTIC_COUNT},
                          .filters = &FILTER_MPI,
                          .filter_count = 1,
                          .sketch = true};
    const struct table *table = &profile_query(scene->profile, query)->table;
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
    int used = chart_values(panel->surface->canvas, panel->inside, counts + low, count, 1,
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

static void draw_histogram(struct scene *scene, struct rect rect, const struct histogram *histogram,
                           const struct call *call)
{
    struct panel panel = panel_draw(scene->surface, rect, false);
    double counts[CLASSES] = {0};
    panel_title(&panel, histogram->title);
    if (histogram->dimension == DIMENSION_LENGTH &&
        scope_find(&scene->spot.scope, DIMENSION_THREAD)) {
        panel_empty(&panel, "Kept by rank, not by thread.");
        return;
    }
    count_classes(scene, histogram, call, counts);
    draw_classes(&panel, histogram, counts);
}

static void draw_spread(struct scene *scene, struct rect rect, const struct call *call)
{
    struct panel panel = panel_draw(scene->surface, rect, false);
    char rank[DIMENSION_LABEL_SIZE];
    panel_title(&panel, "By rank");
    panel_remark(&panel, "most on %s",
                 dimension_label(scene->catalog, DIMENSION_PROCESS, call->slowest, rank));
    chart_values(scene->canvas, panel.inside, call->times,
                 (int)calls_get(scene->profile, call->by)->ranks, 1, call->most, call->mean,
                 ROLE_OTHER);
    bool roomy = pen_room(&panel.bottom) >= 38;
    pen_print(&panel.bottom, ROLE_DIM, roomy ? " min %s  mean %s  max %s " : " %s/%s/%s ",
              human_time(call->least).text, human_time(call->mean).text,
              human_time(call->most).text);
}

static void draw_charts(struct scene *scene, struct rect area, const struct call *call)
{
    if (area.width >= 72)
        draw_spread(scene, rect_left(&area, area.width < 114 ? 40 : area.width / 3), call);
    if (area.width < 60) { /* room for one: the measure key chooses */
        draw_histogram(scene, area, &histograms[scene->spot.measure % 2], call);
        return;
    }
    draw_histogram(scene, rect_left(&area, area.width / 2), &histograms[0], call);
    draw_histogram(scene, area, &histograms[1], call);
}

/* From a function or a region to its sites, and from a site to its ranks. */
static void offer_next(struct scene *scene, const struct call *call)
{
    struct spot *next = &scene->offer;
    *next = scene_spot(scene, call->by == CALLS_SITES ? SCREEN_TABLE : SCREEN_CALLS);
    next->subject = scope_with(scene->spot.subject, call->by == CALLS_REGIONS
                                                        ? FILTER_IS(DIMENSION_REGION, call->id)
                                                        : FILTER_IS(DIMENSION_TYPE, call->id));
    if (call->by != CALLS_SITES) {
        next->part = CALLS_SITES;
        return;
    }
    next->subject = scope_with(next->subject, FILTER_IS(DIMENSION_SITE, call->site));
    bool steps = arrlen(scene->catalog->steps) > 1;
    table_spot(scene, steps ? "process/size/sum(duration)" : "rank/size/sum(duration)", next,
               &(struct error){0});
}

/* For the whole list, so that the panels stay where they are as the cursor moves. */
static bool has_source(const struct scene *scene, const struct calls *calls)
{
    enum { TRIES = 8 };
    for (size_t i = 0; i < calls->count; i += 1 + calls->count / TRIES)
        if (source_exists(scene->catalog, calls->rows[i].site))
            return true;
    return false;
}

static void draw(struct scene *scene, struct rect area)
{
    enum calls_by by = scene->spot.part;
    const struct calls *calls = calls_get(scene->profile, by);
    int spare = area.height - (int)MIN(calls->count, 1000) - (by == CALLS_REGIONS ? 4 : 3);
    bool sourced = has_source(scene, calls);
    int rows = CLAMP(sourced ? area.height / 4 : spare, 6, sourced ? 12 : area.height / 2);
    struct rect charts = rect_bottom(&area, area.height >= 14 && calls->count ? rows : 0);
    rows = MAX(spare - charts.height, by == CALLS_SITES || area.height > 24 ? area.height / 3 : 0);
    struct rect source = rect_bottom(&area, sourced && rows >= 5 ? rows : 0);

    struct pen verdict =
        pen_at(scene->canvas, rect_bottom(&area, by == CALLS_REGIONS && calls->count), 0);

    struct panel panel = panel_draw(scene->surface, area, true);
    panel_tabs(&panel, (const char *[]){"Functions", "Sites", "Regions", NULL}, (int)by,
               ACTION_PICK_PART);
    const struct call *selected =
        call_list_draw(&panel, spot_cursor(&scene->spot), scene->profile, by);
    panel_hints(&panel, (struct hint[]){{ACTION_NEXT_PART, "next list"},
                                        {ACTION_OPEN, by == CALLS_SITES ? "by rank" : "its sites"},
                                        {ACTION_SORT_NEXT, "sort"},
                                        {area.width < 100 ? ACTION_MEASURE : ACTION_SEARCH,
                                         area.width < 100 ? "other chart" : "search"},
                                        {ACTION_FILTER, "filter"},
                                        {0}});
    if (!selected)
        return;
    if (by == CALLS_REGIONS) {
        pen_take(&verdict, 1);
        summary_efficiency(&verdict, "Its efficiency",
                           diagnosis_efficiency(&scene->diagnosis, scene->profile, selected->id));
    }
    if (source.height) {
        panel = panel_draw(scene->surface, source, false);
        source_draw(&panel, scene_kept(scene, sizeof(struct source)), scene->catalog,
                    selected->site);
    }
    if (charts.height)
        draw_charts(scene, charts, selected);
    offer_next(scene, selected);
}

static void release(void *source)
{
    text_free_all(((struct source *)source)->lines);
}

const struct screen screen_calls = {
    "Calls",
    "TIME is summed over the ranks, and EACH is that of the mean call. RANK MIN, AVG and MAX "
    "compare the ranks' totals. BYTES were sent or received. A region includes those inside it. "
    "The histograms count calls, and each bar covers twice the range of the one before.",
    CALLS_LISTS,
    .draw = draw,
    .release = release,
};
