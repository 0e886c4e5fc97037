#include "ui/request.h"

#include "base/array.h"
#include "import/statistics.h"

#include <stdio.h>
#include <string.h>

bool request_parse(const struct catalog *catalog, const char *text, struct spec *spec,
                   struct filter **filters, struct error *error)
{
    static const char keyword[] = " where ";
    char copy[SPOT_TEXT_SIZE], *rest;
    snprintf(copy, sizeof copy, "%s", text);
    char *conditions = strcasestr(copy, keyword);
    if (conditions)
        *conditions = '\0';
    if (!spec_parse(copy, spec, error))
        return false;
    if (!conditions)
        return true;
    if (!catalog)
        return error_set(error, "A statistics file cannot be filtered.");
    for (char *word = strtok_r(conditions + strlen(keyword), " ", &rest); word;
         word = strtok_r(NULL, " ", &rest))
        if (!filter_parse(catalog, word, filters, error))
            return false;
    return true;
}

bool request_check(struct view *view, const char *text, struct spot *spot, struct error *error)
{
    struct spec spec;
    struct filter *filters = NULL;
    bool valid = request_parse(view->catalog, text, &spec, &filters, error);
    arrfree(filters);
    if (!valid)
        return false;
    snprintf(spot->table.request, sizeof spot->table.request, "%s", text);
    if (!view->statistics)
        return true;
    const struct table *table = statistics_find(view->statistics, &spec);
    if (!table)
        return error_set(error,
                         "That table is unavailable: this statistics file does not hold it.");
    spot->table.index = (int)(table - view->statistics);
    return true;
}
