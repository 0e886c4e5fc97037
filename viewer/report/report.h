/* What a report is about, and the diagnosis that each of its formats begins with. */
#pragma once

#include "diagnose/efficiency.h"
#include "diagnose/findings.h"
#include "query/query.h"

struct report {
    struct recording *recording;
    struct query scope; /* the filters, range and bins of every table */
    const char *where;  /* the filters as they were typed, or NULL */

    /* Of all ranks in the range, whatever the filters. */
    struct efficiency efficiency;
    struct finding *findings;
};

/* The six tables of a classic statistics file. */
enum { REPORT_CLASSIC_TABLES = 6 };
extern const struct spec report_classic[REPORT_CLASSIC_TABLES];

/* Runs a query in the report's scope. Unless that names roles, on the threads that call MPI. */
bool report_query(const struct report *report, struct spec spec, unsigned also, bool sketch,
                  struct table *table, struct error *error);

bool report_diagnose(struct report *report, struct error *error);
void report_free(struct report *report);

/* The caveats of the run (profile/run.h), and how the scope narrows it. */
char **report_caveats(const struct report *report);
