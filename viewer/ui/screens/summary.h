/* A job in a few lines, for other screens: its efficiency, findings, calls and output. */
#pragma once

#include "profile/ranks.h"
#include "ui/screens/scene.h"

/* Takes its rows off the top of `area`. Without ranks, says that it is unavailable. */
void summary_draw(struct scene *scene, struct rect *area, const struct ranks *ranks);

/* An efficiency and its two factors; `label` names the first. */
void summary_efficiency(struct pen *pen, const char *label, struct efficiency efficiency);

enum role summary_severity(const struct finding *finding);

/* Panels that lead to the screen of their subject: the costliest calls, and the last output. */
void summary_calls(struct scene *scene, struct rect rect);
void summary_output(struct scene *scene, struct rect rect);

/* What to say where there is no finding to show. */
const char *summary_no_finding(const struct diagnosis *diagnosis);
