/* What every screen is given: where to draw, what to show, and where the user is. */
#pragma once

#include "profile/transcript.h"
#include "ui/screens/diagnosis.h"
#include "ui/screens/screen.h"

/* How often a screen is drawn again where there is no file to follow. */
#define SCENE_REFRESH (2 * SECOND)

enum outcome {
    OUTCOME_NONE,
    OUTCOME_LEAVE, /* a job that still runs goes on */
    OUTCOME_STOP,  /* the user wants the job stopped */
    OUTCOME_PICK,  /* a job of the list, in `picked` */
};

struct scene {
    const struct screen *const *screens; /* by id */
    struct canvas *canvas;
    struct surface *surface;
    struct profile *profile; /* it follows the playback and the spot */

    /* What is shown: a recording, a statistics file or, with neither, the list of jobs. */
    const char *path;
    struct recording *recording;
    const struct catalog *catalog;
    struct table *statistics;
    bool launched; /* the viewer started the job, so it leaves if that ends with nothing to show */
    struct transcript transcript;
    struct diagnosis diagnosis;

    struct playback playback;
    int64_t clock;           /* the real time of the last tick */
    struct throttle history; /* of the profile's range, which takes queries to move */

    struct spot spot;
    struct spot *trail; /* the way back */
    struct spot
        offer; /* where Enter leads; each draw starts with the screen SCREENS, for nowhere */
    void *kept[SCREENS];

    enum outcome outcome;
    char picked[4096];
};

/* Brings the profile's range up to the moment shown: in its turn, or after moving `playback`. */
void scene_renew(struct scene *scene);
void scene_settle(struct scene *scene);

/* The screen's own block from draw to draw: zeros at first, and after a change of file. */
void *scene_kept(struct scene *scene, size_t size);

/* A new spot on a screen, in the present scope. */
struct spot scene_spot(const struct scene *scene, enum screen_id screen);

/* Makes Enter lead to the screen for a narrower scope: a thread's calls, a rank, or a node. */
void scene_offer(struct scene *scene, struct scope scope);

void scene_enter(struct scene *scene, struct spot spot);
