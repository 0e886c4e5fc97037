/* The source lines around a call site, where the file is on this machine. */
#pragma once

#include "ui/widgets/widget.h"

/* The lines around the site that was last shown. All zero has none. */
struct source {
    uint32_t site, line;
    uint32_t first;
    char **lines;
    bool newer; /* than the run, so the line may have moved */
};

bool source_exists(const struct catalog *catalog, uint32_t id);
void source_draw(struct panel *panel, struct source *source, const struct catalog *catalog,
                 uint32_t id);
