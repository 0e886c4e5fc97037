/*
 * A scaling study: speed-up, efficiency and serial fraction from runs at several numbers of ranks.
 * All are relative to the smallest number. docs/comparing.md has the formulas.
 */
#pragma once

#include "store/recording.h"

#include <stdio.h>

struct scaling_run {
    int64_t ranks;
    double time;
    double load_balance, communication; /* NAN is unknown */
    bool crowded;                       /* a node had more ranks than cpus */
};

/* The runs with one number of ranks. */
struct scaling_point {
    struct scaling_run median;
    size_t runs;
    double shortest, longest;
    double speedup, efficiency;
    double serial; /* the fraction that would explain this point alone; NAN for the first */
};

/* Set `weak` and `region`, and leave the rest zero. The arrays are stb_ds's. */
struct scaling {
    bool weak;          /* the work grows with the ranks */
    const char *region; /* to time instead of the whole run, or NULL */
    struct scaling_run *runs;
    char **notes;

    /* After scaling_fit(). */
    struct scaling_point *points;
    double serial; /* fitted to all points, from 0 to 1 */
};

/* Fails on a run that did not succeed, or has several worlds. */
bool scaling_add(struct scaling *scaling, struct recording *recording, struct error *error);

/* Needs two numbers of ranks. */
bool scaling_fit(struct scaling *scaling, struct error *error);

/* The speed-up that a serial fraction gives on `ranks` ranks. */
double scaling_model(const struct scaling *scaling, double serial, double ranks);

void scaling_free(struct scaling *scaling);

void scaling_write_text(FILE *out, const struct scaling *scaling);
void scaling_write_delimited(FILE *out, const struct scaling *scaling, char separator);
void scaling_write_json(FILE *out, const struct scaling *scaling);
