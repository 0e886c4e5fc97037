/* The language of tables: ROWS/COLUMNS/STATISTIC, and DIM=VALUES. */
#pragma once

#include "base/error.h"
#include "query/dimension.h"

/* Times are nanoseconds in tables. Each measure and gauge of wire/quantity.h is a statistic. */
/* clang-format off */
#define STATISTIC_ENUMERATE(id, ...) STATISTIC_##id,
enum statistic {
    WIRE_EACH_MEASURE(STATISTIC_ENUMERATE)
    STATISTIC_AVERAGE,
    WIRE_EACH_GAUGE(STATISTIC_ENUMERATE)
    STATISTICS
};
/* clang-format on */

enum { STATISTIC_FIRST_GAUGE = STATISTIC_AVERAGE + 1 };
_Static_assert(STATISTICS <= 32 && WIRE_CELL_COLUMNS < 32, "their sets are bits of an unsigned");

const char *statistic_name(enum statistic statistic);
const char *statistic_help(enum statistic statistic);
enum unit statistic_unit(enum statistic statistic);

enum { SPEC_MAX_JOINED = 6, SPEC_TITLE_SIZE = 192 };

/* The dimensions of the rows or of the columns. With none there is one row or column, "all". */
struct spec_axis {
    int count;
    enum dimension dimensions[SPEC_MAX_JOINED];
};

/* As in `.rows = SPEC_AXIS(DIMENSION_NODE, DIMENSION_THREAD)`. */
/* clang-format off */
#define SPEC_AXIS(...) \
    {sizeof((enum dimension[]){__VA_ARGS__}) / sizeof(enum dimension), {__VA_ARGS__}}
/* clang-format on */

struct spec {
    struct spec_axis rows, columns;
    enum statistic statistic;
};

/* Ignores letter case and spaces; `all` is an axis with no dimension. */
bool spec_parse(const char *text, struct spec *spec, struct error *error);

bool spec_parse_dimension(const char *text, enum dimension *dimension, struct error *error);

/* Writes the SPEC in its usual spelling, and returns `title`. */
const char *spec_title(const struct spec *spec, char title[SPEC_TITLE_SIZE]);

/*
 * Lets through the values of a dimension from `low` to `high`. A query takes a list: a cell must
 * pass one filter of each dimension that has any.
 */
struct filter {
    enum dimension dimension;
    int64_t low, high;
};

#define FILTER_IS(dimension, value) ((struct filter){dimension, value, value})
#define FILTER_MPI                  ((struct filter){DIMENSION_KIND, WIRE_KIND_POINT_TO_POINT, WIRE_KINDS})

/* Threads that never call MPI would make a waiting rank look busy. */
#define FILTER_MPI_THREADS ((struct filter){DIMENSION_ROLE, WIRE_ROLE_MPI, WIRE_ROLE_MAIN})

/* Appends a filter to a stb_ds array; for one region, also those inside it. */
void filter_add(const struct catalog *catalog, struct filter filter, struct filter **filters);

/*
 * Appends to a stb_ds array the filters for text such as "rank=0-3,7", "type=MPI_I*,MPI_Wait" or
 * "region=solve". A region includes those inside it. A name, rank or node that the run does not
 * have is an error.
 */
bool filter_parse(const struct catalog *catalog, const char *text, struct filter **filters,
                  struct error *error);
