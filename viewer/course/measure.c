#include "course/measure.h"

#include "base/array.h"
#include "base/text.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t"

static bool filter_dimension(const char *filter, enum dimension *dimension, struct error *error)
{
    char *name = text_format("%.*s", (int)strcspn(filter, "="), filter);
    bool known = spec_parse_dimension(name, dimension, error);
    free(name);
    return known;
}

/* Values that are the same in all runs can be checked before there is one. */
static bool check_filter(const char *filter, struct error *error)
{
    static const struct catalog no_run;
    const char *values = strchr(filter, '=');
    if (!values || !values[1] || strrchr(values, '\0')[-1] == ',')
        return error_set(error, "'%s' is no filter; write DIM=VALUES, with no spaces", filter);
    enum dimension dimension;
    if (!filter_dimension(filter, &dimension, error))
        return false;
    if (dimension_named_values(&no_run, dimension) && dimension != DIMENSION_KIND &&
        dimension != DIMENSION_ROLE && dimension != DIMENSION_AWAITS)
        return true;
    struct filter *filters = NULL;
    bool valid = filter_parse(&no_run, filter, &filters, error);
    arrfree(filters);
    return valid;
}

static bool parse_words(char *text, struct measure *measure, struct error *error)
{
    static const char *const reducers[] = {"sum", "min", "max", "cells"};
    char *rest, *word = strtok_r(text, SPACES, &rest);
    for (size_t i = 0; word && i < COUNT_OF(reducers); i++) {
        if (strcasecmp(word, reducers[i]) == 0) {
            measure->reducer = (enum reducer)i;
            word = strtok_r(NULL, SPACES, &rest);
            break;
        }
    }
    if (!word)
        return error_set(error, "a statistic is missing, as in 'sum(sent) rank=0'");
    char *spec = text_format("%s%s", strchr(word, '/') ? "" : "all/all/", word);
    bool valid = spec_parse(spec, &measure->spec, error);
    free(spec);
    while (valid && (word = strtok_r(NULL, SPACES, &rest))) {
        valid = check_filter(word, error);
        arrput(measure->filters, array_text(word));
    }
    return valid;
}

bool measure_parse(const char *text, struct measure *measure, struct error *error)
{
    bool rounds = strcasecmp(text, "rounds") == 0;
    *measure = (struct measure){.given = true, .rounds = rounds};
    char *copy = array_text(rounds ? "max process/all/count kind=marked" : text);
    bool valid = parse_words(copy, measure, error);
    free(copy);
    return valid;
}

void measure_free(struct measure *measure)
{
    text_free_all(measure->filters);
}

/* A filter that lets nothing through, for others of its dimension to add to. */
static struct filter nothing_of(enum dimension dimension)
{
    return FILTER_IS(dimension, INT32_MAX);
}

static void add_filter(const struct catalog *catalog, const char *filter, struct filter **filters)
{
    struct error ignored;
    enum dimension dimension;
    if (!filter_dimension(filter, &dimension, &ignored))
        return;
    arrput(*filters, nothing_of(dimension));
    for (const char *value = strchr(filter, '='); *value; value += strcspn(value, ",")) {
        value++;
        char *one =
            text_format("%s=%.*s", dimension_name(dimension), (int)strcspn(value, ","), value);
        filter_parse(catalog, one, filters, &ignored);
        free(one);
    }
}

/* By id, because a filter by name takes in the regions inside. */
static void add_rounds(const struct catalog *catalog, struct filter **filters)
{
    arrput(*filters, nothing_of(DIMENSION_REGION));
    for (uint32_t id = WIRE_FIRST_ID; id < arrlenu(catalog->regions); id++) {
        const struct wire_region *region = catalog_region(catalog, id);
        if (region->parent == WIRE_NONE && strcmp(region->name, "round") == 0)
            arrput(*filters, FILTER_IS(DIMENSION_REGION, id));
    }
}

bool measure_table(const struct measure *measure, struct recording *recording, struct table *table,
                   struct error *error)
{
    const struct catalog *catalog = recording_catalog(recording);
    struct filter *filters = NULL;
    for (size_t i = 0; i < arrlenu(measure->filters); i++)
        add_filter(catalog, measure->filters[i], &filters);
    if (measure->rounds)
        add_rounds(catalog, &filters);
    struct query query = {measure->spec, .filters = filters, .filter_count = arrlenu(filters)};
    bool done = query_run(recording, &query, table, error);
    arrfree(filters);
    return done;
}

/* Cells without a value take no part, and a table with no other gives 0. */
static double reduce(const struct table *table, enum reducer reducer)
{
    double results[] = {[REDUCER_SUM] = 0, [REDUCER_MIN] = NAN, [REDUCER_MAX] = NAN, 0};
    size_t unknown = 0;
    for (size_t i = 0; i < table->rows.count * table->columns.count; i++) {
        double cell = table->values[table->statistic][i];
        unknown += isnan(cell) != 0;
        if (!(cell > 0))
            continue;
        results[REDUCER_SUM] += cell;
        results[REDUCER_MIN] = fmin(results[REDUCER_MIN], cell);
        results[REDUCER_MAX] = fmax(results[REDUCER_MAX], cell);
        results[REDUCER_CELLS]++;
    }
    if (results[REDUCER_CELLS] == 0)
        return unknown && reducer != REDUCER_CELLS ? NAN : 0;
    bool time = reducer != REDUCER_CELLS && statistic_unit(table->statistic) == UNIT_TIME;
    return results[reducer] / (time ? (double)SECOND : 1);
}

bool measure_take(const struct measure *measure, struct recording *recording, double *value,
                  struct error *error)
{
    struct table table = {0};
    if (!measure_table(measure, recording, &table, error))
        return false;
    *value = reduce(&table, measure->reducer);
    table_free(&table);
    return true;
}
