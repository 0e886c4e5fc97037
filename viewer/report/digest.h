/*
 * Where the time went, in the few tables that the text page and the HTML page show. Only threads
 * that call MPI count, so that a share means the same with and without idle workers.
 */
#pragma once

#include "profile/calls.h"
#include "report/grid.h"
#include "report/report.h"

/* The first three are those of `enum calls_by`. */
enum digest_part { DIGEST_CALLS, DIGEST_SITES, DIGEST_REGIONS, DIGEST_NODES, DIGEST_PARTS };

struct digest {
    const struct catalog *catalog;
    struct calls *parts[DIGEST_PARTS]; /* the costliest first; of nodes, those least in MPI */
    struct totals all;
    struct table bins; /* bins by kind, with waits */
};

bool digest_gather(struct digest *digest, const struct report *report, struct error *error);
void digest_free(struct digest *digest);

/* The first `rows` of a part. Of nodes, those are the ones least and most in MPI. */
struct grid digest_grid(const struct digest *digest, enum digest_part part, size_t rows);
