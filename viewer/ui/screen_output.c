/* The job's output, to scroll and search. */
#include "ui/transcript.h"

#include <string.h>

enum { SIDESTEP = 8 };

static bool matches(struct view *view, uint64_t *position, uint64_t end, const char *wanted)
{
    struct transcript_line line;
    return transcript_read(view, position, end, &line) && strcasestr(line.text, wanted);
}

/* The start of the first line with the text from `position` on, or `end`. */
static uint64_t find_on(struct view *view, uint64_t position, uint64_t end, const char *wanted)
{
    for (uint64_t start = position; start < end; start = position)
        if (matches(view, &position, end, wanted))
            return start;
    return end;
}

static uint64_t find_back(struct view *view, uint64_t position, uint64_t end, const char *wanted)
{
    while (position > 0) {
        uint64_t line = position = transcript_before(view, position, 1);
        if (matches(view, &line, end, wanted))
            return position;
    }
    return end;
}

static void search(struct view *view, uint64_t end)
{
    uint64_t from = view->spot.output.top, found;
    struct transcript_line line;
    if (view->seek == SEEK_PREVIOUS) {
        found = find_back(view, from, end, view->search);
        found = found < end ? found : find_back(view, end, end, view->search);
    } else {
        if (view->seek == SEEK_NEXT)
            transcript_read(view, &from, end, &line);
        found = find_on(view, from, end, view->search);
        found = found < end ? found : find_on(view, 0, end, view->search);
    }
    if (found == end)
        view_say(view, ROLE_WARNING, "The output has no '%s'.", view->search);
    else {
        view->spot.output.top = found;
        view->spot.output.pinned = true;
    }
}

static void scroll(struct view *view, uint64_t end, int rows)
{
    struct spot *spot = &view->spot;
    struct transcript_line line;
    uint64_t last_page = transcript_before(view, end, rows);
    int lines = spot_cursor(spot)->row; /* keys move it from 0 */
    spot_cursor(spot)->row = 0;
    if (!spot->output.pinned || spot->output.top > end)
        spot->output.top = last_page;
    if (lines < 0)
        spot->output.top = transcript_before(view, spot->output.top, -lines);
    for (int i = 0; i < lines && spot->output.top < last_page; i++)
        transcript_read(view, &spot->output.top, end, &line);
    if (lines)
        spot->output.pinned = spot->output.top < last_page;
    if (view->seek && view->search[0])
        search(view, end);
}

static void draw_filtered(struct view *view, struct rect area, uint64_t end)
{
    uint64_t position = view->spot.output.pinned ? view->spot.output.top : end;
    for (int row = 0; !view->spot.output.pinned && row < area.height; row++) {
        uint64_t earlier = find_back(view, position, end, view->spot.filter);
        if (earlier == end)
            break;
        position = earlier;
    }
    struct transcript_line line;
    while (area.height > 0 && (position = find_on(view, position, end, view->spot.filter)) < end) {
        transcript_draw(view, rect_top(&area, 1), position,
                        SIDESTEP * spot_cursor(&view->spot)->column);
        transcript_read(view, &position, end, &line);
    }
}

static void draw(struct view *view, struct rect area)
{
    struct panel panel = panel_draw(view, area, true);
    struct cursor *cursor = spot_cursor(&view->spot);
    uint64_t end = transcript_end(view);
    panel_title(&panel, "Output");
    if (end == 0) {
        panel_empty(
            &panel,
            recording_output_count(view->recording) || view->launched
                ? "The job has printed nothing so far."
                : "This recording holds no output. Under mpitop record, the job keeps its own.");
        return;
    }
    panel_remark(&panel, "! marks stderr");
    cursor->page = panel.inside.height;
    cursor->column = CLAMP(cursor->column, 0, TRANSCRIPT_LINE_SIZE / SIDESTEP);
    scroll(view, end, panel.inside.height);
    if (view->spot.filter[0])
        draw_filtered(view, panel.inside, end);
    else
        transcript_draw(view, panel.inside, view->spot.output.top, SIDESTEP * cursor->column);
    panel_footnote(&panel, view->spot.output.pinned ? "scrolled back" : "at the end");
    panel_hints(&panel, (struct hint[]){{ACTION_SEARCH, "search"},
                                        {ACTION_NEXT_MATCH, "next"},
                                        {ACTION_FILTER, "filter"},
                                        {ACTION_FIRST, "start"},
                                        {ACTION_LAST, "follow"},
                                        {0}});
}

static bool act(struct view *view, enum action action, int64_t argument)
{
    (void)argument;
    if (action != ACTION_FIRST && action != ACTION_LAST)
        return false;
    view->spot.output.top = 0;
    view->spot.output.pinned = action == ACTION_FIRST;
    return true;
}

const struct screen screen_output = {
    "Output",
    "What the job had printed by the moment shown, with the time at which each line arrived. "
    "Escape "
    "sequences are left out. All of it is printed again when the viewer of a job closes.",
    .draw = draw,
    .act = act,
};
