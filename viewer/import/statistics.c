#include "import/statistics.h"

#include "base/array.h"
#include "base/text.h"
#include "base/utf8.h"
#include "import/fields.h"
#include "query/query.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* Keeps every time, and any sum of them that a screen shows, well within an int64_t. */
#define LATEST_EDGE 1e18

/* Fewer lines of numbers may be the details of an export, such as "Rows 50". */
enum { FEWEST_STRAY_ROWS = 3 };

struct reader {
    size_t line;
    struct error *error; /* for the cause alone; read_lines() adds the place */
    char **fields;
    struct table *tables;
    struct fields_marks marks;
    size_t stray_rows; /* in a run above the first title */

    /* The table being read. */
    bool started;
    struct fields_title title;
    struct table table;
    double *values;
    size_t width; /* of its header, in values: a column of totals is read but not kept */
};

static bool read_number(struct reader *reader, const char *field, enum unit unit, double *value)
{
    bool measured = reader->title.measured;
    bool whole = measured && unit != UNIT_TIME;
    if (!fields_read_number(&reader->marks, field, whole, reader->line, value))
        return error_set(reader->error,
                         "'%.60s' is not a number; leave a cell empty if it is unknown", field);
    if (measured && *value < 0)
        return error_set(reader->error, "'%s' is negative, which no time or count can be", field);
    if (unit == UNIT_TIME)
        *value = round(*value * (double)SECOND);
    return fabs(*value) < 1e30 || error_set(reader->error, "'%s' is too large", field);
}

static bool has_only(const struct spec_axis *axis, unsigned dimensions)
{
    for (int i = 0; i < axis->count; i++)
        if (!(dimensions & WIRE_BIT(axis->dimensions[i])))
            return false;
    return axis->count > 0;
}

static const unsigned numbered = WIRE_BIT(DIMENSION_NODE) | WIRE_BIT(DIMENSION_THREAD) |
                                 WIRE_BIT(DIMENSION_RANK) | WIRE_BIT(DIMENSION_CPU) |
                                 WIRE_BIT(DIMENSION_STEP) | WIRE_BIT(DIMENSION_PEER);

/* Totals added in a spreadsheet would count everything twice. A region may well be "total". */
static bool is_total(const struct spec_axis *axis, const char *label)
{
    unsigned named_by_users =
        WIRE_BIT(DIMENSION_REGION) | WIRE_BIT(DIMENSION_COMM) | WIRE_BIT(DIMENSION_HOST);
    return (axis->count > 1 || has_only(axis, ~named_by_users)) &&
           (strcasecmp(label, "total") == 0 || strcasecmp(label, "sum") == 0);
}

/* Spreadsheets turn node 1 into "1.0", and thread "0:1" into the time of day "00:01:00". */
static bool restore_numbers(const char *field, int count, char label[DIMENSION_LABEL_SIZE])
{
    int length = 0, parts = 0;
    for (const char *at = field;; at++) {
        char *end;
        long number = strtol(at, &end, 10);
        if (end == at || (parts >= count && number != 0))
            return false;
        if (parts++ < count)
            length += sprintf(label + length, parts > 1 ? ":%ld" : "%ld", number);
        at = *end == '.' || *end == ',' ? end + 1 + strspn(end + 1, "0") : end;
        if (*at != ':')
            return !*at && parts >= count;
    }
}

static void add_text(struct table_axis *axis, const char *label)
{
    arrput(axis->labels, utf8_clean(array_text(label)));
    axis->count++;
}

static bool add_bin(struct reader *reader, struct table_axis *axis, const char *field)
{
    struct table *table = &reader->table;
    double edge;
    if (!read_number(reader, field, UNIT_TIME, &edge))
        return false;
    if (edge < (double)table->to || edge > LATEST_EDGE)
        return error_set(reader->error, "time bin '%s' is out of order; sort the bins by time",
                         field);
    if (!axis->count)
        table->from = (int64_t)edge;
    table->to = (int64_t)edge;
    add_text(axis, fields_number(edge, UNIT_TIME, true).text);
    return true;
}

static bool add_label(struct reader *reader, struct table_axis *axis, const char *field)
{
    char label[DIMENSION_LABEL_SIZE];
    if (strlen(fields_label(field)) >= sizeof label)
        return error_set(reader->error, "a label is longer than %zu bytes", sizeof label - 1);
    if (has_only(&axis->split, WIRE_BIT(DIMENSION_BIN)))
        return add_bin(reader, axis, field);
    bool restored =
        has_only(&axis->split, numbered) && restore_numbers(field, axis->split.count, label);
    add_text(axis, restored ? label : fields_label(field));
    return true;
}

/* Bins are labelled by their upper edges, so the first begins one width before its label. */
static void place_bins(struct table *table)
{
    if (!has_only(&table->rows.split, WIRE_BIT(DIMENSION_BIN)) || !table->rows.count) {
        table->from = table->to = 0;
        return;
    }
    table->bins = (int)table->rows.count;
    int64_t width = table->bins > 1 ? (table->to - table->from) / (table->bins - 1) : table->to;
    /* Rounded labels leave up to two microseconds where the bins began at 0. */
    table->from = table->from - width > 2000 ? table->from - width : 0;
}

static void finish_table(struct reader *reader)
{
    if (!reader->started)
        return;
    struct table *table = &reader->table;
    size_t count = arrlenu(reader->values);
    double *values = array_zeroed(count + 1, sizeof *values);
    if (count)
        memcpy(values, reader->values, count * sizeof *values);
    table->values[table->statistic] = values;
    place_bins(table);
    arrput(reader->tables, *table);
    arrclear(reader->values);
}

/* Spreadsheets pad every row to the widest. Returns the number of fields without the padding. */
static size_t filled_fields(const struct reader *reader)
{
    size_t count = arrlenu(reader->fields);
    while (count && !*reader->fields[count - 1])
        count--;
    return count;
}

static bool read_header(struct reader *reader, const struct fields_title *title, char *line)
{
    finish_table(reader);
    reader->started = true;
    reader->title = *title;
    struct table *table = &reader->table;
    *table = (struct table){.statistic = title->spec.statistic,
                            .rows.split = title->spec.rows,
                            .columns.split = title->spec.columns};
    memcpy(table->title, title->text, sizeof table->title);

    fields_split(line + title->last, title->separator, &reader->fields);
    size_t count = filled_fields(reader);
    reader->width = count ? count - 1 : 0;
    if (count > 1 && is_total(&table->columns.split, reader->fields[count - 1]))
        count--;
    for (size_t i = 1; i < count; i++)
        if (!add_label(reader, &table->columns, reader->fields[i]))
            return false;
    return true;
}

static bool read_row(struct reader *reader, char *line)
{
    struct table *table = &reader->table;
    fields_split(line, reader->title.separator, &reader->fields);
    size_t filled = filled_fields(reader);
    if (!filled || is_total(&table->rows.split, reader->fields[0]))
        return true;
    if (filled - 1 > reader->width || arrlenu(reader->fields) - 1 < reader->width)
        return error_set(reader->error,
                         "row '%.60s' has %zu value%s, but the header of %s names %zu",
                         reader->fields[0], filled - 1, text_plural((long long)filled - 1),
                         table->title, reader->width);
    if (arrlenu(reader->values) + table->columns.count > TABLE_MAX_VALUES)
        return error_set(reader->error, "%s has more than %d values", table->title,
                         TABLE_MAX_VALUES);
    if (!add_label(reader, &table->rows, reader->fields[0]))
        return false;

    for (size_t column = 0; column < table->columns.count; column++) {
        const char *field = reader->fields[column + 1];
        double value = NAN;
        if (*field && strcasecmp(field, FIELDS_UNKNOWN) != 0 &&
            !read_number(reader, field, statistic_unit(table->statistic), &value))
            return false;
        arrput(reader->values, value);
    }
    return true;
}

/* Prose above the first table is passed over, but a table with a broken title must not be. */
static void pass_over(struct reader *reader, const char *line)
{
    const char *values = line + strcspn(line, "\t,;");
    bool row = strpbrk(values, "0123456789") && !values[strspn(values, "0123456789.\t,; \"")];
    if (reader->stray_rows < FEWEST_STRAY_ROWS)
        reader->stray_rows = row ? reader->stray_rows + 1 : 0;
}

/* Web pages pad with no-break spaces. */
static void plain_spaces(char *line)
{
    char *to = line;
    for (const char *from = line; *from; from++) {
        bool no_break = from[0] == '\xc2' && from[1] == '\xa0';
        from += no_break;
        *to++ = no_break ? ' ' : *from;
    }
    *to = '\0';
}

static bool read_line(struct reader *reader, char *line)
{
    struct fields_title title;
    plain_spaces(line);
    if (fields_read_title(line, &title))
        return reader->stray_rows < FEWEST_STRAY_ROWS
                   ? read_header(reader, &title, line)
                   : error_set(reader->error,
                               "the rows above this table have no title such as Time Bin/node");
    if (!reader->started)
        pass_over(reader, line);
    bool ornament = !line[strspn(line, "` \t")] || strcmp(line, "^L") == 0;
    return !reader->started || ornament || read_row(reader, line);
}

static bool read_lines(struct reader *reader, const char *name, char *text)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    while (*text) {
        char *line = text, *end = text + strcspn(text, "\r\n");
        text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
        *end = '\0';
        reader->line++;
        if (!read_line(reader, line))
            return error_set(reader->error, "%s, line %zu: %s", name, reader->line,
                             reader->error->text);
    }
    if (!reader->started)
        return error_set(reader->error,
                         "%s is neither a recording nor a statistics file: %s. Make a recording "
                         "with 'mpitop record -- mpiexec ...'",
                         name,
                         reader->line ? "no line starts with a title such as node/type/count"
                                      : "it is empty");
    const struct fields_mark *doubt = fields_ambiguous(&reader->marks);
    return !doubt ||
           error_set(reader->error,
                     "%s, line %zu: '%s' may have decimals or thousands; save the file with "
                     "decimal points and no thousands separators",
                     name, doubt->line, doubt->number);
}

/* Takes over `text`, which has a zero after its `size` bytes. */
static struct table *parse_text(const char *name, char *text, size_t size, struct error *error)
{
    struct reader reader = {.error = error};
    bool parsed = strlen(text) == size
                      ? read_lines(&reader, name, text)
                      : error_set(error,
                                  "%s is neither a recording nor a statistics file: it is not "
                                  "UTF-8 text. Save a table as text or CSV, in UTF-8",
                                  name);
    finish_table(&reader);
    arrfree(reader.fields);
    arrfree(reader.values);
    free(text);
    if (parsed)
        return reader.tables;
    statistics_free(reader.tables);
    return NULL;
}

struct table *statistics_parse(const char *name, const void *bytes, size_t size,
                               struct error *error)
{
    char *text = array_zeroed(size + 1, 1);
    if (size)
        memcpy(text, bytes, size);
    return parse_text(name, text, size, error);
}

/* Stops early at a zero byte, so that a large file of another kind is refused at once. */
static char *read_text(FILE *file, size_t *size)
{
    char *text = NULL;
    for (size_t room = 1 << 16;; room *= 2) {
        size_t before = *size;
        text = array_resize(text, room + 2);
        *size += fread(text + before, 1, room + 1 - before, file);
        text[*size] = '\0';
        if (*size <= room || *size > STATISTICS_MAX_BYTES || strlen(text) < *size)
            return text;
    }
}

struct table *statistics_read(const char *path, struct error *error)
{
    FILE *file = fopen(path, "re");
    size_t size = 0;
    char *text = file ? read_text(file, &size) : NULL;
    bool failed = !file || ferror(file);
    if (failed)
        error_write(error, "cannot read %s: %s", path, strerror(errno));
    else if (size > STATISTICS_MAX_BYTES)
        error_write(error, "%s is no recording, and over the 1 GiB limit for tables", path);
    if (file)
        fclose(file);
    if (!failed && size <= STATISTICS_MAX_BYTES)
        return parse_text(path, text, size, error);
    free(text);
    return NULL;
}

void statistics_free(struct table *tables)
{
    for (size_t i = 0; i < arrlenu(tables); i++)
        table_free(&tables[i]);
    arrfree(tables);
}

const struct table *statistics_find(const struct table *tables, const struct spec *spec)
{
    char title[SPEC_TITLE_SIZE];
    spec_title(spec, title);
    for (size_t i = 0; i < arrlenu(tables); i++)
        if (strcmp(tables[i].title, title) == 0)
            return &tables[i];
    return NULL;
}
