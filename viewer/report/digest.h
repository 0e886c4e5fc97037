/*
 * Where the time went, in the few tables that the text page and the HTML page show. Only threads
 * that call MPI count, so that a share means the same with and without idle workers.
 */
#pragma once

#include "report/grid.h"
#include "report/report.h"

enum digest_part { DIGEST_CALLS, DIGEST_SITES, DIGEST_REGIONS, DIGEST_NODES, DIGEST_PARTS };

/* Totals under one name. */
struct digest_entry {
    int64_t key, call;  /* the value of its dimension; for a site, also the type */
    double time, total; /* in MPI, and with the time outside it */
    double count, wait, guessed, sent, received;
    double order; /* the largest comes first */
};

struct digest {
    const struct catalog *catalog;
    struct digest_entry *entries[DIGEST_PARTS]; /* stb_ds arrays */
    struct digest_entry all;
    struct table bins; /* bins by kind, with waits */
};

bool digest_gather(struct digest *digest, const struct report *report, struct error *error);
void digest_free(struct digest *digest);

/* Runs a query in the report's scope, on the threads that call MPI. */
bool digest_query(const struct report *report, struct spec spec, unsigned also, bool sketch,
                  struct table *table, struct error *error);

/* The first `rows` of a part. Of nodes, those are the ones least and most in MPI. */
struct grid digest_grid(const struct digest *digest, enum digest_part part, size_t rows);

/* A line on what a grid leaves out and how to get it, for the caller to free, or NULL. */
char *digest_rest(enum digest_part part, const struct grid *grid);

/* The totals of one row of a table whose columns are kinds. */
struct digest_entry digest_row(const struct table *table, size_t row);
