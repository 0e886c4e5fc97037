/* Reads DIM=VALUES: numbers and ranges, or names and patterns, as the dimension's labels are. */
#include "query/spec.h"

#include "base/array.h"
#include "base/human.h"
#include "base/spelling.h"
#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

struct parser {
    const struct catalog *catalog;
    enum dimension dimension;
    struct filter **filters;
    struct error *error;
};

void filter_add(const struct catalog *catalog, struct filter filter, struct filter **filters)
{
    arrput(*filters, filter);
    uint32_t outer = (uint32_t)filter.low;
    for (uint32_t id = outer + 1;
         filter.dimension == DIMENSION_REGION && id < arrlenu(catalog->regions); id++)
        if (catalog_common_region(catalog, id, outer) == outer)
            arrput(*filters, FILTER_IS(DIMENSION_REGION, id));
}

static char *trim(char *text)
{
    return text_trim(text, " \t\r\n");
}

/* Sizes and lengths are given in bytes and as times, and stand for the class that holds them. */
static bool parse_number(enum dimension dimension, char *text, int64_t *value)
{
    static const char prefixes[] = "kmgt";
    if (dimension == DIMENSION_LENGTH) {
        if (!human_parse_time(text, value))
            return false;
        *value = wire_length_class((uint64_t)*value);
        return true;
    }
    char *end;
    *value = strtoll(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *value > INT64_C(1) << 40)
        return false;
    if (dimension != DIMENSION_SIZE)
        return !*end;

    end = trim(end);
    const char *prefix = *end ? strchr(prefixes, tolower((unsigned char)*end)) : NULL;
    int powers = prefix && *value ? 10 * (int)(prefix - prefixes + 1) : 0;
    *value = wire_size_class((uint64_t)*value) + powers;
    end += prefix != NULL;
    return !*end || strcasecmp(end, "b") == 0 || (prefix && strcasecmp(end, "ib") == 0);
}

/* How many values, from 0, a numbered dimension has in this run; 0 if that is not known. */
static int64_t numbered_values(const struct catalog *catalog, enum dimension dimension)
{
    if (dimension == DIMENSION_NODE || dimension == DIMENSION_PEER_NODE)
        return arrlen(catalog->nodes);
    if (dimension == DIMENSION_STEP)
        return arrlen(catalog->steps);
    int64_t ranks = 0;
    for (size_t i = 0; i < arrlenu(catalog->steps); i++)
        ranks = MAX(ranks, catalog->steps[i].size);
    return dimension == DIMENSION_RANK || dimension == DIMENSION_PEER ? ranks : 0;
}

static bool add_range(const struct parser *parser, const char *text)
{
    static const char *const examples[DIMENSIONS] = {
        [DIMENSION_SIZE] = "512 or 1K-4M", [DIMENSION_LENGTH] = "2ms or 1us-1s"};
    struct filter filter = {.dimension = parser->dimension};
    char *copy = array_text(text), *high = copy, *low = trim(strsep(&high, "-"));
    bool valid = parse_number(filter.dimension, low, &filter.low) &&
                 parse_number(filter.dimension, high ? trim(high) : low, &filter.high) &&
                 filter.low <= filter.high;
    free(copy);
    const char *example = examples[filter.dimension] ? examples[filter.dimension] : "3 or 0-7";
    if (!valid)
        return error_set(parser->error, "'%s' is no number or rising range, such as %s", text,
                         example);
    int64_t count = numbered_values(parser->catalog, filter.dimension);
    if (count && filter.low >= count)
        return error_set(parser->error, "this run has no %s %s; the highest is %lld",
                         dimension_name(filter.dimension), text, (long long)count - 1);
    arrput(*parser->filters, filter);
    return true;
}

static bool like(const char *pattern, const char *name)
{
    return strcasecmp(pattern, name) == 0 || fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

/* A site also goes by its function or its place alone, and a region by any that it lies in. */
static bool named(const struct parser *parser, const char *pattern, uint32_t value)
{
    const struct catalog *catalog = parser->catalog;
    char label[DIMENSION_LABEL_SIZE];
    if (like(pattern, dimension_label(catalog, parser->dimension, value, label)))
        return true;
    switch (parser->dimension) {
    case DIMENSION_SITE:
    case DIMENSION_AFTER:
    case DIMENSION_UNTIL: {
        const char *place = strrchr(label, ' ');
        return place &&
               (like(pattern, place + 1) || like(pattern, catalog_site(catalog, value)->function));
    }
    case DIMENSION_REGION: {
        const struct wire_region *region = catalog_region(catalog, value);
        return value >= WIRE_FIRST_ID &&
               (like(pattern, region->name) ||
                (region->parent >= WIRE_FIRST_ID && named(parser, pattern, region->parent)));
    }
    case DIMENSION_COMM:
        return value >= WIRE_FIRST_ID && like(pattern, catalog_comm(catalog, value)->name);
    default:
        return false;
    }
}

/* Adds the values that a pattern names, neighbours as one range. False if there are none. */
static bool add_named(const struct parser *parser, const char *pattern)
{
    size_t before = arrlenu(*parser->filters);
    size_t count = dimension_named_values(parser->catalog, parser->dimension);
    for (uint32_t value = 0; value < count; value++) {
        if (!named(parser, pattern, value))
            continue;
        if (arrlenu(*parser->filters) > before && arrlast(*parser->filters).high + 1 == value)
            arrlast(*parser->filters).high++;
        else
            arrput(*parser->filters, FILTER_IS(parser->dimension, value));
    }
    return arrlenu(*parser->filters) > before;
}

static bool refuse_name(const struct parser *parser, const char *typed)
{
    struct spelling nearest = {.typed = typed};
    char labels[2][DIMENSION_LABEL_SIZE];
    size_t count = dimension_named_values(parser->catalog, parser->dimension);
    for (uint32_t value = 0; value < count; value++) {
        char *spare = labels[nearest.best == labels[0]];
        spelling_offer(&nearest, dimension_label(parser->catalog, parser->dimension, value, spare));
    }
    return error_set(parser->error, "this run has no %s '%.200s'; the nearest is '%s'",
                     dimension_name(parser->dimension), typed, nearest.best);
}

static bool parse_values(struct parser *parser, char *values)
{
    const char *name = strsep(&values, "=");
    if (!values || !*(values = trim(values)))
        return error_set(parser->error, "write DIM=VALUES, as in rank=0-3,7 or type=MPI_Send");
    if (!spec_parse_dimension(name, &parser->dimension, parser->error))
        return false;
    if (parser->dimension == DIMENSION_BIN)
        return error_set(parser->error, "choose a time range with --from and --to");

    bool by_name = dimension_named_values(parser->catalog, parser->dimension) > 0;
    if (by_name && add_named(parser, values)) /* a name may have commas of its own */
        return true;
    for (char *value; (value = strsep(&values, ","));) {
        value = trim(value);
        if (by_name && !add_named(parser, value))
            return refuse_name(parser, value);
        if (!by_name && !add_range(parser, value))
            return false;
    }
    return true;
}

bool filter_parse(const struct catalog *catalog, const char *text, struct filter **filters,
                  struct error *error)
{
    struct parser parser = {.catalog = catalog, .filters = filters, .error = error};
    size_t before = arrlenu(*filters);
    char *copy = array_text(text);
    bool parsed = parse_values(&parser, copy);
    free(copy);
    if (!parsed && *filters)
        arrsetlen(*filters, before);
    return parsed || error_set(error, "filter '%.200s': %s", text, error->text);
}
