#include "ui/screens/playback.h"

#include "ui/term/canvas.h"

enum { LOWEST_GEAR = -3, HIGHEST_GEAR = 6 };

double playback_speed(const struct playback *playback)
{
    static const double speeds[] = {0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100};
    return speeds[playback->gear - LOWEST_GEAR];
}

struct interval playback_range(const struct playback *playback)
{
    struct interval so_far = {playback->origin, MAX(playback->now, playback->origin + 1)};
    return playback_has_selection(playback) ? playback->selected : so_far;
}

bool playback_moving(const struct playback *playback)
{
    return !playback->paused && (playback->live || playback->now < playback->end);
}

void playback_advance(struct playback *playback, struct interval extent, bool live, int64_t elapsed)
{
    playback->origin = extent.from;
    playback->end = MAX(extent.from, extent.to);
    playback->live = live;
    int64_t now = MAX(playback->now, playback->origin);
    if (!playback->paused)
        now += (int64_t)((double)elapsed * playback_speed(playback));
    playback->following = !playback->paused && (playback->following || now >= playback->end);
    playback->now = playback->following ? playback->end : MIN(now, playback->end);
    if (playback->following)
        playback->gear = 0;
}

void playback_seek(struct playback *playback, int64_t time)
{
    /* A finished run that has reached its end stands still, and seeking should not start it. */
    playback->paused = !playback_moving(playback);
    playback->now = CLAMP(time, playback->origin, playback->end);
    playback->following = false;
}

void playback_toggle(struct playback *playback)
{
    playback->paused = playback_moving(playback);
    playback->following = false;
    if (!playback->live && playback->now == playback->end)
        playback->now = playback->origin;
}

void playback_shift(struct playback *playback, int gears)
{
    playback->gear = CLAMP(playback->gear + gears, LOWEST_GEAR, HIGHEST_GEAR);
}

void playback_follow(struct playback *playback)
{
    playback->now = playback->end;
    playback->paused = false;
    playback->following = true;
}

bool playback_select(struct playback *playback, int64_t one_end, int64_t other_end)
{
    struct interval range = {MAX(MIN(one_end, other_end), playback->origin),
                             MIN(MAX(one_end, other_end), playback->end)};
    playback->marked = false;
    if (range.to > range.from)
        playback->selected = range;
    return range.to > range.from;
}

void playback_mark(struct playback *playback, int64_t time)
{
    if (playback->marked) {
        playback_select(playback, playback->mark, time);
        return;
    }
    playback->marked = true;
    playback->mark = time;
}
