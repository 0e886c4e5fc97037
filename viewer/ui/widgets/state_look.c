#include "ui/widgets/state_look.h"

#include "base/utf8.h"
#include "ui/term/glyph.h"

#include <math.h>

const struct state_look state_looks[STATES] = {
    [STATE_WAIT] = {"wait", ROLE_WAIT, L'█'},
    [STATE_P2P] = {"p2p", ROLE_P2P, L'▒'},
    [STATE_COLLECTIVE] = {"collective", ROLE_COLLECTIVE, L'▓'},
    [STATE_IO] = {"I/O", ROLE_IO, L'▚'},
    [STATE_OTHER] = {"other", ROLE_OTHER, L'░'},
    [STATE_COMPUTE] = {"compute", ROLE_COMPUTE, L'·'},
    [STATE_IDLE] = {"idle", ROLE_DIM, ' '},
};

static uint32_t colour_of(const struct canvas *canvas, enum state state)
{
    return state == STATE_IDLE ? canvas_style(canvas, ROLE_TEXT).background
                               : canvas_style(canvas, state_looks[state].role).foreground;
}

static void put_mark(struct canvas *canvas, int x, int y, enum state state)
{
    canvas_put(canvas, x, y, canvas_patterned(canvas) ? state_looks[state].pattern : L'■',
               (struct style){.foreground = colour_of(canvas, state)});
}

void state_swatch(struct pen *pen, enum state state)
{
    if (pen_room(pen) > 0)
        put_mark(pen->canvas, pen->x, pen->y, state);
    pen_take(pen, 1);
    pen_text(pen, ROLE_TEXT, " ");
}

void state_legend(struct pen *pen, unsigned states)
{
    int width = 1;
    for (int state = 0; state < STATE_IDLE; state++)
        width += states & WIRE_BIT(state) ? utf8_columns(state_looks[state].name) + 3 : 0;
    if (width > pen_room(pen) || width == 1)
        return;
    struct pen part = pen_take_end(pen, width);
    pen_text(&part, ROLE_TEXT, " ");
    for (int i = 0; i < STATE_IDLE; i++) {
        enum state state = (i + STATE_COMPUTE) % STATE_IDLE;
        if (states & WIRE_BIT(state)) {
            state_swatch(&part, state);
            pen_print(&part, ROLE_DIM, "%s ", state_looks[state].name);
        }
    }
}

/* How much of each state lies between two points of the stack. */
static void slice(const double times[STATES], double low, double high, double parts[STATES])
{
    double below = 0;
    for (int state = 0; state < STATES; below += times[state++])
        parts[state] = MAX(0, MIN(high, below + times[state]) - MAX(low, below)) / (high - low);
}

static enum state largest(const double parts[STATES], enum state first, enum state end)
{
    enum state best = first;
    for (enum state state = first; state < end; state++)
        best = parts[state] > parts[best] ? state : best;
    return best;
}

void state_meter(struct pen pen, const double times[STATES])
{
    int width = pen_room(&pen);
    double total = state_total(times), parts[STATES] = {[STATE_COMPUTE] = 1};
    for (int i = 0; i < width; i++) {
        if (total > 0)
            slice(times, total * i / width, total * (i + 1) / width, parts);
        if (parts[STATE_COMPUTE] + parts[STATE_IDLE] <= 0.5)
            put_mark(pen.canvas, pen.x + i, pen.y, largest(parts, 0, STATE_COMPUTE));
        else
            canvas_put(
                pen.canvas, pen.x + i, pen.y, canvas_patterned(pen.canvas) ? L'·' : L'■',
                (struct style){.foreground = canvas_style(pen.canvas, ROLE_TRACK).foreground});
    }
}

static uint32_t faded(const struct canvas *canvas, enum state state, struct fade fade)
{
    double share = fade.all + (state == STATE_COMPUTE ? fade.compute : 0);
    return colour_blend(colour_of(canvas, state), colour_of(canvas, STATE_IDLE),
                        canvas->depth == DEPTH_TRUE ? share : 0);
}

/* A cell has two colours. The edge between MPI and the rest matters most, so it is never lost. */
static void put_slice(struct canvas *canvas, int x, int y, double parts[STATES], struct fade fade)
{
    double outside = parts[STATE_COMPUTE] + parts[STATE_IDLE], level = 1 - outside;
    enum state lower = largest(parts, 0, STATE_COMPUTE),
               upper = largest(parts, STATE_COMPUTE, STATES);
    if (outside < 1.0 / 16 || level < 1.0 / 16) {
        enum state first = largest(parts, 0, STATES);
        double share = parts[first];
        parts[first] = -1;
        enum state second = largest(parts, 0, STATES);
        lower = MIN(first, second);
        upper = MAX(first, second);
        level = (lower == first ? share : parts[second]) / (share + parts[second]);
    }
    int eighths = (int)lround(level * 8);

    if (canvas_patterned(canvas)) {
        bool sliver = eighths > 0 && eighths < 4 && lower < STATE_COMPUTE && upper >= STATE_COMPUTE;
        enum state state = eighths >= 4 || sliver ? lower : upper;
        canvas_put(canvas, x, y, sliver ? glyph_rising(eighths) : state_looks[state].pattern,
                   (struct style){.foreground = colour_of(canvas, state)});
        return;
    }
    /* A full cell is also its background, which leaves no gaps whatever the font. */
    canvas_put(canvas, x, y, lower >= STATE_COMPUTE && eighths == 8 ? ' ' : glyph_rising(eighths),
               (struct style){faded(canvas, lower, fade),
                              faded(canvas, eighths == 8 ? lower : upper, fade), 0});
}

void state_column(struct canvas *canvas, struct rect column, const double times[STATES],
                  struct fade fade)
{
    double total = state_total(times), parts[STATES];
    for (int level = 0; total > 0 && level < column.height; level++)
        for (int x = column.x; x < column.x + column.width; x++) {
            slice(times, total * level / column.height, total * (level + 1) / column.height, parts);
            put_slice(canvas, x, column.y + column.height - 1 - level, parts,
                      (struct fade){fade.all, fade.compute * level / column.height});
        }
}
