#include "report/delimited.h"

#include "import/fields.h"

void delimited_write(FILE *out, const struct table *table, char separator)
{
    char label[DIMENSION_LABEL_SIZE];
    enum unit unit = statistic_unit(table->statistic);
    /* Most of a large table is zeros. */
    const struct short_text zero = fields_number(0, unit, false);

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
            fputs(value == 0 ? zero.text : fields_number(value, unit, !table->catalog).text, out);
        }
        fputc('\n', out);
    }
}
