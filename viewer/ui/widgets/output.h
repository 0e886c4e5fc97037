/* Draws what the job had printed up to the position `end`. */
#pragma once

#include "profile/transcript.h"
#include "ui/widgets/widget.h"

/* Fills an area with the lines from a position on, without their first `skipped` characters. */
void output_draw(struct canvas *canvas, struct rect area, struct transcript *transcript,
                 uint64_t position, uint64_t end, int skipped);

/* A panel with the last lines by a time. */
void output_panel(struct surface *surface, struct rect rect, struct transcript *transcript,
                  int64_t time);
