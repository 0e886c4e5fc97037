/* What the commands with a screen share. */
#pragma once

#include "cli/launch.h"
#include "ui/term/terminal.h"
#include "ui/view.h"

/* All zero is the overview, in the user's theme. */
struct watch {
    const char *screen; /* as --view names it */
    const char *theme;
};

enum { WATCH_VIEW = COMMAND_LONG_ONLY + 96, WATCH_THEME };

/* Rows for a command's table of options. */
/* clang-format off */
#define WATCH_OPTIONS \
    {"view", WATCH_VIEW, "NAME", "overview, timeline, nodes, calls, matrix, findings, output, help"}, \
    {"theme", WATCH_THEME, "NAME", "use this theme, or theme file, instead of your usual one"}
/* clang-format on */

/* Takes the option that command_option() just returned, if it is one of those. Exits on misuse. */
bool watch_option(int key, struct watch *watch);

/* The argument of the current option as a time, or INT64_MAX for "end". */
int64_t watch_time(void);

/*
 * Runs a job and shows it until the user leaves; without a terminal, only records it. Returns the
 * status to exit with. `result->path` is the recording, or empty if there is none.
 */
int watch_job(const struct watch *watch, const struct launch *launch, struct job_result *result);

/*
 * Starts a view with the user's settings. A mistake in those becomes its first message. Returns
 * false, after saying why, only if the theme that was asked for is at fault. Otherwise the caller
 * ends with view_free().
 */
bool watch_begin(const struct watch *watch, struct view *view);

/* Opens a file in the view, on the screen that was asked for. Says why if it cannot. */
bool watch_open(const struct watch *watch, struct view *view, const char *path);

/* Shows a view until the user leaves, and stops its job if they ask. Returns the status. */
int watch_show(struct view *view);
