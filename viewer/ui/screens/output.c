/* The job's output, to scroll and search. */
#include "ui/screens/scene.h"

#include "profile/transcript.h"
#include "ui/widgets/output.h"

enum { SIDESTEP = 8 };

struct scroll {
    bool pinned; /* or else it shows the end */
    uint64_t top;
};

SPOT_STATE(struct scroll)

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

static void search(struct scene *scene, struct panel *panel, uint64_t end)
{
    const uint64_t *matches =
        transcript_find(&scene->transcript, TRANSCRIPT_SEARCH, scene->canvas->search, end);
    int64_t count = count_before(matches, end);
    if (count == 0) {
        surface_say(scene->surface, ROLE_WARNING, "The output has no '%s'.", scene->canvas->search);
        return;
    }
    int64_t index =
        count_before(matches, state(&scene->spot)->top + (scene->surface->seek == SEEK_NEXT));
    index = (index + count - (scene->surface->seek == SEEK_PREVIOUS)) % count;
    state(&scene->spot)->top = matches[index];
    state(&scene->spot)->pinned = true;
    panel_remark(panel, "match %s of %s", human_integer(index + 1).text, human_integer(count).text);
}

/* These two take how many lines the keys have moved. */
static void draw_all(struct scene *scene, struct rect area, uint64_t end, int moved)
{
    struct spot *spot = &scene->spot;
    struct transcript_line line;
    uint64_t last_page = transcript_before(&scene->transcript, end, area.height);
    if (!state(spot)->pinned || state(spot)->top > end)
        state(spot)->top = last_page;
    state(spot)->top = transcript_before(&scene->transcript, state(spot)->top, -moved);
    for (int i = 0; i < moved && state(spot)->top < last_page; i++)
        transcript_read(&scene->transcript, &state(spot)->top, end, &line);
    if (moved)
        state(spot)->pinned = state(spot)->top < last_page;
    output_draw(scene->canvas, area, &scene->transcript, state(spot)->top, end,
                SIDESTEP * spot_cursor(spot)->column);
}

static void draw_filtered(struct scene *scene, struct rect area, uint64_t end, int moved)
{
    struct spot *spot = &scene->spot;
    const uint64_t *matches =
        transcript_find(&scene->transcript, TRANSCRIPT_FILTER, spot->filter, end);
    int64_t count = count_before(matches, end), last_page = MAX(0, count - area.height);
    int64_t top =
        (state(spot)->pinned ? count_before(matches, state(spot)->top) : last_page) + moved;
    top = CLAMP(top, 0, last_page);
    if (count == 0)
        pen_centre(pen_at(scene->canvas, area, area.height / 2), ROLE_DIM,
                   "No line matches the filter.");
    else if (moved || !state(spot)->pinned) {
        state(spot)->top = matches[top];
        state(spot)->pinned = top < last_page;
    }
    for (; top < count && area.height > 0; top++)
        output_draw(scene->canvas, rect_top(&area, 1), &scene->transcript, matches[top], end,
                    SIDESTEP * spot_cursor(spot)->column);
}

static void draw(struct scene *scene, struct rect area)
{
    struct panel panel = panel_draw(scene->surface, area, true);
    struct cursor *cursor = spot_cursor(&scene->spot);
    uint64_t end = transcript_end(&scene->transcript, scene->playback.now);
    panel_title(&panel, "Output");
    if (end == 0) {
        panel_empty(
            &panel,
            recording_output_count(scene->recording) || scene->launched
                ? "The job has printed nothing so far."
                : "This recording holds no output. Under mpitop record, the job keeps its own.");
        return;
    }
    panel_remark(&panel, "! marks stderr");
    cursor->page = panel.inside.height;
    cursor->column = CLAMP(cursor->column, 0, TRANSCRIPT_LINE_SIZE / SIDESTEP);
    if (scene->surface->seek && scene->canvas->search[0])
        search(scene, &panel, end);
    (scene->spot.filter[0] ? draw_filtered : draw_all)(scene, panel.inside, end, cursor->row);
    cursor->row = 0;
    panel_footnote(&panel, state(&scene->spot)->pinned ? "scrolled back" : "at the end");
    panel_hints(&panel, (struct hint[]){{ACTION_SEARCH, "search"},
                                        {ACTION_NEXT_MATCH, "next"},
                                        {ACTION_FILTER, "filter"},
                                        {ACTION_FIRST, "start"},
                                        {ACTION_LAST, "follow"},
                                        {0}});
}

static bool act(struct scene *scene, enum action action, int64_t argument)
{
    (void)argument;
    if (action != ACTION_FIRST && action != ACTION_LAST)
        return false;
    state(&scene->spot)->top = 0;
    state(&scene->spot)->pinned = action == ACTION_FIRST;
    return true;
}

const struct screen screen_output = {
    "Output",
    "What the job had printed by the moment shown, with the time at which each line arrived. "
    "Escape sequences are left out. All of it is printed again when the viewer of a job closes.",
    .draw = draw,
    .act = act,
};
