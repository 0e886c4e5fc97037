/*
 * Reads statistics files: the tab-separated tables of IBM's UTE utility, mpitop's own tsv and csv
 * reports, and copies of either that went through a spreadsheet, an editor or a web page.
 *
 * Each table has text labels (`labels`; `values` of its axes is NULL), no catalog, and values for
 * its own `statistic` only: times in nanoseconds, NAN for an empty cell. An axis's `split` has the
 * dimensions that the title names, and is empty if mpitop does not know them. Where the rows are
 * time bins, `bins` is their number, and they run from `from` to `to`; otherwise all three are 0.
 */
#pragma once

#include "query/table.h"

enum { STATISTICS_MAX_BYTES = 1 << 30 };

/* These return a stb_ds array of at least one table, or NULL. Messages start with the name. */
struct table *statistics_read(const char *path, struct error *error);
struct table *statistics_parse(const char *name, const void *bytes, size_t size,
                               struct error *error);

void statistics_free(struct table *tables);

/* The first table with the axes and statistic of `spec`, or NULL. */
const struct table *statistics_find(const struct table *tables, const struct spec *spec);
