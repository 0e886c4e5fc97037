/* The job's output, to scroll and search. */
#include "ui/transcript.h"

enum { SIDESTEP = 8 };

/* How many of the ascending positions lie before one. */
static int64_t count_before(const uint64_t *positions, uint64_t position)
{
    int64_t low = 0, high = arrlen(positions);
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (positions[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void search(struct panel *panel, uint64_t end)
{
    struct view *view = panel->view;
    const uint64_t *matches = transcript_find(view, TRANSCRIPT_SEARCH, view->search, end);
    int64_t count = count_before(matches, end);
    if (count == 0) {
        view_say(view, ROLE_WARNING, "The output has no '%s'.", view->search);
        return;
    }
    int64_t index = count_before(matches, view->spot.output.top + (view->seek == SEEK_NEXT));
    index = (index + count - (view->seek == SEEK_PREVIOUS)) % count;
    view->spot.output.top = matches[index];
    view->spot.output.pinned = true;
    panel_remark(panel, "match %s of %s", human_integer(index + 1).text, human_integer(count).text);
}

/* These two take how many lines the keys have moved. */
static void draw_all(struct view *view, struct rect area, uint64_t end, int moved)
{
    struct spot *spot = &view->spot;
    struct transcript_line line;
    uint64_t last_page = transcript_before(view, end, area.height);
    if (!spot->output.pinned || spot->output.top > end)
        spot->output.top = last_page;
    spot->output.top = transcript_before(view, spot->output.top, -moved);
    for (int i = 0; i < moved && spot->output.top < last_page; i++)
        transcript_read(view, &spot->output.top, end, &line);
    if (moved)
        spot->output.pinned = spot->output.top < last_page;
    transcript_draw(view, area, spot->output.top, SIDESTEP * spot_cursor(spot)->column);
}

static void draw_filtered(struct view *view, struct rect area, uint64_t end, int moved)
{
    struct spot *spot = &view->spot;
    const uint64_t *matches = transcript_find(view, TRANSCRIPT_FILTER, spot->filter, end);
    int64_t count = count_before(matches, end), last_page = MAX(0, count - area.height);
    int64_t top =
        (spot->output.pinned ? count_before(matches, spot->output.top) : last_page) + moved;
    top = CLAMP(top, 0, last_page);
    if (count == 0)
        pen_centre(pen_at(&view->canvas, area, area.height / 2), ROLE_DIM,
                   "No line matches the filter.");
    else if (moved || !spot->output.pinned) {
        spot->output.top = matches[top];
        spot->output.pinned = top < last_page;
    }
    for (; top < count && area.height > 0; top++)
        transcript_draw(view, rect_top(&area, 1), matches[top],
                        SIDESTEP * spot_cursor(spot)->column);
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
    if (view->seek && view->search[0])
        search(&panel, end);
    (view->spot.filter[0] ? draw_filtered : draw_all)(view, panel.inside, end, cursor->row);
    cursor->row = 0;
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
