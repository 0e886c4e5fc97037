/* Questions to the user: a line to type in place of the tabs, or what to do with a running job. */
#pragma once

#include "ui/view.h"

void prompt_open(struct view *view, enum prompt prompt);
void prompt_press(struct view *view, uint32_t key);

/* Draws the question on `line`, and what helps to answer it over `area`. */
void prompt_draw(struct view *view, struct rect area, struct rect line);
