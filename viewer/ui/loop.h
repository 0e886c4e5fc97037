/* Runs a view on the terminal. */
#pragma once

#include "ui/view.h"

/*
 * Returns when the view has an outcome, with the terminal as it was. A lost terminal or a signal
 * ends it too, with OUTCOME_LEAVE; terminal_signal() then tells which.
 */
bool loop_run(struct view *view, struct error *error);
