/* The report and its charts as one page, with no scripts and nothing to fetch. */
#pragma once

#include "profile/events.h"

#include <stdio.h>

/* The page has a bounded size whatever the job's. Also fails if `progress` cancels it. */
bool html_write(FILE *out, struct recording *recording, const struct progress *progress,
                struct error *error);
