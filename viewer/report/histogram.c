#include "report/histogram.h"

#include "base/array.h"
#include "base/text.h"
#include "base/utf8.h"
#include "report/grid.h"

#include <math.h>

enum { MARGIN = 10, MOST_COLUMNS = TEXT_WIDTH - MARGIN, MOST_HISTOGRAMS = 8 };

static double column_value(const struct histogram *histogram, size_t column, size_t columns)
{
    size_t first = column * histogram->count / columns;
    size_t end = (column + 1) * histogram->count / columns;
    double sum = histogram->values[first];
    for (size_t bin = first + 1; bin < end; bin++)
        sum += histogram->values[bin];
    return end > first ? sum / (double)(end - first) : sum;
}

static const char *glyph(double share, int line)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const letters[] = {" ", "_", ".", ".", ":", ":", ":", "#", "#"};
    if (isnan(share))
        return line ? " " : "?";
    /* Anything above zero shows. */
    double eighths = fmax(round(share * HISTOGRAM_HEIGHT * 8), share > 0) - line * 8;
    return (utf8_locale() ? blocks : letters)[(int)fmin(fmax(eighths, 0), 8)];
}

void histogram_write(FILE *out, const struct histogram *histogram)
{
    size_t count = histogram->count;
    if (!count)
        return;
    size_t columns = count > MOST_COLUMNS ? MOST_COLUMNS : MOST_COLUMNS / count * count;
    for (int line = HISTOGRAM_HEIGHT - 1; line >= 0; line--) {
        const char *label = line == HISTOGRAM_HEIGHT - 1 ? histogram->top_label : line ? "" : "0";
        fprintf(out, "%*s %s", MARGIN - 2, label, utf8_locale() ? "│" : "|");
        int spaces = 0;
        for (size_t column = 0; column < columns; column++) {
            double value = column_value(histogram, column, columns);
            const char *mark = glyph(value == 0 ? 0 : value / histogram->top, line);
            if (*mark != ' ')
                fprintf(out, "%*s%s", spaces, "", mark);
            spaces = *mark == ' ' ? spaces + 1 : 0;
        }
        fputc('\n', out);
    }
    fprintf(out, "%*s%-*s%*s\n", MARGIN, "", (int)columns / 2,
            human_time((double)histogram->from).text, (int)(columns - columns / 2),
            human_time((double)histogram->to).text);
}

void histogram_write_table(FILE *out, const struct table *table)
{
    size_t bins = table->rows.count, columns = table->columns.count;
    bool summed = columns > MOST_HISTOGRAMS;
    size_t count = summed ? 1 : columns;
    double *values = array_zeroed(bins * count + 1, sizeof *values), top = 0;
    for (size_t bin = 0; bin < bins; bin++)
        for (size_t column = 0; column < columns; column++) {
            double *value = &values[(summed ? 0 : column) * bins + bin];
            *value += table_value(table, table->statistic, bin, column);
            top = fmax(top, *value);
        }

    fprintf(out, "%s, %zu bin%s of %s\n", table->title, bins, text_plural((long long)bins),
            human_time((double)(table->to - table->from) / (double)bins).text);
    struct short_text top_label = grid_value(top, statistic_unit(table->statistic), false);
    const struct spec_axis *split = &table->columns.split;
    for (size_t i = 0; i < count; i++) {
        char label[DIMENSION_LABEL_SIZE];
        if (summed)
            fprintf(out, "the sum of all %zu columns\n", columns);
        else
            fprintf(out, "%s %s\n",
                    split->count == 1 ? dimension_name(split->dimensions[0]) : "column",
                    table_label(table, &table->columns, i, label));
        histogram_write(out, &(struct histogram){values + i * bins, bins, top, top_label.text,
                                                 table->from, table->to});
    }
    free(values);
}
