/* What surrounds every screen: the job and the clock above, the tabs below, and any message. */
#pragma once

#include "ui/prompt.h"

enum { FRAME_MIN_WIDTH = 40, FRAME_MIN_HEIGHT = 12 };

/* Draws it all, the screen included. */
void frame_draw(struct scene *scene, const struct prompt *prompt);
