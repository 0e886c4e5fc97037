/* The ranks of a job, grouped by where they are at a moment. */
#pragma once

#include "diagnose/finding.h"

enum place_kind {
    PLACE_IN_MPI, /* also in a run of polls that find nothing */
    PLACE_OUTSIDE,
    PLACE_ENDED,
};

struct place {
    enum place_kind kind;
    uint32_t type, site;       /* the call; outside MPI, `site` is that of the last one */
    uint32_t region;           /* outside MPI only */
    enum wire_ending ending;   /* of ended ranks; the rest is then where they were last seen */
    int64_t shortest, longest; /* how long its ranks have been there */
    uint32_t *processes;       /* a stb_ds array of ids, by step and rank */
    char *text; /* "1,023 ranks in MPI_Allreduce at solve.c:88 for 40.2 s"; clean text */
};

/* Groups what recording_moment() gave, the largest group first, as a new stb_ds array. */
struct place *places_group(const struct catalog *catalog, const struct wire_batch *moment);
void places_free(struct place *places);

/* Adds a moment's places to a finding's evidence: all of a few, or the largest and the smallest. */
void places_report(const struct catalog *catalog, const struct wire_batch *moment,
                   struct finding *finding);
