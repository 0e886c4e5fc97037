#include "formats/delimited.h"

#include "formats/fields.h"

#include <math.h>

struct words delimited_number(double value, enum unit unit, bool exact)
{
    struct words number = {DELIMITED_UNKNOWN};
    if (isnan(value))
        return number;
    if (unit == UNIT_TIME)
        snprintf(number.text, sizeof number.text, "%.*f", exact && fmod(value, 1000) != 0 ? 9 : 6,
                 value / (double)WIRE_SECOND);
    else
        snprintf(number.text, sizeof number.text, value == floor(value) ? "%.0f" : "%.15g", value);
    return number;
}

void delimited_write(FILE *out, const struct table *table, char separator)
{
    char label[DIMENSION_LABEL_SIZE];
    enum unit unit = statistic_unit(table->statistic);
    /* Most of a large table is zeros. */
    const struct words zero = delimited_number(0, unit, false);

    fputs(table->title, out);
    for (size_t column = 0; column < table->columns.count; column++) {
        fputc(separator, out);
        fields_write_label(out, table_label(table, &table->columns, column, label), separator);
    }
    fputc('\n', out);
    for (size_t row = 0; row < table->rows.count && !ferror(out); row++) {
        fields_write_label(out, table_label(table, &table->rows, row, label), separator);
        for (size_t column = 0; column < table->columns.count; column++) {
            double value = table_value(table, table->statistic, row, column);
            fputc(separator, out);
            fputs(value == 0 ? zero.text : delimited_number(value, unit, !table->catalog).text,
                  out);
        }
        fputc('\n', out);
    }
}
