/* Looks for everything that makes a job slow or stuck. A healthy job has no finding. */
#pragma once

#include "diagnose/finding.h"

/*
 * Replaces a stb_ds array with the findings for a range of time (as in a query; both 0 for the
 * whole run), with any hang at its end, sorted. It takes several queries: refresh it once a second.
 */
bool findings_collect(struct recording *recording, int64_t from, int64_t to,
                      struct finding **findings, struct error *error);
