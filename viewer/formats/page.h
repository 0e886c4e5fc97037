/* A run in plain text, for people. Both are within 100 columns and a page, whatever its size. */
#pragma once

#include "store/recording.h"

#include <stdio.h>

/* The default report: job, efficiency, findings, top calls and sites, time bins and nodes. */
bool page_report(FILE *out, struct recording *recording, struct error *error);

/*
 * A few lines for when a job has ended: how it did, its efficiency, the top findings, anything
 * missing or unwatched, and the recording's path.
 */
bool page_summary(FILE *out, struct recording *recording, struct error *error);
