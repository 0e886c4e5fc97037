/* Any table: one that the user asked for with ':', or those of a statistics file in turn. */
#include "ui/chart.h"
#include "ui/request.h"
#include "ui/sheet.h"

static void draw_table(struct view *view, struct rect area, const struct table *table)
{
    struct cursor *cursor = spot_cursor(&view->spot);
    const struct spec_axis *rows = &table->rows.split;
    bool over_time = table->bins > 0 && rows->count == 1 && rows->dimensions[0] == DIMENSION_BIN;
    bool charted = over_time && view->spot.measure % 2 == 0 && !cursor->transposed;
    const struct hint hints[] = {{ACTION_NEXT_PART, "next table"},
                                 {ACTION_MEASURE, charted ? "numbers" : "other form"},
                                 {ACTION_TRANSPOSE, "transpose"},
                                 {ACTION_TABLE, "another"},
                                 {ACTION_BACK, "back"},
                                 {charted ? ACTION_NONE : ACTION_SORT_NEXT, "sort"},
                                 {0}};
    struct pen below = pen_at(&view->canvas, rect_bottom(&area, charted), 0);
    struct panel panel = panel_draw(view, area, true);
    panel_title(&panel, table->title);
    if (view->statistics)
        panel_remark(&panel, "%d of %td", view->spot.table.index + 1, arrlen(view->statistics));
    if (charted) {
        chart_table(&panel, cursor, table);
        panel.bottom = below; /* the axis has the border */
    } else {
        view->spot.measure -= over_time; /* its first press was for leaving the chart */
        struct scope scope = sheet_draw(&panel, cursor, table);
        view->spot.measure += over_time;
        if (view->recording)
            view_offer(view, scope);
    }
    panel_hints(&panel, hints + !view->statistics);
}

static void draw(struct view *view, struct rect area)
{
    struct query query = {0};
    struct filter *filters = NULL;
    struct error error;
    const char *failure = error.text;
    if (request_parse(view->catalog, view->spot.table.request, &query.spec, &filters, &error)) {
        query.filters = filters;
        query.filter_count = arrlenu(filters);
        const struct cached *result = view_query(view, query);
        failure = result->failed ? result->error.text : NULL;
        if (!failure)
            draw_table(view, area, &result->table);
    }
    arrfree(filters);
    if (failure) {
        struct panel panel = panel_draw(view, area, true);
        panel_title(&panel, view->spot.table.request);
        panel_empty(&panel, failure);
    }
}

static void draw_statistics(struct view *view, struct rect area)
{
    draw_table(view, area, &view->statistics[view->spot.table.index]);
}

static bool act(struct view *view, enum action action, int64_t argument)
{
    int count = (int)arrlen(view->statistics);
    if (!count || (action != ACTION_NEXT_PART && action != ACTION_PREVIOUS_PART))
        return sheet_act(view, action, argument);
    int index = (view->spot.table.index + (action == ACTION_NEXT_PART ? 1 : count - 1)) % count;
    view->spot = view_spot(view, &screen_table);
    view->spot.table.index = index;
    return true;
}

const struct screen screen_table = {
    "Table",
    "A table is ROWS/COLUMNS/STATISTIC, as in node:thread/type/count. Add conditions after the "
    "word "
    "where: rank/size/count where type=MPI_Send node=0-3. A table whose rows are time bins shows "
    "as histograms; m shows its numbers.",
    .draw = draw,
    .draw_statistics = draw_statistics,
    .act = act,
};
