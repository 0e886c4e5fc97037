/* The charts of the HTML page. Each writes a section, or nothing if it has nothing to show. */
#pragma once

#include "report/report.h"

#include <stdio.h>

enum { CHARTS_BINS = 100 };

/* `bins` is the digest's table of bins by kind. */
void charts_time(FILE *out, const struct table *bins);

/* Each draws two charts. The report's scope must have CHARTS_BINS bins. */
bool charts_ranks(FILE *out, const struct report *report, struct error *error);
bool charts_messages(FILE *out, const struct report *report, struct error *error);
