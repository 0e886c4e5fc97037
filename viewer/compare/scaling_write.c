/* A scaling study as text with a plot, as a table for other tools, and as JSON. */
#include "compare/scaling.h"

#include "base/array.h"
#include "base/text.h"
#include "base/utf8.h"
#include "import/fields.h"
#include "report/grid.h"
#include "report/json.h"

#include <math.h>
#include <string.h>

enum { PLOT_WIDTH = 61, PLOT_HEIGHT = 13, PLOT_MARGIN = 8 };

enum mark { MARK_NONE, MARK_IDEAL, MARK_FITTED, MARK_MEASURED };

/* Ranks go on a logarithmic scale. So does speed-up, which makes the ideal a straight line. */
struct canvas {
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

static double height_of(const struct canvas *canvas, double ranks, double speedup)
{
    return canvas->scaling->weak ? speedup * canvas->first / ranks : log(speedup);
}

static int column_of(const struct canvas *canvas, double ranks)
{
    return (int)lround(log(ranks / canvas->first) / log(canvas->last / canvas->first) *
                       (PLOT_WIDTH - 1));
}

static void draw(struct canvas *canvas, double ranks, double speedup, enum mark mark)
{
    double share =
        (canvas->top - height_of(canvas, ranks, speedup)) / (canvas->top - canvas->bottom);
    long row = lround(share * (PLOT_HEIGHT - 1));
    if (row >= 0 && row < PLOT_HEIGHT)
        canvas->marks[row][column_of(canvas, ranks)] = mark;
}

static void paint(struct canvas *canvas)
{
    const struct scaling *scaling = canvas->scaling;
    const struct scaling_point *points = scaling->points;
    canvas->top = height_of(canvas, canvas->last, canvas->last / canvas->first);
    for (size_t i = 0; i < arrlenu(points); i++) {
        double height = height_of(canvas, (double)points[i].median.ranks, points[i].speedup);
        canvas->top = fmax(canvas->top, height);
        canvas->bottom = fmin(canvas->bottom, height);
    }
    if (scaling->weak)
        canvas->top = ceil(canvas->top * 5 - 0.01) / 5;
    for (int column = 0; column < PLOT_WIDTH; column++) {
        double growth = pow(canvas->last / canvas->first, column / (PLOT_WIDTH - 1.0));
        double ranks = canvas->first * growth;
        draw(canvas, ranks, scaling_model(scaling, scaling->serial, ranks), MARK_FITTED);
        if (column % 2 == 0)
            draw(canvas, ranks, growth, MARK_IDEAL);
    }
    for (size_t i = 0; i < arrlenu(points); i++)
        draw(canvas, (double)points[i].median.ranks, points[i].speedup, MARK_MEASURED);
}

static void write_row(FILE *out, const struct canvas *canvas, int row)
{
    double height = canvas->top - (canvas->top - canvas->bottom) * row / (PLOT_HEIGHT - 1);
    if (row % 3)
        fprintf(out, "%*s", PLOT_MARGIN - 2, "");
    else if (canvas->scaling->weak)
        fprintf(out, "%*.0f%%", PLOT_MARGIN - 3, 100 * height);
    else
        fprintf(out, "%*.*f", PLOT_MARGIN - 2, height < log(100) ? 1 : 0, exp(height));
    fputs(utf8_locale() ? " │" : " |", out);
    int width = PLOT_WIDTH;
    while (width && !canvas->marks[row][width - 1])
        width--;
    for (int column = 0; column < width; column++)
        fputs(glyph(canvas->marks[row][column]), out);
    fputc('\n', out);
}

static void write_plot(FILE *out, const struct scaling *scaling)
{
    const struct scaling_point *points = scaling->points;
    struct canvas canvas = {scaling, (double)points[0].median.ranks,
                            .last = (double)arrlast(points).median.ranks};
    paint(&canvas);
    fprintf(out, "%s    %s measured   %s fitted   %s ideal\n",
            scaling->weak ? "Efficiency" : "Speed-up", glyph(MARK_MEASURED), glyph(MARK_FITTED),
            glyph(MARK_IDEAL));
    for (int row = 0; row < PLOT_HEIGHT; row++)
        write_row(out, &canvas, row);
    int used = fprintf(out, "%*s", PLOT_MARGIN - 2, "ranks");
    for (size_t i = 0; i < arrlenu(points); i++) {
        int gap = PLOT_MARGIN + column_of(&canvas, (double)points[i].median.ranks) - used;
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
        grid_add_format(&grid, "%zu", point->runs);
        grid_add(&grid, human_time(point->median.time).text);
        grid_add(&grid, human_percent(point->runs > 1 ? spread : NAN).text);
        grid_add_format(&grid, "%.2f", point->speedup);
        grid_add_share(&grid, point->efficiency);
        grid_add_format(&grid, i ? "%.1f%%" : "-", 100 * point->serial);
        grid_add(&grid, human_percent(point->median.load_balance).text);
        grid_add(&grid, human_percent(point->median.communication).text);
    }
    grid_write(out, &grid);
    grid_free(&grid);
}

static char *word_fit(const struct scaling *scaling)
{
    const char *law = scaling->weak ? "Gustafson" : "Amdahl";
    if (scaling->serial <= 0)
        return text_format("0%% by %s's law: these runs scale as well as the ideal, or better.",
                           law);
    if (scaling->serial >= 1)
        return text_format("100%% by %s's law: more ranks gain nothing here.", law);
    if (scaling->weak)
        return text_format("%.3g%% by Gustafson's law.", 100 * scaling->serial);
    return text_format("%.3g%% by Amdahl's law, which would limit the speed-up to %.1f.",
                       100 * scaling->serial, scaling_model(scaling, scaling->serial, INFINITY));
}

void scaling_write_text(FILE *out, const struct scaling *scaling)
{
    int64_t base = scaling->points[0].median.ranks;
    text_say(out, "",
             text_format("%s scaling of %s%s, relative to %s rank%s. Times are medians.",
                         scaling->weak ? "Weak" : "Strong", scaling->region ? "region " : "",
                         scaling->region ? scaling->region : "the whole run",
                         human_integer(base).text, text_plural(base)),
             2);
    for (size_t i = 0; i < arrlenu(scaling->notes); i++)
        text_wrap(out, "Note: ", scaling->notes[i], 3);
    fputc('\n', out);
    write_points(out, scaling);
    fputc('\n', out);
    text_say(out, "Fitted serial fraction: ", word_fit(scaling), 2);
    fputc('\n', out);
    write_plot(out, scaling);
}

enum { FIELDS = 11 };

/* What the formats for programs say of a point. */
struct fields {
    struct field {
        const char *name;
        double value;
        enum { WHOLE, TIME, RATIO } sort;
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
            double value = field->sort == RATIO ? round(field->value * 1e6) / 1e6 : field->value;
            enum unit unit = field->sort == TIME ? UNIT_TIME : UNIT_COUNT;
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
                            field->sort == WHOLE  ? json_integer((json_int_t)field->value)
                            : field->sort == TIME ? json_of_time(field->value)
                                                  : json_of_number(field->value));
    return object;
}

void scaling_write_json(FILE *out, const struct scaling *scaling)
{
    json_t *points = json_array();
    for (size_t i = 0; i < arrlenu(scaling->points); i++)
        json_array_append_new(points, describe_point(scaling, &scaling->points[i]));
    json_write(out,
               json_pack("{ss so so so so}", "scaling", scaling->weak ? "weak" : "strong", "region",
                         scaling->region ? json_of_text(scaling->region) : json_null(),
                         "serial_fraction", json_of_number(scaling->serial), "notes",
                         json_of_list(scaling->notes), "points", points));
}
