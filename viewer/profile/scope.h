/* The part of a job that the user has drilled down to, as filters for queries. */
#pragma once

#include "query/spec.h"

enum { SCOPE_MAX_FILTERS = 5 };

/* All zero is everything. */
struct scope {
    int count;
    struct filter filters[SCOPE_MAX_FILTERS]; /* each of another dimension */
};

/* The scope with one more filter, which replaces any of its dimension. */
struct scope scope_with(struct scope scope, struct filter filter);

const struct filter *scope_find(const struct scope *scope, enum dimension dimension);
bool scope_same(const struct scope *one, const struct scope *other);

/* Whether a process passes the filters on nodes, ranks and processes. */
bool scope_holds(const struct scope *scope, const struct catalog *catalog, uint32_t process);

/* As in "ranks 0-63" or "MPI_Send". Returns `label`. */
const char *scope_label(const struct catalog *catalog, const struct filter *filter,
                        char label[DIMENSION_LABEL_SIZE]);
