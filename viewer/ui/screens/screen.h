/*
 * A screen is a few functions and its own state, in a file of its own. Screens name each other by
 * id, so none needs another; ui/view.c has their list.
 */
#pragma once

#include "profile/scope.h"
#include "store/recording.h"
#include "ui/widgets/surface.h"

enum screen_id {
    SCREEN_OVERVIEW,
    SCREEN_TIMELINE,
    SCREEN_NODES,
    SCREEN_CALLS,
    SCREEN_MATRIX,
    SCREEN_FINDINGS,
    SCREEN_OUTPUT,
    SCREEN_HELP,
    SCREEN_RANK,
    SCREEN_TABLE,
    SCREEN_JOBS,
    SCREENS,
    SCREEN_TABS = SCREEN_HELP,  /* so many have a tab and a number key */
    SCREEN_VIEWS = SCREEN_RANK, /* so many can be started on */
};

struct scene;

struct screen {
    const char *name;  /* as its tab has it, and --view in any letter case */
    const char *about; /* a paragraph for help */
    int parts;         /* that Tab goes through, each with a cursor; 0 counts as 1 */
    void (*draw)(struct scene *scene, struct rect area);

    /* The rest may be NULL. This draws a statistics file, where one holds what the screen shows. */
    void (*draw_statistics)(struct scene *scene, struct rect area);

    /* Returns false to leave the action its usual meaning. */
    bool (*act)(struct scene *scene, enum action action, int64_t argument);

    /* Frees what is in the screen's scene_kept(), but not that itself. */
    void (*release)(void *kept);
};

extern const struct screen screen_overview, screen_timeline, screen_nodes, screen_calls,
    screen_matrix, screen_findings, screen_output, screen_help, screen_rank, screen_table,
    screen_jobs;

enum { SPOT_MAX_PARTS = 4, SPOT_STATE_SIZE = SURFACE_TEXT_SIZE + 8 };

/* Where the user is. Enter leaves a copy behind, and Esc returns to it. */
struct spot {
    enum screen_id screen;
    struct scope scope;   /* which nodes, ranks or thread; it lasts from screen to screen */
    struct scope subject; /* which calls */
    int part;
    struct cursor cursors[SPOT_MAX_PARTS];
    int group, measure; /* how often their keys were pressed; screens take the remainder */
    char filter[SURFACE_TEXT_SIZE];

    /* The screen's own; it starts as zeros. */
    _Alignas(int64_t) unsigned char state[SPOT_STATE_SIZE];
};

/* Defines state(spot), which gives a spot's state as the screen's own struct. */
#define SPOT_STATE(type)                                                                           \
    _Static_assert(sizeof(type) <= SPOT_STATE_SIZE, "a screen's state fits in a spot");            \
    static __typeof__(type) *state(struct spot *spot)                                              \
    {                                                                                              \
        return (void *)spot->state;                                                                \
    }

static inline struct cursor *spot_cursor(struct spot *spot)
{
    return &spot->cursors[spot->part];
}

/* The timeline at a process, or -1; and zoomed to a range, unless that is empty. */
struct spot timeline_spot(int32_t process, struct interval range);

/* Points a spot of the table screen at "SPEC" or "SPEC where DIM=VALUES...", if there is such. */
bool table_spot(const struct scene *scene, const char *request, struct spot *spot,
                struct error *error);
