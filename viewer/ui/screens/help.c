/* Help: what the screen before shows, then the keymap. */
#include "ui/screens/scene.h"

#include "ui/widgets/state_look.h"
#include "ui/widgets/widget.h"

enum { COLUMN_WIDTH = 37, KEYS_WIDTH = 11 };

/* A binding or, if `heading` is set, the title of its group; all zero is a blank line. */
struct line {
    const struct binding *binding;
    bool heading;
};

static struct line *list_lines(void)
{
    struct line *lines = NULL;
    for (const struct binding *binding = keymap; binding->action; binding++) {
        if (binding->group && lines)
            arrput(lines, (struct line){0});
        if (binding->group)
            arrput(lines, ((struct line){binding, true}));
        arrput(lines, ((struct line){binding, false}));
    }
    return lines;
}

static void draw_line(struct pen pen, struct line line)
{
    if (line.heading)
        pen_text(&pen, ROLE_ACCENT, line.binding->group);
    else if (line.binding) {
        struct pen keys = pen_take(&pen, KEYS_WIDTH);
        pen_text(&keys, ROLE_KEY, keymap_keys(line.binding).text);
        pen_text(&pen, ROLE_TEXT, line.binding->help);
    }
}

/* Where each column starts: at a heading, so that no group is torn apart. Returns the tallest. */
static int break_columns(const struct line *lines, int columns, int **starts)
{
    int count = (int)arrlen(lines), tallest = 0;
    arrput(*starts, 0);
    for (int i = 1; i <= count; i++) {
        int height = i - arrlast(*starts);
        if (i == count ||
            (lines[i].heading && 5 * height * columns >= 4 * count && arrlen(*starts) < columns)) {
            tallest = MAX(tallest, height);
            arrput(*starts, i);
        }
    }
    return tallest;
}

static void draw_keys(struct scene *scene, struct rect rect)
{
    struct panel panel = panel_draw(scene->surface, rect, true);
    struct cursor *cursor = spot_cursor(&scene->spot);
    struct rect area = panel.inside;
    struct line *lines = list_lines();
    int *starts = NULL, tallest = break_columns(lines, MAX(1, area.width / COLUMN_WIDTH), &starts);
    int columns = (int)arrlen(starts) - 1;
    panel_title(&panel, "Keys");
    panel_remark(&panel, "the mouse works too");
    cursor->page = area.height;
    cursor->row = CLAMP(cursor->row, 0, tallest - area.height);
    panel_scrollbar(&panel, area, cursor->row, tallest);
    for (int column = 0; column < columns; column++) {
        struct rect strip = rect_left(&area, area.width / (columns - column));
        for (int i = starts[column]; i < starts[column + 1]; i++)
            draw_line(pen_at(scene->canvas, strip, i - starts[column] - cursor->row), lines[i]);
    }
    panel_hints(&panel, (struct hint[]){{ACTION_BACK, "back"},
                                        {tallest > area.height ? ACTION_DOWN : ACTION_NONE, "more"},
                                        {0}});
    panel_footnote(&panel, "mpitop " MPITOP_VERSION);
    arrfree(lines);
    arrfree(starts);
}

static void draw(struct scene *scene, struct rect area)
{
    const struct screen *before =
        scene->screens[arrlen(scene->trail) ? arrlast(scene->trail).screen : SCREEN_OVERVIEW];
    int rows = MIN(widget_rows(area.width - 4, before->about) + 2, area.height / 2);
    struct panel panel = panel_draw(scene->surface, rect_top(&area, rows), false);
    panel_title(&panel, before->name);
    state_legend(&panel.top, WIRE_BIT(STATE_IDLE) - 1);
    widget_paragraph(scene->canvas, panel.inside, ROLE_TEXT, before->about);
    draw_keys(scene, area);
}

const struct screen screen_help = {"Help", "", .draw = draw, .draw_statistics = draw};
