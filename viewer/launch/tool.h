/* Runs other programs, such as compilers, to their end, and gives them a folder to work in. */
#pragma once

#include "store/recording.h"

enum { TOOL_MAX_OUTPUT = 1 << 18 };

/*
 * Runs a command in `folder` (NULL for the current one) for at most `seconds`, and returns whether
 * it succeeded. `output` becomes the start of all that it printed, for the caller to free.
 */
bool tool_run(const char *const *argv, const char *folder, int seconds, char **output);

/* The end of what a recorded job printed, for the caller to free. */
char *tool_recorded_output(struct recording *recording);

/* Makes a private folder under TMPDIR. Removing it also frees the path. */
char *tool_scratch(struct error *error);
void tool_scratch_remove(char *folder);
