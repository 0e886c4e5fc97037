#include "ui/widgets/ruler.h"

#include "base/utf8.h"
#include "ui/widgets/widget.h"

/* Processes times bins: what a query can read in the time that a key may take. */
enum { MAX_CELLS = 66000, MIN_BINS = 24, MIN_BINS_OF_FEW = 64, TICK_GAP = 5 };

#define FIRST_STEP (25 * MILLISECOND)

/* The least of 1, 1.25, 1.5, 2, ... times a power of ten that is not below `time`. */
static int64_t round_step(int64_t time)
{
    static const int quarters[] = {4, 5, 6, 8, 10, 12, 16, 20, 24, 32};
    for (int64_t power = 1; power < INT64_MAX / 1000; power *= 10)
        for (size_t i = 0; i < COUNT_OF(quarters); i++)
            if (power * quarters[i] / 4 >= time)
                return power * quarters[i] / 4;
    return time;
}

/* A query reads all processes whichever it wants, but no more often than they were sampled. */
static struct ruler divide(const struct profile *profile, int64_t span, int columns, size_t members)
{
    int most = (int)MAX(MIN_BINS, MAX_CELLS / MAX(members, 1));
    int readable =
        (int)MAX(MIN_BINS_OF_FEW, MAX_CELLS / MAX(arrlen(profile->catalog->processes), 1));
    if (span / MAX(profile->catalog->job.interval, 1) > readable)
        most = MIN(most, readable);
    int stretch = MAX(1, (columns + most - 1) / most);
    return (struct ruler){.bins = MAX(1, columns / stretch), .stretch = stretch};
}

struct ruler ruler_fit(const struct profile *profile, int columns, size_t members)
{
    struct interval range = profile->range;
    struct ruler ruler = divide(profile, range.to - range.from, columns, members);
    ruler.from = range.from;
    ruler.step = MAX(1, (range.to - range.from) / ruler.bins);
    return ruler;
}

struct ruler ruler_whole(const struct profile *profile, int columns, size_t members)
{
    struct ruler ruler = ruler_fit(profile, columns, members);
    int64_t length = profile->range.to - profile->range.from;
    if (profile->growing)
        ruler.step = round_step(MAX(ruler.step + 1, MIN(FIRST_STEP, length)));
    ruler.bins = (int)CLAMP(length / ruler.step, 1, ruler.bins);
    return ruler;
}

struct ruler ruler_window(const struct profile *profile, int columns, size_t members, int64_t span,
                          int64_t until)
{
    struct ruler ruler = divide(profile, span, columns, members);
    ruler.step = round_step(span / ruler.bins);
    int64_t all = (profile->range.to - profile->range.from) / ruler.step;
    if (all < ruler.bins)
        return ruler_whole(profile, columns, members);
    int64_t last = CLAMP((until - profile->range.from) / ruler.step, ruler.bins, all);
    ruler.from = profile->range.from + (last - ruler.bins) * ruler.step;
    return ruler;
}

/* The least time that reads well on a clock and is not below `time`. */
static int64_t round_tick(int64_t time)
{
    static const int decimal[] = {1, 2, 5},
                     seconds[] = {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800};
    for (int64_t power = 1; power < SECOND; power *= 10)
        for (size_t i = 0; i < COUNT_OF(decimal); i++)
            if (power * decimal[i] >= time)
                return power * decimal[i];
    for (size_t i = 0; i < COUNT_OF(seconds); i++)
        if (seconds[i] * SECOND >= time)
            return seconds[i] * SECOND;
    return (time / (3600 * SECOND) + 1) * 3600 * SECOND;
}

void ruler_draw(struct ruler ruler, struct pen pen, int64_t origin)
{
    int64_t column = MAX(1, ruler.step / ruler.stretch), first = MAX(0, ruler.from - origin);
    int width =
        utf8_columns(widget_instant(ruler_end(ruler) - origin, column * 10).text) + TICK_GAP;
    int64_t tick = round_tick(column * width);
    for (int64_t time = (first + tick - 1) / tick * tick;; time += tick) {
        struct short_text label = widget_instant(time, tick);
        struct pen part = pen;
        part.x += (int)ruler_column(ruler, origin + time);
        if (utf8_columns(label.text) + 1 > pen_room(&part))
            return;
        pen_text(&part, ROLE_BORDER, "┴");
        pen_text(&part, ROLE_DIM, label.text);
    }
}

static bool in_label(const struct canvas *canvas, int x, int y)
{
    uint32_t glyph = x >= 0 && x < canvas->width ? canvas_cell(canvas, x, y)->glyph : 0;
    return glyph == '.' || (glyph >= '0' && glyph <= ':');
}

void ruler_point(struct canvas *canvas, int x, int y)
{
    int first = x;
    while (in_label(canvas, first, y) && in_label(canvas, first - 1, y))
        first--;
    while (in_label(canvas, first, y))
        canvas_put(canvas, first++, y, L'─', canvas_style(canvas, ROLE_FOCUS));
    canvas_put(canvas, x, y, L'▲', canvas_style(canvas, ROLE_ACCENT));
}
