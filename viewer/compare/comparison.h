/*
 * What changed from run A to run B. Times are means over the ranks of each run, so that runs of
 * different sizes compare, and a change is what it adds to the elapsed time of a mean rank.
 */
#pragma once

#include "report/report.h"

#include <stdio.h>

enum { COMPARISON_A, COMPARISON_B, COMPARISON_RUNS };
enum comparison_part {
    COMPARISON_FUNCTIONS,
    COMPARISON_REGIONS,
    COMPARISON_SITES,
    COMPARISON_PARTS
};

struct change {
    char *key; /* its name */
    bool present[COMPARISON_RUNS];
    double time[COMPARISON_RUNS];
    double calls[COMPARISON_RUNS]; /* into MPI, for each rank */
};

/* Set `runs`, which are borrowed, and leave the rest zero. */
struct comparison {
    struct recording *runs[COMPARISON_RUNS];
    struct efficiency efficiency[COMPARISON_RUNS];
    struct change *changes[COMPARISON_PARTS]; /* stb_ds arrays, the largest first */
};

bool comparison_make(struct comparison *comparison, struct error *error);
void comparison_free(struct comparison *comparison);

/* How much longer B took, as a fraction of A's time. */
double comparison_slowdown(const struct comparison *comparison);

/* Text has at most `rows` changes of each part; JSON has all. */
void comparison_write_text(FILE *out, const struct comparison *comparison, size_t rows);
void comparison_write_json(FILE *out, const struct comparison *comparison);
