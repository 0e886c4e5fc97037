/* What the user may type after ':', which is "SPEC" or "SPEC where DIM=VALUES...". */
#pragma once

#include "ui/view.h"

/* Appends the filters to a stb_ds array. Without a catalog, any filter is an error. */
bool request_parse(const struct catalog *catalog, const char *text, struct spec *spec,
                   struct filter **filters, struct error *error);

/* Whether the view can show that table; if so, makes a spot of the table screen show it. */
bool request_check(struct view *view, const char *text, struct spot *spot, struct error *error);
