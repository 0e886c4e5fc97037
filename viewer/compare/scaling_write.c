/* A scaling study as text with a plot, as a table for other tools, and as JSON. */
#include "compare/scaling.h"

#include "base/array.h"
#include "base/text.h"
#include "base/utf8.h"
#include "import/fields.h"
#include "report/grid.h"
#include "report/json.h"

#include <math.h>

enum { PLOT_WIDTH = 61, PLOT_HEIGHT = 13, PLOT_MARGIN = 8 };

enum mark { MARK_NONE, MARK_IDEAL, MARK_FITTED, MARK_MEASURED };

/* Ranks go on a logarithmic scale. So does speed-up, which makes the ideal a straight line. */
struct chart {
    const struct scaling *scaling;
    double first, last; /* ranks */
    double bottom, top;
    enum mark marks[PLOT_HEIGHT][PLOT_WIDTH];
};

static const char *glyph(enum mark mark)
{
    static const char *const glyphs[2][4] = {{" ", ".", "-", "O"}, {" ", "·", "─", "●"}};
    return glyphs[utf8_locale()][mark];
}

static double height_of(const struct chart *chart, double ranks, double speedup)
{
    return chart->scaling->weak ? speedup * chart->first / ranks : log(speedup);
}

static int column_of(const struct chart *chart, double ranks)
{
    return (int)lround(log(ranks / chart->first) / log(chart->last / chart->first) *
                       (PLOT_WIDTH - 1));
}

static void draw(struct chart *chart, double ranks, double speedup, enum mark mark)
{
    double share = (chart->top - height_of(chart, ranks, speedup)) / (chart->top - chart->bottom);
    long row = lround(share * (PLOT_HEIGHT - 1));
    if (row >= 0 && row < PLOT_HEIGHT)
        chart->marks[row][column_of(chart, ranks)] = mark;
}

static void paint(struct chart *chart)
{
    const struct scaling *scaling = chart->scaling;
    const struct scaling_point *points = scaling->points;
    chart->top = height_of(chart, chart->last, chart->last / chart->first);
    for (size_t i = 0; i < arrlenu(points); i++) {
        double height = height_of(chart, (double)points[i].median.ranks, points[i].speedup);
        chart->top = fmax(chart->top, height);
        chart->bottom = fmin(chart->bottom, height);
    }
    if (scaling->weak)
        chart->top = ceil(chart->top * 5 - 0.01) / 5;
    for (int column = 0; column < PLOT_WIDTH; column++) {
        double growth = pow(chart->last / chart->first, column / (PLOT_WIDTH - 1.0));
        double ranks = chart->first * growth;
        draw(chart, ranks, scaling_model(scaling, scaling->serial, ranks), MARK_FITTED);
        if (column % 2 == 0)
            draw(chart, ranks, growth, MARK_IDEAL);
    }
    for (size_t i = 0; i < arrlenu(points); i++)
        draw(chart, (double)points[i].median.ranks, points[i].speedup, MARK_MEASURED);
}

static void write_row(FILE *out, const struct chart *chart, int row)
{
    double height = chart->top - (chart->top - chart->bottom) * row / (PLOT_HEIGHT - 1);
    if (row % 3)
        fprintf(out, "%*s", PLOT_MARGIN - 2, "");
    else if (chart->scaling->weak)
        fprintf(out, "%*.0f%%", PLOT_MARGIN - 3, 100 * height);
    else
        fprintf(out, "%*.*f", PLOT_MARGIN - 2, height < log(100) ? 1 : 0, exp(height));
    fputs(utf8_locale() ? " │" : " |", out);
    int width = PLOT_WIDTH;
    while (width && !chart->marks[row][width - 1])
        width--;
    for (int column = 0; column < width; column++)
        fputs(glyph(chart->marks[row][column]), out);
    fputc('\n', out);
}

static void write_plot(FILE *out, const struct scaling *scaling)
{
    const struct scaling_point *points = scaling->points;
    struct chart chart = {scaling, (double)points[0].median.ranks,
                          .last = (double)arrlast(points).median.ranks};
    paint(&chart);
    fprintf(out, "%s    %s measured   %s fitted   %s ideal\n",
            scaling->weak ? "Efficiency" : "Speed-up", glyph(MARK_MEASURED), glyph(MARK_FITTED),
            glyph(MARK_IDEAL));
    for (int row = 0; row < PLOT_HEIGHT; row++)
        write_row(out, &chart, row);
    int used = fprintf(out, "%*s", PLOT_MARGIN - 2, "ranks");
    for (size_t i = 0; i < arrlenu(points); i++) {
        int gap = PLOT_MARGIN + column_of(&chart, (double)points[i].median.ranks) - used;
        if (gap > 0)
            used += fprintf(out, "%*s%lld", gap, "", (long long)points[i].median.ranks);
    }
    fputc('\n', out);
}

static void write_points(FILE *out, const struct scaling *scaling)
{
    static const struct grid_column columns[] = {
        {"Ranks", GRID_NUMBER},         {"Runs", GRID_NUMBER},
        {"Time", GRID_NUMBER},          {"Spread", GRID_NUMBER},
        {"Speed-up", GRID_NUMBER},      {"Efficiency", GRID_SHARE},
        {"Serial", GRID_NUMBER},        {"Load balance", GRID_NUMBER},
        {"Communication", GRID_NUMBER}, {0}};
    struct grid grid = {.columns = columns};
    for (size_t i = 0; i < arrlenu(scaling->points); i++) {
        const struct scaling_point *point = &scaling->points[i];
        double spread = (point->longest - point->shortest) / point->median.time;
        grid_add(&grid, human_integer(point->median.ranks).text);
        grid_add(&grid, human_format("%zu", point->runs).text);
        grid_add(&grid, human_time(point->median.time).text);
        grid_add(&grid, human_percent(point->runs > 1 ? spread : NAN).text);
        grid_add(&grid, human_format("%.2f", point->speedup).text);
        grid_add_share(&grid, point->efficiency);
        grid_add(&grid, i ? human_format("%.1f%%", 100 * point->serial).text : "-");
        grid_add(&grid, human_percent(point->median.load_balance).text);
        grid_add(&grid, human_percent(point->median.communication).text);
    }
    grid_write(out, &grid);
    grid_free(&grid);
}

static void write_fit(FILE *out, const struct scaling *scaling)
{
    static const char lead[] = "Fitted serial fraction: ";
    const char *law = scaling->weak ? "Gustafson" : "Amdahl";
    if (scaling->serial <= 0)
        text_print(out, lead, 2,
                   "0%% by %s's law: these runs scale as well as the ideal, or better.", law);
    else if (scaling->serial >= 1)
        text_print(out, lead, 2, "100%% by %s's law: more ranks gain nothing here.", law);
    else if (scaling->weak)
        text_print(out, lead, 2, "%.3g%% by Gustafson's law.", 100 * scaling->serial);
    else
        text_print(out, lead, 2, "%.3g%% by Amdahl's law, which would limit the speed-up to %.1f.",
                   100 * scaling->serial, scaling_model(scaling, scaling->serial, INFINITY));
}

void scaling_write_text(FILE *out, const struct scaling *scaling)
{
    int64_t base = scaling->points[0].median.ranks;
    text_print(out, "", 2, "%s scaling of %s%s, relative to %s rank%s. Times are medians.",
               scaling->weak ? "Weak" : "Strong", scaling->region ? "region " : "",
               scaling->region ? scaling->region : "the whole run", human_integer(base).text,
               text_plural(base));
    for (size_t i = 0; i < arrlenu(scaling->notes); i++)
        text_wrap(out, "Note: ", scaling->notes[i], 3);
    fputc('\n', out);
    write_points(out, scaling);
    fputc('\n', out);
    write_fit(out, scaling);
    fputc('\n', out);
    write_plot(out, scaling);
}

enum { FIELDS = 11 };

/* What the formats for programs say of a point. */
struct fields {
    struct field {
        const char *name;
        double value;
        enum { WHOLE, TIME, RATIO } kind;
    } of[FIELDS];
};

static struct fields fields_of(const struct scaling *scaling, const struct scaling_point *point)
{
    double ranks = (double)point->median.ranks;
    return (struct fields){{
        {"ranks", ranks, WHOLE},
        {"runs", (double)point->runs, WHOLE},
        {"time", point->median.time, TIME},
        {"shortest", point->shortest, TIME},
        {"longest", point->longest, TIME},
        {"speedup", point->speedup, RATIO},
        {"efficiency", point->efficiency, RATIO},
        {"serial_fraction", point->serial, RATIO},
        {"fitted_speedup", scaling_model(scaling, scaling->serial, ranks), RATIO},
        {"load_balance", point->median.load_balance, RATIO},
        {"communication", point->median.communication, RATIO},
    }};
}

void scaling_write_delimited(FILE *out, const struct scaling *scaling, char separator)
{
    for (size_t row = 0; row <= arrlenu(scaling->points); row++) {
        struct fields fields = fields_of(scaling, &scaling->points[row ? row - 1 : 0]);
        for (const struct field *field = fields.of; field < fields.of + FIELDS; field++) {
            double value = field->kind == RATIO ? round(field->value * 1e6) / 1e6 : field->value;
            enum unit unit = field->kind == TIME ? UNIT_TIME : UNIT_COUNT;
            fputs(row ? fields_number(value, unit, false).text : field->name, out);
            fputc(field + 1 < fields.of + FIELDS ? separator : '\n', out);
        }
    }
}

static json_t *describe_point(const struct scaling *scaling, const struct scaling_point *point)
{
    struct fields fields = fields_of(scaling, point);
    json_t *object = json_object();
    for (const struct field *field = fields.of; field < fields.of + FIELDS; field++)
        json_object_set_new(object, field->name,
                            field->kind == WHOLE  ? json_integer((json_int_t)field->value)
                            : field->kind == TIME ? json_of_time(field->value)
                                                  : json_of_number(field->value));
    return object;
}

void scaling_write_json(FILE *out, const struct scaling *scaling)
{
    json_t *points = json_array();
    for (size_t i = 0; i < arrlenu(scaling->points); i++)
        json_array_append_new(points, describe_point(scaling, &scaling->points[i]));
    json_write(out, json_pack("{ss so so so so}", "scaling", scaling->weak ? "weak" : "strong",
                              "region", json_of_text(scaling->region), "serial_fraction",
                              json_of_number(scaling->serial), "notes",
                              json_of_list(scaling->notes), "points", points));
}
