#include "query/spec.h"

#include "base/array.h"
#include "base/spelling.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* clang-format off */
static const struct wire_quantity statistics[STATISTICS] = {
    WIRE_EACH_MEASURE(WIRE_DESCRIBE)
    {.unit = UNIT_TIME, "avg(duration)", "time spent for each call"},
    WIRE_EACH_GAUGE(WIRE_DESCRIBE)
};
/* clang-format on */

static const char form[] = "ROWS/COLUMNS/STATISTIC, as in node/type/sum(duration)";

const char *statistic_name(enum statistic statistic)
{
    return statistics[statistic].statistic;
}

const char *statistic_help(enum statistic statistic)
{
    return statistics[statistic].help;
}

enum unit statistic_unit(enum statistic statistic)
{
    return statistics[statistic].unit;
}

static const char *skip_gaps(const char *text)
{
    return text + strspn(text, " \t\r\n_");
}

static bool same_word(const char *typed, const char *name)
{
    for (;; typed++, name++) {
        typed = skip_gaps(typed);
        name = skip_gaps(name);
        if (tolower((unsigned char)*typed) != tolower((unsigned char)*name))
            return false;
        if (!*typed)
            return true;
    }
}

static void list_name(char *list, size_t size, const char *name)
{
    size_t length = strlen(list);
    snprintf(list + length, size - length, "%s%s", length ? ", " : "", name);
}

bool spec_parse_dimension(const char *text, enum dimension *dimension, struct error *error)
{
    struct spelling nearest = {.typed = text};
    char list[640] = "";
    for (enum dimension known = 0; known < DIMENSIONS; known++) {
        const char *name = dimension_name(known), *alias = dimension_alias(known);
        if (same_word(text, name) || (alias && same_word(text, alias))) {
            *dimension = known;
            return true;
        }
        if (known == DIMENSION_BIN)
            spelling_offer(&nearest, alias);
        spelling_offer(&nearest, name);
        list_name(list, sizeof list, name);
    }
    return error_set(error, "'%s' is no dimension; did you mean '%s'? There are: %s", text,
                     nearest.best, list);
}

static bool parse_statistic(const char *text, enum statistic *statistic, struct error *error)
{
    struct spelling nearest = {.typed = text};
    char list[640] = "";
    spelling_offer(&nearest, statistics[STATISTIC_TIME].statistic); /* the likeliest wins a tie */
    for (enum statistic known = 0; known < STATISTICS; known++) {
        if (same_word(text, statistics[known].statistic)) {
            *statistic = known;
            return true;
        }
        spelling_offer(&nearest, statistics[known].statistic);
        list_name(list, sizeof list, statistics[known].statistic);
    }
    return error_set(error, "'%s' is no statistic; did you mean '%s'? There are: %s", text,
                     nearest.best, list);
}

/* `used` is the set of dimensions that the SPEC has named so far. */
static bool parse_axis(char *text, struct spec_axis *axis, unsigned *used, struct error *error)
{
    if (same_word(text, "all"))
        return true;
    for (const char *word; (word = strsep(&text, ":"));) {
        enum dimension dimension;
        if (!*skip_gaps(word))
            return error_set(error, "a dimension is missing; write %s, and 'all' for no split",
                             form);
        if (!spec_parse_dimension(word, &dimension, error))
            return false;
        if (*used & WIRE_BIT(dimension))
            return error_set(error, "'%s' is there twice; name each dimension once",
                             dimension_name(dimension));
        if (axis->count == SPEC_MAX_JOINED)
            return error_set(error, "at most %d dimensions can be joined", SPEC_MAX_JOINED);
        *used |= WIRE_BIT(dimension);
        axis->dimensions[axis->count++] = dimension;
    }
    return true;
}

static bool parse_parts(char *rest, struct spec *spec, struct error *error)
{
    char *rows = strsep(&rest, "/"), *columns = strsep(&rest, "/");
    unsigned used = 0;
    if (!rest || strchr(rest, '/'))
        return error_set(error, "it must have three parts, %s", form);
    return parse_axis(rows, &spec->rows, &used, error) &&
           parse_axis(columns, &spec->columns, &used, error) &&
           parse_statistic(rest, &spec->statistic, error);
}

bool spec_parse(const char *text, struct spec *spec, struct error *error)
{
    char *copy = array_text(text);
    *spec = (struct spec){0};
    bool parsed = parse_parts(copy, spec, error);
    free(copy);
    return parsed || error_set(error, "table '%.200s': %s", text, error->text);
}

static char *write_axis(char *at, const struct spec_axis *axis)
{
    for (int i = 0; i < axis->count; i++)
        at = stpcpy(stpcpy(at, i ? ":" : ""), dimension_name(axis->dimensions[i]));
    return stpcpy(at, axis->count ? "/" : "all/");
}

const char *spec_title(const struct spec *spec, char title[SPEC_TITLE_SIZE])
{
    stpcpy(write_axis(write_axis(title, &spec->rows), &spec->columns),
           statistic_name(spec->statistic));
    return title;
}
