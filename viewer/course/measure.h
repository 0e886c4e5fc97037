/*
 * One number about a run, as a lab.ini asks for it: "[REDUCER] TABLE [DIM=VALUES]...", as in
 * "max rank/all/sum(sent) region=round". TABLE is a SPEC, or a statistic alone. The reducer makes
 * one number of the table's cells. "rounds" is how often the region "round" was entered.
 */
#pragma once

#include "query/query.h"

enum reducer { REDUCER_SUM, REDUCER_MIN, REDUCER_MAX, REDUCER_CELLS };

/* All zero is no measure. */
struct measure {
    bool given, rounds;
    enum reducer reducer;
    struct spec spec;
    char **filters; /* a stb_ds array of texts, since names mean something only in a run */
};

/* The caller frees the measure, also after a failure. */
bool measure_parse(const char *text, struct measure *measure, struct error *error);
void measure_free(struct measure *measure);

/* A filter may name what the run does not have, such as a function that it never called. */
bool measure_table(const struct measure *measure, struct recording *recording, struct table *table,
                   struct error *error);

/* Times are in seconds. NAN is unknown. */
bool measure_take(const struct measure *measure, struct recording *recording, double *value,
                  struct error *error);
