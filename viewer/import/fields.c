#include "import/fields.h"

#include "base/array.h"
#include "base/text.h"
#include "base/utf8.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* The form feed that precedes a table, raw and as editors and spreadsheets spell it out. */
static const char *const page_breaks[] = {"\f", "^L", "_x000C_"};

struct short_text fields_number(double value, enum unit unit, bool exact)
{
    if (isnan(value))
        return human_format(FIELDS_UNKNOWN);
    if (unit == UNIT_TIME)
        return human_format("%.*f", exact && fmod(value, 1000) != 0 ? 9 : 6,
                            value / (double)SECOND);
    return human_format(value == floor(value) ? "%.0f" : "%.15g", value);
}

static bool may_separate_thousands(const char *field, const char *mark)
{
    return field[0] != '0' && mark > field && mark - field <= 3 && strlen(mark) == 4 &&
           strspn(mark + 1, "0123456789") == 3;
}

static void note_mark(struct fields_mark *mark, const char *field, const char *place, size_t line)
{
    if (!may_separate_thousands(field, place)) {
        mark->decimal = true;
    } else if (!mark->line) {
        mark->line = line;
        snprintf(mark->number, sizeof mark->number, "%s", field);
    }
}

bool fields_read_number(struct fields_marks *marks, const char *field, bool whole, size_t line,
                        double *number)
{
    char text[64], *end;
    size_t length = strlen(field);
    if (!length || length >= sizeof text || strspn(field, "0123456789.,eE+-") != length)
        return false;
    memcpy(text, field, length + 1);
    const char *place = strpbrk(field, ".,");
    if (place) {
        struct fields_mark *mark = *place == '.' ? &marks->point : &marks->comma;
        note_mark(whole ? &marks->whole : mark, field, place, line);
        text[place - field] = '.';
    }
    *number = strtod(text, &end) + 0.0; /* which makes -0 plain 0 */
    return !*end && isfinite(*number);
}

const struct fields_mark *fields_ambiguous(const struct fields_marks *marks)
{
    if (marks->whole.line)
        return &marks->whole;
    if (marks->comma.line && (marks->point.decimal || !marks->comma.decimal))
        return &marks->comma;
    return marks->point.line && marks->comma.decimal ? &marks->point : NULL;
}

static bool needs_apostrophe(const char *label)
{
    struct fields_title title;
    char row[DIMENSION_LABEL_SIZE + 2];
    snprintf(row, sizeof row, "%s\t0", label);
    bool formula = label[0] && strchr("=+-@", label[0]) && label[1];
    return formula || label[0] == '\'' || fields_read_title(row, &title);
}

static void write_label(FILE *out, const char *label, char separator)
{
    bool quoted = strchr(label, separator) || strchr(label, '"');
    if (quoted)
        fputc('"', out);
    if (needs_apostrophe(label))
        fputc('\'', out);
    for (const char *at = label; *at; at++) {
        if (*at == '"')
            fputc('"', out);
        fputc(*at, out);
    }
    if (quoted)
        fputc('"', out);
}

void fields_write_table(FILE *out, const struct table *table, char separator)
{
    char label[DIMENSION_LABEL_SIZE];
    enum unit unit = statistic_unit(table->statistic);
    /* Most of a large table is zeros. */
    const struct short_text zero = fields_number(0, unit, false);

    fputs(table->title, out);
    for (size_t column = 0; column < table->columns.count; column++) {
        fputc(separator, out);
        write_label(out, table_label(table, &table->columns, column, label), separator);
    }
    fputc('\n', out);
    for (size_t row = 0; row < table->rows.count && !ferror(out); row++) {
        write_label(out, table_label(table, &table->rows, row, label), separator);
        for (size_t column = 0; column < table->columns.count; column++) {
            double value = table_value(table, table->statistic, row, column);
            fputc(separator, out);
            fputs(value == 0 ? zero.text : fields_number(value, unit, !table->catalog).text, out);
        }
        fputc('\n', out);
    }
}

const char *fields_label(const char *field)
{
    return field + (field[0] == '\'' && needs_apostrophe(field + 1));
}

static char *trim(char *text)
{
    return text_trim(text, " \f");
}

/* Cuts off the field at `*rest`, and leaves that at the next one, or NULL. */
static char *cut_field(char **rest, char separator)
{
    char *field = *rest + strspn(*rest, " \f"), *from = field, *to = field;
    bool quoted = *from == '"';
    for (from += quoted; *from && (quoted || *from != separator); from++) {
        if (quoted && *from == '"' && *++from != '"') {
            quoted = false;
            from--;
        } else {
            *to++ = *from;
        }
    }
    *rest = *from ? from + 1 : NULL;
    *to = '\0';
    return trim(field);
}

void fields_split(char *line, char separator, char ***fields)
{
    arrclear(*fields);
    for (char *rest = trim(line); rest;)
        arrput(*fields, cut_field(&rest, separator));
}

/* Skips what may stand before a title, and says whether that included a page break. */
static const char *skip_to_title(const char *line, bool *new_page)
{
    for (const char *before = NULL; before != line;) {
        before = line;
        line += strspn(line, " \"");
        for (size_t i = 0; i < COUNT_OF(page_breaks); i++) {
            size_t length = strlen(page_breaks[i]);
            if (strncasecmp(line, page_breaks[i], length) == 0) {
                line += length;
                *new_page = true;
            }
        }
    }
    return line;
}

/* Where tabs have become spaces, the title ends at its first space but that of "Time Bin". */
static size_t title_length(const char *start)
{
    size_t length = strcspn(start, "\t,;\"");
    if (start[length])
        return length;
    for (const char *space = start; (space = strchr(space, ' ')); space++)
        if (strncasecmp(space, " bin", 4) != 0)
            return (size_t)(space - start);
    return length;
}

static bool parse_parts(const char *rows, const char *columns, const char *statistic,
                        struct spec *spec)
{
    char text[3 * SPEC_TITLE_SIZE];
    snprintf(text, sizeof text, "%s/%s/%s", rows, columns, statistic);
    struct spec parsed;
    struct error ignored;
    if (!spec_parse(text, &parsed, &ignored))
        return false;
    *spec = parsed;
    return true;
}

/* UTE can tabulate things that mpitop has no word for. Takes what it can from such a title. */
static bool read_foreign_title(const char *rows, const char *columns, const char *statistic,
                               struct fields_title *title)
{
    struct spec part;
    if (parse_parts(rows, "all", "count", &part))
        title->spec.rows = part.rows;
    if (parse_parts("all", columns, "count", &part))
        title->spec.columns = part.columns;
    title->measured = parse_parts("all", "all", statistic, &part);
    title->spec.statistic = title->measured ? part.statistic : STATISTIC_COUNT;
    return title->spec.rows.count && title->spec.columns.count;
}

static bool is_aggregate(const char *statistic)
{
    static const char *const starts[] = {"sum(", "avg(", "min(", "max(", "count("};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncasecmp(statistic, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

bool fields_read_title(const char *line, struct fields_title *title)
{
    bool new_page = false;
    const char *start = skip_to_title(line, &new_page);
    size_t length = title_length(start);
    if (length + sizeof "/sum(duration)" > SPEC_TITLE_SIZE || !isalpha((unsigned char)*start) ||
        !memchr(start, '/', length))
        return false;

    char parts[SPEC_TITLE_SIZE];
    snprintf(parts, sizeof parts, "%.*s", (int)length, start);
    char *rest = trim(parts);
    const char *after = start + length + (start[length] == '"');
    if (!strchr(" \t,;", *after))
        return false;
    const char *next = after + strspn(after, " ");
    *title = (struct fields_title){.measured = true, .separator = *next ? ' ' : '\t'};
    title->last = (size_t)(start - line) + strlen(rest) - 1;
    if (*next && strchr("\t,;", *next))
        title->separator = *next;
    snprintf(title->text, sizeof title->text, "%s", utf8_clean(rest));

    const char *rows = strsep(&rest, "/"), *columns = strsep(&rest, "/");
    const char *statistic = rest ? rest : statistic_name(STATISTIC_TIME);
    if (parse_parts(rows, columns, statistic, &title->spec)) {
        spec_title(&title->spec, title->text);
        /* Two parts with nothing after them may be a path above the first table. */
        return rest || *next;
    }
    if (!after[strspn(after, " \t,;\"\f")])
        return false;
    bool known_axes = read_foreign_title(rows, columns, statistic, title);
    if (rest)
        return known_axes || is_aggregate(rest) ||
               (title->measured && title->spec.rows.count + title->spec.columns.count);
    size_t used = strlen(title->text);
    snprintf(title->text + used, sizeof title->text - used, "/%s", statistic);
    return new_page;
}
