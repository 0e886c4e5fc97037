/*
 * Joins the screens into a viewer. It touches no terminal, so the loop, snapshots, tests and
 * benchmarks all drive it alike:
 *
 *     view_tick()  view_press()  view_draw()  and, when nothing else waits, view_diagnose()
 *
 * The present moves with every sample. History, which takes queries, moves only as often as its
 * cost allows, and at once after a key.
 */
#pragma once

#include "ui/prompt.h"
#include "ui/settings.h"

/* It must not move after view_init(). */
struct view {
    const char *themes; /* the folder of the installed ones */
    bool forgetful;     /* it saves no settings */
    struct settings settings;
    struct theme theme;

    struct canvas canvas;
    struct surface surface;
    struct profile profile;
    struct scene scene;
    struct spot resting[SCREEN_TABS]; /* the tabs, as they were left */
    struct prompt prompt;
};

extern const struct screen *const view_screens[SCREENS];

/* Starts on the list of jobs, with the default theme and settings. */
void view_init(struct view *view);
void view_free(struct view *view);

/* Opens a recording, at its start, or a statistics file. The path is borrowed. */
bool view_open(struct view *view, const char *path, struct error *error);

/* Goes to a time since the origin. One past the end stays at the end, also as that grows. */
void view_start_at(struct view *view, int64_t time, bool paused);

/* Moves on to a real time. Returns whether there is anything new to draw. */
bool view_tick(struct view *view, int64_t clock);

/* How long the next tick can wait; negative if only a key can change anything. */
int64_t view_patience(const struct view *view);

/* Returns the action that the caller may have a part in: suspending and redrawing. */
enum action view_press(struct view *view, struct press press);

/* Changes to a tab as it was left, or starts on any other screen. */
void view_switch(struct view *view, enum screen_id screen);

/* Draws on `canvas`. */
void view_draw(struct view *view, int width, int height);

/* As in ui/screens/diagnosis.h. */
bool view_diagnosis_due(const struct view *view);
void view_diagnose(struct view *view, const struct recording_cancel *cancel);
