/*
 * A screen is a few functions in a file of its own. It keeps nothing: what the user has done to it
 * is in a spot, and what it shows it asks of the view on every draw.
 */
#pragma once

#include "ui/playback.h"
#include "ui/scope.h"
#include "ui/term/canvas.h"
#include "ui/term/keymap.h"

struct view;

/* A key to suggest at the foot of a panel. Lists of them end with ACTION_NONE. */
struct hint {
    enum action action;
    const char *label;
};

struct screen {
    const char *name;  /* as its tab and --view have it */
    const char *about; /* a paragraph for help */
    int parts;         /* that Tab goes through, each with a cursor; 0 counts as 1 */

    void (*draw)(struct view *view, struct rect area);

    /* The rest may be NULL. This draws a statistics file, where one holds what the screen shows. */
    void (*draw_statistics)(struct view *view, struct rect area);

    /* Returns false to leave the action its usual meaning. */
    bool (*act)(struct view *view, enum action action, int64_t argument);
};

/* The first SCREEN_TABS have a tab and a number key. Ends with NULL. */
enum { SCREEN_TABS = 7 };
extern const struct screen *const screens[];

extern const struct screen screen_overview, screen_timeline, screen_nodes, screen_calls,
    screen_matrix, screen_findings, screen_output, screen_rank, screen_table, screen_help,
    screen_jobs;

/* Its index among the tabs, or -1. */
int screen_tab(const struct screen *screen);

/* Keys move it freely, and whatever draws with it brings it back within bounds. */
struct cursor {
    int row, column;
    int top, left; /* the first that are shown */
    int page;      /* rows shown */
    int sort;      /* 1 + the column; 0 is the panel's own choice */
    bool inverted, transposed;
};

enum { CURSOR_FAR = 1 << 29 };

/* Brings `position` within `count`, and scrolls so that it is among `shown` from `first`. */
void cursor_settle(int *position, int *first, int count, int shown);

enum { SPOT_MAX_PARTS = 4, SPOT_TEXT_SIZE = 256 };

/* Where the user is. Enter leaves a copy behind, and Esc returns to it. */
struct spot {
    const struct screen *screen;
    struct scope scope;   /* which nodes, ranks or thread; it lasts from screen to screen */
    struct scope subject; /* which calls */
    int part;
    struct cursor cursors[SPOT_MAX_PARTS];
    int group, measure; /* how often their keys were pressed; screens take the remainder */
    char filter[SPOT_TEXT_SIZE];

    /* For one screen each; all zero is how it starts. */
    struct {
        int64_t span;          /* the time across; 0 for the whole range */
        int64_t until;         /* at the right edge; 0 moves with the range */
        int64_t instant;       /* under the cursor; 0 for the right edge */
        int32_t find;          /* 1 + a process to move the cursor to */
        struct interval shown; /* as it was last drawn, */
        int64_t step;          /* with bins of this time */
    } timeline;
    struct {
        int span;    /* ranks or nodes across; 0 for all */
        bool placed; /* the cursor, which starts on the heaviest pair */
        int shown, members, fold, hot_row, hot_column; /* as it was last drawn */
    } matrix;
    struct {
        char request[SPOT_TEXT_SIZE]; /* "SPEC [where DIM=VALUES]..." */
        int index;                    /* or which table of a statistics file */
    } table;
    struct {
        bool pinned; /* or else it shows the end */
        uint64_t top;
    } output;
};

static inline struct cursor *spot_cursor(struct spot *spot)
{
    return &spot->cursors[spot->part];
}
