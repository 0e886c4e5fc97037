/* A run in plain text, for people. The page keeps its size whatever the size of the job. */
#pragma once

#include "report/report.h"

#include <stdio.h>

enum { PAGE_LINES = 60 };

/* The default report: job, efficiency, findings, top calls and sites, time bins and nodes. */
bool page_report(FILE *out, struct recording *recording, struct error *error);

/*
 * A few lines for when a job has ended: how it did, its efficiency, the top findings, anything
 * missing or unwatched, and the recording's path.
 */
bool page_summary(FILE *out, struct recording *recording, struct error *error);

/* The page of a diagnosed report, and its top alone: the job, efficiency and findings. */
bool page_write(FILE *out, const struct report *report, struct error *error);
void page_write_top(FILE *out, const struct report *report);

/* The tables of a statistics file, with time bins as histograms if `drawn`. */
void page_write_statistics(FILE *out, const char *name, const struct table *tables, size_t count,
                           bool drawn);
