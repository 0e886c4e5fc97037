/* Single calls and their messages, drawn over the lanes of the timeline. */
#pragma once

#include "profile/spans.h"
#include "ui/widgets/chart.h"

/* The spans of a member: of the thread, or of its rank's main thread. None for a node. */
struct wire_range overlay_spans(const struct lanes *lanes, const struct spans *spans, int index);

/* `chosen` may be NULL. Its messages stand out, and are drawn alone where there are many. */
void overlay_draw(struct canvas *canvas, const struct lanes *lanes, const struct spans *spans,
                  const struct span *chosen);

/* The call, or the region of a burst outside MPI. Returns `text` or something that lasts. */
const char *overlay_name(const struct catalog *catalog, const struct wire_key *key,
                         char text[DIMENSION_LABEL_SIZE]);
