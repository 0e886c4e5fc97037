#include "report/grid.h"

#include "base/array.h"
#include "base/utf8.h"

#include <math.h>
#include <string.h>

enum { GAP = 2, BAR_WIDTH = 10, SHORTEST_NAME = 8, MOST_COLUMNS = 16 };

size_t grid_columns(const struct grid *grid)
{
    size_t count = 0;
    while (grid->columns[count].heading)
        count++;
    return count;
}

void grid_add(struct grid *grid, const char *text)
{
    arrput(grid->cells, ((struct grid_cell){text_format("%s", text), 0}));
}

void grid_add_share(struct grid *grid, double share)
{
    grid_add(grid, human_percent(share).text);
    arrlast(grid->cells).share = share > 0 ? fmin(share, 1) : 0;
}

struct short_text grid_value(double value, enum unit unit, bool estimated)
{
    struct short_text number;
    if (unit == UNIT_TIME)
        number = human_time(value);
    else if (unit == UNIT_BYTES)
        number = human_bytes(value);
    else if (value == floor(value) && fabs(value) < 1e18)
        number = human_integer((int64_t)value);
    else
        number = human_format(isnan(value) ? "-" : "%.6g", value);
    return estimated && value > 0 ? human_format("~%s", number.text) : number;
}

void grid_free(struct grid *grid)
{
    for (size_t i = 0; i < arrlenu(grid->cells); i++)
        free(grid->cells[i].text);
    arrfree(grid->cells);
    free(grid->footnote);
}

/* Spaces are held back until something follows them, so that no line ends in one. */
struct line {
    FILE *out;
    int spaces;
};

static void put_cell(struct line *line, const char *text, int width, bool left)
{
    if (!left && utf8_columns(text) < width) {
        line->spaces += width - utf8_columns(text);
        width = utf8_columns(text);
    }
    if (*text) {
        fprintf(line->out, "%*s", line->spaces, "");
        line->spaces = -text_fit(line->out, text, width);
    }
    line->spaces += width + GAP;
}

static void put_bar(struct line *line, double share)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    char bar[BAR_WIDTH * 4] = "", *end = bar;
    for (long rest = lround(share * BAR_WIDTH * 8); rest > 0; rest -= 8)
        end = stpcpy(end, utf8_locale() ? eighths[rest < 8 ? rest : 8] : rest < 4 ? "" : "#");
    line->spaces -= GAP - 1;
    put_cell(line, bar, BAR_WIDTH, true);
}

static void end_line(struct line *line)
{
    fputc('\n', line->out);
    line->spaces = 0;
}

static int wider(int width, const char *text)
{
    int needed = utf8_columns(text);
    return MAX(needed, width);
}

/* Takes what is too much from the widest names. */
static void measure(const struct grid *grid, size_t count, int *widths)
{
    int total = -GAP;
    for (size_t column = 0; column < count; column++) {
        widths[column] = utf8_columns(grid->columns[column].heading);
        for (size_t i = column; i < arrlenu(grid->cells); i += count)
            widths[column] = wider(widths[column], grid->cells[i].text);
        total +=
            widths[column] + GAP + (grid->columns[column].style == GRID_SHARE) * (BAR_WIDTH + 1);
    }
    for (; total > TEXT_WIDTH; total--) {
        int *widest = NULL;
        for (size_t column = 0; column < count; column++)
            if (grid->columns[column].style == GRID_NAME &&
                widths[column] > (widest ? *widest : SHORTEST_NAME))
                widest = &widths[column];
        if (!widest)
            return;
        --*widest;
    }
}

void grid_write(FILE *out, const struct grid *grid)
{
    size_t count = grid_columns(grid);
    int widths[MOST_COLUMNS] = {0};
    measure(grid, count, widths);
    struct line line = {out, 0};
    for (size_t i = 0; count && i < count + arrlenu(grid->cells); i++) {
        const struct grid_column *column = &grid->columns[i % count];
        const struct grid_cell *cell = i < count ? NULL : &grid->cells[i - count];
        put_cell(&line, cell ? cell->text : column->heading, widths[i % count],
                 column->style == GRID_NAME);
        if (column->style == GRID_SHARE)
            put_bar(&line, cell ? cell->share : 0);
        if (!column[1].heading)
            end_line(&line);
    }
    if (grid->footnote)
        text_wrap(out, "", grid->footnote, 1);
}

static struct short_text table_cell(const struct table *table, size_t row, size_t column)
{
    return grid_value(table_value(table, table->statistic, row, column),
                      statistic_unit(table->statistic), table_estimated(table, row, column));
}

/* The columns from `first` that fit beside the labels, and at least one. Returns the next. */
static size_t write_panel(FILE *out, const struct table *table, size_t first, int label_width)
{
    char label[DIMENSION_LABEL_SIZE];
    int *widths = NULL, total = label_width;
    for (size_t column = first; column < table->columns.count; column++) {
        int width = utf8_columns(table_label(table, &table->columns, column, label));
        for (size_t row = 0; row < table->rows.count; row++)
            width = wider(width, table_cell(table, row, column).text);
        total += GAP + width;
        if (total > TEXT_WIDTH && column > first)
            break;
        arrput(widths, width);
    }
    struct line line = {out, 0};
    for (size_t row = 0; row <= table->rows.count && !ferror(out); row++) {
        put_cell(&line, row ? table_label(table, &table->rows, row - 1, label) : "", label_width,
                 true);
        for (size_t i = 0; i < arrlenu(widths); i++)
            put_cell(&line,
                     row ? table_cell(table, row - 1, first + i).text
                         : table_label(table, &table->columns, first + i, label),
                     widths[i], false);
        end_line(&line);
    }
    size_t next = first + arrlenu(widths);
    arrfree(widths);
    return next;
}

void grid_write_table(FILE *out, const struct table *table)
{
    fprintf(out, "%s%s\n", table->title, table->estimates ? "  (~ marks estimates)" : "");
    if (!table->rows.count || !table->columns.count) {
        fputs("Nothing falls in this table.\n", out);
        return;
    }
    char label[DIMENSION_LABEL_SIZE];
    int label_width = 0;
    for (size_t row = 0; row < table->rows.count; row++)
        label_width = wider(label_width, table_label(table, &table->rows, row, label));
    for (size_t column = 0; column < table->columns.count && !ferror(out);) {
        if (column)
            fputc('\n', out);
        column = write_panel(out, table, column, label_width);
    }
}
