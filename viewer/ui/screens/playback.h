/*
 * Which moment of a recording is shown, and how it moves. Watching a job is playing its recording
 * at the end, so this is all that tells live from replay. Times are the recording's.
 */
#pragma once

#include "store/recording.h"

/* All zero plays from the start. */
struct playback {
    int64_t origin, end;
    bool live; /* the end still moves */

    int64_t now;
    bool paused;
    bool following; /* `now` stays at the end */
    int gear;       /* steps of speed above or below 1x */

    struct interval selected; /* empty if none is */
    bool marked;              /* one end of the next selection is at `mark` */
    int64_t mark;
};

/* Takes in the recording's present extent, and plays on by `elapsed` nanoseconds of real time. */
void playback_advance(struct playback *playback, struct interval extent, bool live,
                      int64_t elapsed);

/* The selection, or else the run until `now`. Never empty, which would mean the whole run. */
struct interval playback_range(const struct playback *playback);

/* Whether `now` may change with no key pressed. */
bool playback_moving(const struct playback *playback);
double playback_speed(const struct playback *playback);

void playback_seek(struct playback *playback, int64_t time);
void playback_toggle(struct playback *playback);
void playback_shift(struct playback *playback, int gears);

/* Goes to the end, and stays there. */
void playback_follow(struct playback *playback);

/* Sets one end of a selection; the second call completes it. */
void playback_mark(struct playback *playback, int64_t time);

/* Selects the part of a range that was recorded. Returns false if there is none. */
bool playback_select(struct playback *playback, int64_t one_end, int64_t other_end);

static inline bool playback_has_selection(const struct playback *playback)
{
    return playback->selected.to > playback->selected.from;
}
