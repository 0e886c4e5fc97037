/* Answers "is my job healthy, and if not, why?" */
#include "ui/screens/scene.h"

#include "profile/doing.h"
#include "profile/ranks.h"
#include "ui/screens/summary.h"
#include "ui/widgets/chart.h"
#include "ui/widgets/list.h"
#include "ui/widgets/rank_cells.h"
#include "ui/widgets/sheet.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { BOX = 2, LEAST_EXTRAS = 5 }; /* rows */

struct row {
    struct rank rank;
    double cpu, load, resident;
    bool caused_estimated;
};

static const char *rank_text(struct profile *profile, const void *row, char *text)
{
    return dimension_label(profile->catalog, DIMENSION_PROCESS, ((const struct rank *)row)->process,
                           text);
}

static const char *host_text(struct profile *profile, const void *row, char *text)
{
    return dimension_label(profile->catalog, DIMENSION_HOST, ((const struct rank *)row)->node,
                           text);
}

static const char *now_text(struct profile *profile, const void *row, char *text)
{
    struct doing doing = doing_of(profile, ((const struct rank *)row)->process, DOING_ALL_THREADS);
    snprintf(text, DIMENSION_LABEL_SIZE, "%.240s %.240s %s", doing.what, doing.where, doing.peer);
    return text;
}

static void draw_now(struct profile *profile, struct pen pen, const void *row)
{
    struct doing doing = doing_of(profile, ((const struct rank *)row)->process, DOING_ALL_THREADS);
    rank_cell_doing(pen, &doing);
}

static void draw_excess(struct profile *profile, struct pen pen, const void *row)
{
    (void)profile;
    double excess = ((const struct rank *)row)->excess;
    pen_right(&pen,
              excess >= 0.1    ? ROLE_WARNING
              : excess <= -0.1 ? ROLE_TEXT
                               : ROLE_DIM,
              rank_cell_excess(excess).text);
}

static bool wait_estimated(const void *row)
{
    const struct rank *rank = row;
    return table_is_estimate(rank->wait, rank->totals.guessed);
}

static bool caused_estimated(const void *row)
{
    return ((const struct row *)row)->caused_estimated;
}

#define NUMBER(field, spelling) LIST_NUMBER(row, field, spelling)

enum { COLUMN_RANK, COLUMN_EXCESS = 4, COLUMN_NOW = 11 };

static const struct list_column columns[] = {
    {"RANK", 5, .offset = offsetof(struct row, rank.order), .ascending = true, .text = rank_text},
    {"NODE", 8, .optional = 2, .text = host_text},
    {"CPU", 3, .optional = 4, NUMBER(cpu, human_count), .ascending = true},
    {"IN MPI", 14, 2, NUMBER(rank.mpi, human_percent), .draw = rank_cell_mpi},
    {"WORK", 5, .optional = 1, NUMBER(rank.excess, rank_cell_excess), .by_size = true,
     .draw = draw_excess},
    {"WAIT", 8, .optional = 3, NUMBER(rank.wait, human_time), .estimated = wait_estimated},
    {"CAUSED", 8, .optional = 6, NUMBER(rank.caused, human_time), .estimated = caused_estimated},
    {"CALLS/S", 7, .optional = 4, NUMBER(rank.calls, human_count)},
    {"SENT/S", 8, .optional = 9, NUMBER(rank.sent, human_bytes)},
    {"CPU%", 5, .optional = 8, NUMBER(load, widget_load)},
    {"RSS", 8, .optional = 5, NUMBER(resident, human_bytes)},
    {"NOW", 24, 5, .text = now_text, .draw = draw_now},
    {0},
};

/* One bar for each few ranks, so that the odd one shows although its row may not. */
static void draw_all_ranks(struct scene *scene, struct rect line, const struct ranks *ranks)
{
    struct pen pen = pen_at(scene->canvas, line, 0);
    pen_text(&pen, ROLE_HEADING, " WORK  ");
    pen_print(&pen, ROLE_DIM, "%s ",
              rank_text(scene->profile, &ranks->rows[0], (char[DIMENSION_LABEL_SIZE]){0}));
    struct pen last = pen_take_end(&pen, 6);
    size_t bars = MIN(ranks->count, (size_t)pen_room(&pen));
    for (size_t bar = 0; bar < bars; bar++) {
        double excess = 0;
        for (size_t i = bar * ranks->count / bars; i < (bar + 1) * ranks->count / bars; i++)
            excess = fabs(ranks->rows[i].excess) > fabs(excess) ? ranks->rows[i].excess : excess;
        enum role role = fabs(excess) >= 0.2 ? ROLE_WARNING : ROLE_FOCUS;
        chart_bar(scene->canvas, (struct rect){pen.x++, pen.y, 1, 1}, MAX(0.01, 0.38 + excess),
                  role);
    }
    last.x = pen.x;
    pen_print(
        &last, ROLE_DIM, " %s",
        rank_text(scene->profile, &ranks->rows[ranks->count - 1], (char[DIMENSION_LABEL_SIZE]){0}));
}

static void draw_ranks(struct scene *scene, struct rect rect, const struct ranks *ranks)
{
    struct panel panel = panel_draw(scene->surface, rect, true);
    struct rect area = panel.inside;
    struct cursor *cursor = spot_cursor(&scene->spot);
    bool crowded = ranks->count >= (size_t)area.height;
    panel_title(&panel, "Ranks");
    if (crowded && !cursor->sort)
        panel_remark(&panel, "those whose work is farthest from the median come first");
    if (crowded && area.height > 5)
        draw_all_ranks(scene, rect_top(&area, 1), ranks);

    struct row *rows = array_zeroed(ranks->count + 1, sizeof *rows);
    for (size_t i = 0; i < ranks->count; i++) {
        uint32_t process = ranks->rows[i].process;
        rows[i] = (struct row){ranks->rows[i], doing_cpu(scene->profile, process, 0),
                               doing_load(scene->profile, process, DOING_ALL_THREADS),
                               doing_gauge(scene->profile, process, 0, WIRE_RESIDENT),
                               ranks->caused_estimated};
    }
    struct list_column fitted[COUNT_OF(columns)];
    memcpy(fitted, columns, sizeof columns);
    fitted[COLUMN_NOW].width = CLAMP(area.width - 78, columns[COLUMN_NOW].width, 38);
    const struct row *row =
        list_draw(&panel, area, cursor,
                  &(struct list){scene->profile, fitted, rows, ranks->count, sizeof *rows,
                                 crowded ? COLUMN_EXCESS : COLUMN_RANK, "No ranks here."});
    if (row)
        scene_offer(scene,
                    scope_with(scene->spot.scope, FILTER_IS(DIMENSION_PROCESS, row->rank.process)));
    free(rows);
    panel_hints(&panel, (struct hint[]){{ACTION_OPEN, "open"},
                                        {ACTION_SORT_NEXT, "sort"},
                                        {ACTION_SEARCH, "search"},
                                        {ACTION_FILTER, "filter"},
                                        {ACTION_GROUP, "chart by"},
                                        {ACTION_MARK, "range"},
                                        {0}});
}

/* Room that the ranks leave goes to the costliest calls and the job's output. */
static void draw_extras(struct scene *scene, struct rect area)
{
    if (recording_output_count(scene->recording) > 0) {
        struct rect pane =
            area.width >= 150
                ? rect_right(&area, area.width / 2)
                : rect_bottom(&area, area.height >= 11 ? area.height / 2 : area.height);
        summary_output(scene, pane);
    }
    if (area.height > 0)
        summary_calls(scene, area);
}

/* Takes at most `rows` off the top of the area. */
static void draw_charts(struct scene *scene, struct rect *area, int rows)
{
    static const enum grouping groupings[] = {GROUPING_NODE, GROUPING_RANK, GROUPING_THREAD};
    bool one_node = activity_members(scene->profile, GROUPING_NODE) == 1,
         narrowed = scene->spot.scope.count;
    enum grouping grouping = groupings[(scene->spot.group + (one_node && narrowed)) % GROUPINGS];
    size_t ranks = activity_members(scene->profile, GROUPING_RANK);

    /* A single node does not show who is late, so its ranks join it where there is room. */
    if (grouping == GROUPING_NODE && one_node && ranks > 1 && rows >= 2 * BOX + 3 + (int)ranks) {
        int below = chart_rows(ranks, rows - 2 * BOX - 3, CHART_HISTORY_SHAPE) + BOX;
        chart_history(scene->surface, scene->profile, rect_top(area, rows - below), GROUPING_NODE);
        chart_history(scene->surface, scene->profile, rect_top(area, below), GROUPING_RANK);
    } else if (rows > BOX) {
        rows =
            chart_rows(activity_members(scene->profile, grouping), rows - BOX, CHART_HISTORY_SHAPE);
        chart_history(scene->surface, scene->profile, rect_top(area, rows + BOX), grouping);
    }
}

static void draw(struct scene *scene, struct rect area)
{
    const struct ranks *ranks = ranks_get(scene->profile);
    summary_draw(scene, &area, ranks);
    int listed = (int)MIN(ranks->count, CANVAS_MAX_SIDE) + BOX + 1, charted = area.height * 9 / 20;
    if (area.height - listed - charted < LEAST_EXTRAS)
        charted = MAX(charted, area.height - listed);
    draw_charts(scene, &area, charted);
    if (area.height - listed >= LEAST_EXTRAS)
        draw_extras(scene, rect_bottom(&area, area.height - listed));
    draw_ranks(scene, area, ranks);
}

static void draw_statistics(struct scene *scene, struct rect area)
{
    const struct table *bins = NULL, *other = NULL;
    for (const struct table *table = &arrlast(scene->statistics) + 1; table-- > scene->statistics;)
        *(table->bins ? &bins : &other) = table;
    summary_draw(scene, &area, NULL);
    if (bins) {
        int rows = other ? MIN(sheet_height(other, spot_cursor(&scene->spot)), area.height / 2) : 0;
        struct panel panel =
            panel_draw(scene->surface, rect_top(&area, area.height - rows), !other);
        panel_title(&panel, bins->title);
        chart_table(&panel, &scene->spot.cursors[other != NULL], bins);
    }
    if (other) {
        struct panel panel = panel_draw(scene->surface, area, true);
        panel_title(&panel, other->title);
        sheet_draw(&panel, spot_cursor(&scene->spot), other, scene->spot.measure % 2,
                   scene->spot.scope);
        panel_hints(&panel, (struct hint[]){
                                {ACTION_OPEN, "all tables"}, {ACTION_TRANSPOSE, "transpose"}, {0}});
    }
    scene->offer = scene_spot(scene, SCREEN_TABLE);
}

const struct screen screen_overview = {
    "Overview",
    "Efficiency is the share of all ranks' time that is spent outside MPI. In the chart, time in "
    "MPI rises from the bottom. WORK compares a rank's time outside MPI with the median rank's. "
    "WAIT is its time waiting for other ranks, and CAUSED is their waiting for it. A ~ marks an "
    "estimate, and a - what is unknown.",
    .draw = draw,
    .draw_statistics = draw_statistics,
};
