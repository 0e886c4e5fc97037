/*
 * All that a viewer knows: its recording, the moment shown, and where the user is. It touches no
 * terminal, so the loop, snapshots, tests and benchmarks all drive it alike:
 *
 *     view_tick()  view_press()  view_draw()  and, when nothing else waits, view_diagnose()
 *
 * The present moves with every sample. History, which takes queries, moves only as often as its
 * cost allows, and at once after a key.
 */
#pragma once

#include "diagnose/efficiency.h"
#include "diagnose/findings.h"
#include "ui/cache.h"
#include "ui/jobs.h"
#include "ui/pace.h"
#include "ui/screen.h"
#include "ui/settings.h"

enum outcome {
    OUTCOME_NONE,
    OUTCOME_LEAVE, /* a job that still runs goes on */
    OUTCOME_STOP,  /* the user wants the job stopped */
    OUTCOME_PICK,  /* a job of the list, in `picked` */
};

enum prompt { PROMPT_NONE, PROMPT_SEARCH, PROMPT_FILTER, PROMPT_TABLE, PROMPT_JUMP, PROMPT_QUIT };

/* Where a search goes on from the cursor. The panel in focus does it while drawing. */
enum seek { SEEK_NONE, SEEK_HERE, SEEK_NEXT, SEEK_PREVIOUS };

/* What a click there does. All that lie under it act, in their order. */
struct hotspot {
    struct rect rect;
    enum action action;
    int64_t argument;
};

struct diagnosis {
    struct finding *findings;
    struct interval range;
    bool known;  /* the findings are for the range shown, or for one a little shorter */
    bool wanted; /* by the last draw */
    bool stuck;  /* there was a hang at the end of the range */
    struct error error;
    struct pace pace;
};

struct view {
    /* Set by the caller. */
    const char *themes; /* the folder of the installed ones */
    bool forgetful;     /* it saves no settings */
    bool launched;      /* it started the job, so it leaves if that ends with nothing to show */

    /* What is shown: a recording, a statistics file or, with neither, the list of jobs. */
    const char *path;
    struct recording *recording;
    const struct catalog *catalog;
    struct table *statistics;

    struct playback playback;
    struct interval range; /* of history: the selection, or else from the origin until lately */
    int64_t clock;         /* the real time of the last tick */
    struct pace history;

    struct spot spot;
    struct spot resting[SCREEN_TABS]; /* the tabs, as they were left */
    struct spot *trail;               /* the way back */
    struct spot offer;                /* where Enter leads, if it has a screen; set by each draw */
    struct hotspot *hotspots;
    int sorted_by; /* as in a cursor, the column that sorts the panel in focus */

    enum prompt prompt;
    char typed[SPOT_TEXT_SIZE], search[SPOT_TEXT_SIZE];
    enum seek seek;
    struct error notice; /* shown until the next key */
    enum role notice_role;
    enum outcome outcome;
    char picked[4096];

    struct settings settings;
    struct theme theme;
    struct canvas canvas;

    /* Kept from one draw to the next, each by the module of its name. */
    struct cache cache;
    struct diagnosis diagnosis;
    struct present *present;
    struct spans *spans;
    struct source *source;
    struct transcript *transcript;
    struct jobs *jobs;
    struct {
        struct interval range;
        struct efficiency whole, *curve, *regions;
    } efficiency;
};

/* Starts on the list of jobs, with the default theme and settings. */
void view_init(struct view *view);
void view_free(struct view *view);

/* Opens a recording, at its start, or a statistics file. The path is borrowed. */
bool view_open(struct view *view, const char *path, struct error *error);

/* Goes to a time since the origin. One past the end stays at the end, also as that grows. */
void view_start_at(struct view *view, int64_t time, bool paused);

/* Moves on to a real time in nanoseconds. Returns whether there is anything new to draw. */
bool view_tick(struct view *view, int64_t clock);

/* How long the next tick can wait; negative if only a key can change anything. */
int64_t view_patience(const struct view *view);

/* Brings history up to the moment shown, as after moving `playback`. */
void view_settle(struct view *view);

/* Returns the action that the caller may have a part in: suspending and redrawing. */
enum action view_press(struct view *view, struct press press);
void view_act(struct view *view, enum action action, int64_t argument);

/* Draws on `canvas`. */
void view_draw(struct view *view, int width, int height);

/* Whether the findings on screen should be renewed, which may take longer than a key may.
 */
bool view_diagnosis_due(const struct view *view);
/* If it is cancelled, they stay as they were, and due. `cancel` may be NULL. */
void view_diagnose(struct view *view, const struct recording_cancel *cancel);

/* The rest is for screens. */

/* Runs a query within the scope and, unless it has a range of its own, over the view's. */
struct cached *view_query(struct view *view, struct query query);

/* Over the view's range, for the whole job. */
struct efficiency view_efficiency(struct view *view);
struct efficiency view_efficiency_in(struct view *view, uint32_t region);
const struct efficiency *view_efficiency_curve(struct view *view, int bins);

/* NULL until they are known. */
const struct diagnosis *view_diagnosis(struct view *view);

/* A new spot on a screen, in the present scope. */
struct spot view_spot(const struct view *view, const struct screen *screen);
/* Makes Enter lead to the screen that suits a narrower scope: a thread's calls, a rank, or a node.
 */
void view_offer(struct view *view, struct scope scope);

void view_enter(struct view *view, struct spot spot);

/* Changes to a tab as it was left, or starts on any other screen. */
void view_switch(struct view *view, const struct screen *screen);

void view_hotspot(struct view *view, struct rect rect, enum action action, int64_t argument);
void view_say(struct view *view, enum role role, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
