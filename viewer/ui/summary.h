/* The verdict on a job in a few lines: its efficiency, and the findings that cost most. */
#pragma once

#include "ui/ranks.h"

/* Takes its rows off the top of `area`. Without ranks, says that it is unavailable. */
void summary_draw(struct view *view, struct rect *area, const struct ranks *ranks);

/* An efficiency and its two factors; `label` names the first. */
void summary_efficiency(struct pen *pen, const char *label, struct efficiency efficiency);

enum role summary_severity(const struct finding *finding);

/* What to say where there is no finding to show. */
const char *summary_no_finding(const struct diagnosis *diagnosis);
