#include "profile/scope.h"

#include <inttypes.h>
#include <stdio.h>

const struct filter *scope_find(const struct scope *scope, enum dimension dimension)
{
    for (int i = 0; i < scope->count; i++)
        if (scope->filters[i].dimension == dimension)
            return &scope->filters[i];
    return NULL;
}

struct scope scope_with(struct scope scope, struct filter filter)
{
    const struct filter *old = scope_find(&scope, filter.dimension);
    if (old)
        scope.filters[old - scope.filters] = filter;
    else if (scope.count < SCOPE_MAX_FILTERS)
        scope.filters[scope.count++] = filter;
    return scope;
}

static bool passes(const struct scope *scope, enum dimension dimension, int64_t value)
{
    const struct filter *filter = scope_find(scope, dimension);
    return !filter || (value >= filter->low && value <= filter->high);
}

bool scope_holds(const struct scope *scope, const struct catalog *catalog, uint32_t process)
{
    const struct catalog_process *entry = catalog_process(catalog, process);
    return passes(scope, DIMENSION_PROCESS, process) &&
           passes(scope, DIMENSION_NODE, entry->node) &&
           passes(scope, DIMENSION_STEP, entry->record.step) &&
           passes(scope, DIMENSION_RANK, entry->record.rank);
}

const char *scope_label(const struct catalog *catalog, const struct filter *filter,
                        char label[DIMENSION_LABEL_SIZE])
{
    enum dimension dimension = filter->dimension;
    const char *noun = dimension_name(dimension == DIMENSION_PROCESS ? DIMENSION_RANK : dimension);
    char value[DIMENSION_LABEL_SIZE];
    if (filter->low != filter->high)
        snprintf(label, DIMENSION_LABEL_SIZE, "%ss %" PRId64 "-%" PRId64, noun, filter->low,
                 filter->high);
    else if (dimension == DIMENSION_NODE)
        dimension_label(catalog, DIMENSION_HOST, filter->low, label);
    else if (dimension == DIMENSION_TYPE || dimension == DIMENSION_SITE)
        dimension_label(catalog, dimension, filter->low, label);
    else
        snprintf(label, DIMENSION_LABEL_SIZE, "%.20s %.480s", noun,
                 dimension_label(catalog, dimension, filter->low, value));
    return label;
}

bool scope_same(const struct scope *one, const struct scope *other)
{
    for (int i = 0; i < one->count; i++) {
        const struct filter *match = scope_find(other, one->filters[i].dimension);
        if (!match || match->low != one->filters[i].low || match->high != one->filters[i].high)
            return false;
    }
    return one->count == other->count;
}
