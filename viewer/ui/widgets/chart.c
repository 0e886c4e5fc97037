#include "ui/widgets/chart.h"

#include "base/utf8.h"
#include "ui/term/glyph.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_LABEL = 16 };

static int digits(size_t number)
{
    return snprintf(NULL, 0, "%zu", number);
}

/* Known before the query, which needs the width of the plot. */
static int label_width(const struct profile *profile, enum grouping grouping, bool folded)
{
    const struct catalog *catalog = profile->catalog;
    int width = digits(arrlenu(catalog->processes) - 1);
    if (arrlen(catalog->steps) > 1)
        width += digits(arrlenu(catalog->steps)) + 1;
    if (grouping == GROUPING_NODE && folded)
        width = digits(arrlenu(catalog->nodes) - 1);
    if (folded)
        return 2 * width + 1;
    if (grouping == GROUPING_THREAD)
        return width + 5;
    if (grouping == GROUPING_RANK && activity_members(profile, GROUPING_NODE) > 1)
        return MAX(2, width);
    /* The ranks of one node line up with it. */
    for (size_t node = 0; node < arrlenu(catalog->nodes); node++)
        width = MAX(width, utf8_columns(catalog->nodes[node].host));
    return MIN(width, MAX_LABEL);
}

struct lanes chart_split(struct profile *profile, struct rect inside, enum grouping grouping)
{
    bool folded = activity_members(profile, grouping) > (size_t)inside.height;
    struct lanes lanes = {profile, grouping,
                          .labels = rect_left(&inside, label_width(profile, grouping, folded))};
    rect_left(&inside, 1);
    lanes.names = rect_right(&inside, folded ? label_width(profile, grouping, false) + 2 : 0);
    lanes.plot = inside;
    return lanes;
}

/* A member that is several times as far from the median as the others stands out. */
static void name_member(struct canvas *canvas, const struct lanes *lanes, struct lane lane, int row)
{
    const struct activity *activity = lanes->activity;
    float oddness = activity->members[lane.shown].oddness / (float)lanes->ruler.bins;
    bool outlier =
        oddness > 0.01F && activity->members[lane.shown].oddness > 6 * activity->mean_oddness;
    char label[DIMENSION_LABEL_SIZE];
    struct pen pen = pen_at(canvas, lanes->names, row);
    pen_print(&pen, outlier ? ROLE_WARNING : ROLE_DIM, " %s%s", outlier ? "◀" : " ",
              activity_label(lanes->profile, activity, lane.shown, 1, label));
}

static void draw_lane(struct canvas *canvas, const struct lanes *lanes, int index)
{
    const struct activity *activity = lanes->activity;
    struct lane lane = activity_lane(activity, lanes->fold, index);
    struct rect rect = chart_lane(lanes, index);
    char label[DIMENSION_LABEL_SIZE];
    struct pen pen = pen_at(canvas, lanes->labels, index * lanes->pitch + (lanes->height - 1) / 2);
    activity_label(lanes->profile, activity, lane.first, lane.count, label);
    pen = pen_take_end(&pen, utf8_columns(label));
    widget_searchable(&pen, ROLE_TEXT, label);
    if (lanes->fold > 1)
        name_member(canvas, lanes, lane, pen.y - lanes->plot.y);
    for (int bin = 0; bin < lanes->ruler.bins; bin++)
        state_column(canvas, rect_left(&rect, lanes->ruler.stretch),
                     activity_cell(activity, activity_shown(activity, lane, bin), bin).times,
                     chart_fade(lanes, index));
}

static void arrange(struct lanes *lanes, int members, int rows, struct lane_shape shape)
{
    lanes->shape = shape;
    lanes->fold = activity_fold(members, rows);
    lanes->count = (members + lanes->fold - 1) / lanes->fold;
    int gap = lanes->count > 1 ? CLAMP((rows + 1) / lanes->count / 3, 0, shape.gap) : 0;
    lanes->pitch = MIN((rows + gap) / lanes->count, shape.tallest + gap);
    lanes->height = lanes->pitch - gap;
}

int chart_rows(size_t members, int rows, struct lane_shape shape)
{
    struct lanes lanes;
    if (rows <= 0 || members == 0)
        return MAX(rows, 0);
    arrange(&lanes, (int)members, rows, shape);
    return (lanes.count - 1) * lanes.pitch + lanes.height;
}

void chart_lanes(struct panel *panel, struct lanes *lanes, struct ruler ruler,
                 struct lane_shape shape)
{
    lanes->ruler = ruler;
    const struct activity *activity = lanes->activity =
        activity_get(lanes->profile, lanes->grouping, ruler_range(ruler), ruler.bins);
    int rows = lanes->plot.height;
    if (activity->count == 0 || rows == 0) {
        panel_empty(panel, "Nothing in this range.");
        return;
    }
    arrange(lanes, activity->count, rows, shape);
    for (int index = 0; index < lanes->count; index++)
        draw_lane(panel->surface->canvas, lanes, index);

    struct pen axis = panel->bottom;
    axis.x = lanes->plot.x;
    ruler_draw(ruler, axis, lanes->profile->catalog->origin);
    state_legend(&panel->top, activity->states);
    if (lanes->fold > 1)
        panel_remark(panel, "oddest of %d", lanes->fold);
    panel_remark(panel, "%s bins", human_time((double)ruler.step).text);
}

void chart_history(struct surface *surface, struct profile *profile, struct rect rect,
                   enum grouping grouping)
{
    struct panel panel = panel_draw(surface, rect, false);
    char title[32];
    snprintf(title, sizeof title, "Time by %s", grouping_names[grouping]);
    panel_title(&panel, title);
    struct lanes lanes = chart_split(profile, panel.inside, grouping);
    struct ruler ruler =
        ruler_whole(profile, lanes.plot.width, activity_members(profile, grouping));
    chart_lanes(&panel, &lanes, ruler, CHART_HISTORY_SHAPE);
}

void chart_bar(struct canvas *canvas, struct rect rect, double fraction, enum role role)
{
    if (!(fraction > 0))
        return;
    uint32_t colour = canvas_style(canvas, role).foreground;
    uint32_t paper = canvas_style(canvas, ROLE_TEXT).background;
    int eighths = MAX(1, (int)lround(MIN(fraction, 1) * 8 * rect.height));
    for (int row = rect.height - 1; row >= 0 && eighths > 0; row--, eighths -= 8) {
        double fade = canvas->depth == DEPTH_TRUE ? 0.48 * row / rect.height : 0;
        struct style style = {.foreground = colour_blend(colour, paper, fade)};
        for (int x = rect.x; x < rect.x + rect.width; x++)
            canvas_put(canvas, x, rect.y + row, glyph_rising(eighths), style);
    }
}

int chart_values(struct canvas *canvas, struct rect rect, const double *values, int count,
                 size_t stride, double top, double usual, enum role role)
{
    if (count == 0 || rect.width == 0)
        return 0;
    int bars = MIN(count, rect.width), pitch = MIN(rect.width / bars, 10);

    for (int64_t bar = 0; bar < bars; bar++) {
        double value = NAN;
        for (int64_t i = bar * count / bars; i < (bar + 1) * count / bars; i++)
            if (isnan(value) || fabs(values[i * stride] - usual) > fabs(value - usual))
                value = values[i * stride];
        struct rect column = {rect.x + (int)bar * pitch, rect.y, pitch - (pitch > 2), rect.height};
        if (isnan(value))
            canvas_fill(canvas, rect_bottom(&column, 1), '-', ROLE_DIM);
        else
            chart_bar(canvas, column, value / top, role);
    }
    return bars * pitch;
}

/* Labels get what they need, but not so much that the bars get narrower. */
static int series_label_width(struct rect rect, const struct table *table)
{
    enum { LEAST = 10, MOST = 24 };
    char label[DIMENSION_LABEL_SIZE];
    int wanted = LEAST, bars = (int)MAX(1, table->rows.count), room = rect.width - LEAST;
    for (size_t column = 0; column < table->columns.count && wanted < MOST; column++)
        wanted = MAX(wanted, utf8_columns(table_label(table, &table->columns, column, label)) + 1);
    return MIN(wanted, room < bars ? LEAST : MIN(LEAST + room % bars, MOST));
}

/* Returns the columns that the bars took. */
static int draw_series(struct canvas *canvas, struct rect rect, const struct table *table,
                       size_t column, double top, const char *top_text)
{
    char label[DIMENSION_LABEL_SIZE];
    struct rect labels = rect_left(&rect, series_label_width(rect, table));
    labels.width--;
    struct pen scale = pen_at(canvas, labels, 0);
    struct pen name = pen_at(canvas, labels, rect.height / 2);
    if (rect.height > 2)
        pen_right(&scale, ROLE_DIM, top_text);
    pen_right(&name, ROLE_STRONG, table_label(table, &table->columns, column, label));
    if (table->columns.split.count == 1 && label[strspn(label, "0123456789")] == '\0') {
        pen_take_end(&name, 1);
        pen_right(&name, ROLE_DIM, dimension_name(table->columns.split.dimensions[0]));
    }
    return chart_values(canvas, rect, table->values[table->statistic] + column,
                        (int)table->rows.count, table->columns.count, top, 0,
                        column % 2 ? ROLE_COLLECTIVE : ROLE_P2P);
}

void chart_table(struct panel *panel, struct cursor *cursor, const struct table *table)
{
    struct rect area = panel->inside;
    int count = (int)table->columns.count, used = 0;
    if (count == 0 || area.height == 0) {
        panel_empty(panel, "Nothing in this range.");
        return;
    }
    int pitch = MAX(1, area.height / count);
    double top;
    struct short_text top_text = widget_largest(table, &top);
    cursor->page = area.height / pitch;
    cursor->top = cursor->row = CLAMP(cursor->row, 0, count - cursor->page);
    panel_scrollbar(panel, area, cursor->top * pitch, count * pitch);
    rect_top(&area, area.height - MIN(count, cursor->page) * pitch);
    for (int column = cursor->top; column < count && area.height >= pitch; column++) {
        struct rect rect = rect_top(&area, pitch);
        rect_top(&rect, pitch > 3);
        used = draw_series(panel->surface->canvas, rect, table, (size_t)column, top, top_text.text);
    }

    panel_remark(panel, "%d bins of %s, up to %s", table->bins,
                 human_time((double)(table->to - table->from) / table->bins).text, top_text.text);
    struct pen axis = panel->bottom;
    axis.x = area.x + series_label_width(area, table);
    axis.end = MIN(axis.end, axis.x + used + 1);
    if (used > 0 && table->to - table->from >= used)
        ruler_draw((struct ruler){table->from, (table->to - table->from) / used, used, 1}, axis,
                   table->catalog ? table->catalog->origin : 0);
}
