/* Any table: one that the user asked for with ':', or those of a statistics file in turn. */
#include "ui/screens/scene.h"

#include "import/statistics.h"
#include "ui/widgets/chart.h"
#include "ui/widgets/sheet.h"

#include <stdio.h>
#include <string.h>

struct request {
    char text[SURFACE_TEXT_SIZE];
    int index; /* or which table of a statistics file */
};

SPOT_STATE(struct request)

static bool parse(const struct catalog *catalog, const char *text, struct spec *spec,
                  struct filter **filters, struct error *error)
{
    static const char keyword[] = " where ";
    char copy[SURFACE_TEXT_SIZE], *rest;
    snprintf(copy, sizeof copy, "%s", text);
    char *conditions = strcasestr(copy, keyword);
    if (conditions)
        *conditions = '\0';
    if (!spec_parse(copy, spec, error))
        return false;
    if (!conditions)
        return true;
    if (!catalog)
        return error_set(error, "A statistics file cannot be filtered.");
    for (char *word = strtok_r(conditions + strlen(keyword), " ", &rest); word;
         word = strtok_r(NULL, " ", &rest))
        if (!filter_parse(catalog, word, filters, error))
            return false;
    return true;
}

bool table_spot(const struct scene *scene, const char *text, struct spot *spot, struct error *error)
{
    struct spec spec;
    struct filter *filters = NULL;
    bool valid = parse(scene->catalog, text, &spec, &filters, error);
    arrfree(filters);
    if (!valid)
        return false;
    snprintf(state(spot)->text, sizeof state(spot)->text, "%s", text);
    if (!scene->statistics)
        return true;
    const struct table *table = statistics_find(scene->statistics, &spec);
    if (!table)
        return error_set(error,
                         "That table is unavailable: this statistics file does not hold it.");
    state(spot)->index = (int)(table - scene->statistics);
    return true;
}

static void draw_table(struct scene *scene, struct rect area, const struct table *table)
{
    struct cursor *cursor = spot_cursor(&scene->spot);
    const struct spec_axis *rows = &table->rows.split;
    bool over_time = table->bins > 0 && rows->count == 1 && rows->dimensions[0] == DIMENSION_BIN;
    bool charted = over_time && scene->spot.measure % 2 == 0 && !cursor->transposed;
    const struct hint hints[] = {{ACTION_NEXT_PART, "next table"},
                                 {ACTION_MEASURE, charted ? "numbers" : "other form"},
                                 {ACTION_TRANSPOSE, "transpose"},
                                 {ACTION_TABLE, "another"},
                                 {ACTION_BACK, "back"},
                                 {charted ? ACTION_NONE : ACTION_SORT_NEXT, "sort"},
                                 {0}};
    struct pen below = pen_at(scene->canvas, rect_bottom(&area, charted), 0);
    struct panel panel = panel_draw(scene->surface, area, true);
    panel_title(&panel, table->title);
    if (scene->statistics)
        panel_remark(&panel, "%d of %td", state(&scene->spot)->index + 1,
                     arrlen(scene->statistics));
    if (charted) {
        chart_table(&panel, cursor, table);
        panel.bottom = below; /* the axis has the border */
    } else {
        /* The first press of the measure key was for leaving the chart. */
        bool other_form = (scene->spot.measure - over_time) % 2;
        struct scope scope = sheet_draw(&panel, cursor, table, other_form, scene->spot.scope);
        if (scene->recording)
            scene_offer(scene, scope);
    }
    panel_hints(&panel, hints + !scene->statistics);
}

static void draw(struct scene *scene, struct rect area)
{
    struct query query = {0};
    struct filter *filters = NULL;
    struct error error;
    const char *failure = error.text;
    if (parse(scene->catalog, state(&scene->spot)->text, &query.spec, &filters, &error)) {
        query.filters = filters;
        query.filter_count = arrlenu(filters);
        const struct cached *result = profile_query(scene->profile, query);
        failure = result->failed ? result->error.text : NULL;
        if (!failure)
            draw_table(scene, area, &result->table);
    }
    arrfree(filters);
    if (failure) {
        struct panel panel = panel_draw(scene->surface, area, true);
        panel_title(&panel, state(&scene->spot)->text);
        panel_empty(&panel, failure);
    }
}

static void draw_statistics(struct scene *scene, struct rect area)
{
    draw_table(scene, area, &scene->statistics[state(&scene->spot)->index]);
}

static bool act(struct scene *scene, enum action action, int64_t argument)
{
    (void)argument;
    int count = (int)arrlen(scene->statistics);
    if (!count || (action != ACTION_NEXT_PART && action != ACTION_PREVIOUS_PART))
        return sheet_act(spot_cursor(&scene->spot), action);
    int index = (state(&scene->spot)->index + (action == ACTION_NEXT_PART ? 1 : count - 1)) % count;
    scene->spot = scene_spot(scene, SCREEN_TABLE);
    state(&scene->spot)->index = index;
    return true;
}

const struct screen screen_table = {
    "Table",
    "A table is ROWS/COLUMNS/STATISTIC, as in node:thread/type/count. Add conditions after the "
    "word where: rank/size/count where type=MPI_Send node=0-3. A table whose rows are time bins "
    "shows "
    "as histograms; m shows its numbers.",
    .draw = draw,
    .draw_statistics = draw_statistics,
    .act = act,
};
