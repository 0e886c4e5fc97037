/*
 * A screenful of cells in memory. Screens draw here; the terminal and snapshots show it. Drawing
 * outside it does nothing, and any bytes may be given as text: only safe characters reach a cell.
 */
#pragma once

#include "base/array.h"
#include "ui/term/theme.h"

struct rect {
    int x, y, width, height;
};

/* These cut a strip off a rectangle, as much of it as there is, and return the strip. */
struct rect rect_top(struct rect *rect, int rows);
struct rect rect_bottom(struct rect *rect, int rows);
struct rect rect_left(struct rect *rect, int columns);
struct rect rect_right(struct rect *rect, int columns);

static inline struct rect rect_row(struct rect rect, int row)
{
    return (struct rect){rect.x, rect.y + row, rect.width, row >= 0 && row < rect.height};
}

static inline bool rect_holds(struct rect rect, int x, int y)
{
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

struct cell {
    uint32_t glyph; /* 0 in the right half of a wide character */
    uint32_t mark;  /* a combining character, or 0 */
    struct style style;
};

/* Set the theme, depth and character set; the canvas owns its cells. */
struct canvas {
    int width, height;
    struct cell *cells;
    struct theme theme; /* from theme_for_depth() */
    enum depth depth;
    bool ascii;
    char search[256]; /* stands out in text that is searchable */
};

enum { CANVAS_MAX_SIDE = 2000 };

/* Makes it blank, at a new size. */
void canvas_reset(struct canvas *canvas, int width, int height);
void canvas_free(struct canvas *canvas);

static inline struct cell *canvas_cell(const struct canvas *canvas, int x, int y)
{
    return &canvas->cells[y * canvas->width + x];
}

static inline struct style canvas_style(const struct canvas *canvas, enum role role)
{
    return canvas->theme.styles[role];
}

/* Whether shapes must show what colours otherwise do. */
static inline bool canvas_patterned(const struct canvas *canvas)
{
    return canvas->theme.patterns || canvas->ascii;
}

/* Sets a character of one column. A style without a background keeps the cell's. */
void canvas_put(struct canvas *canvas, int x, int y, uint32_t glyph, struct style style);
void canvas_fill(struct canvas *canvas, struct rect rect, uint32_t glyph, enum role role);

/* Lays a role over what is there: its attributes, and such colours as it has. */
void canvas_tint(struct canvas *canvas, struct rect rect, enum role role);

/* Writes along one row, from `x` up to `end`. Text that does not fit ends in an ellipsis. */
struct pen {
    struct canvas *canvas;
    int x, y, end;
};

/* At the start of a row of a rectangle; it has no room if there is no such row. */
struct pen pen_at(struct canvas *canvas, struct rect rect, int row);

static inline int pen_room(const struct pen *pen)
{
    return MAX(0, pen->end - pen->x);
}

void pen_styled(struct pen *pen, struct style style, const char *text);
void pen_text(struct pen *pen, enum role role, const char *text);
void pen_print(struct pen *pen, enum role role, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* These take columns from the start or the end of the room, and return a pen for them. */
struct pen pen_take(struct pen *pen, int columns);
struct pen pen_take_end(struct pen *pen, int columns);

/* Writes at the end of the room, which shrinks by as much. */
void pen_right(struct pen *pen, enum role role, const char *text);
void pen_centre(struct pen pen, enum role role, const char *text);

static inline struct rect pen_rect(const struct pen *pen)
{
    return (struct rect){pen->x, pen->y, pen_room(pen), 1};
}
