/* The source lines around a call site, where the file is on this machine. */
#pragma once

#include "ui/widgets.h"

bool source_present(const struct catalog *catalog, uint32_t id);
void source_panel(struct view *view, struct rect rect, uint32_t id);
void source_free(struct source *source);
