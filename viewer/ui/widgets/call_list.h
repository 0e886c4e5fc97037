/* Lists functions, call sites or regions. */
#pragma once

#include "profile/calls.h"
#include "ui/widgets/list.h"

/* Returns the one under the cursor, or NULL. */
const struct call *call_list_draw(struct panel *panel, struct cursor *cursor,
                                  struct profile *profile, enum calls_by by);

/* A panel with the functions that take most time, and nothing to click on. */
void call_list_panel(struct surface *surface, struct rect rect, struct profile *profile);
