#include "ui/term/canvas.h"

#include "base/array.h"
#include "base/utf8.h"
#include "ui/term/glyph.h"

#include <stdarg.h>
#include <stdio.h>

struct rect rect_top(struct rect *rect, int rows)
{
    struct rect strip = {rect->x, rect->y, rect->width, CLAMP(rows, 0, rect->height)};
    rect->y += strip.height;
    rect->height -= strip.height;
    return strip;
}

struct rect rect_bottom(struct rect *rect, int rows)
{
    rows = CLAMP(rows, 0, rect->height);
    rect->height -= rows;
    return (struct rect){rect->x, rect->y + rect->height, rect->width, rows};
}

struct rect rect_left(struct rect *rect, int columns)
{
    struct rect strip = {rect->x, rect->y, CLAMP(columns, 0, rect->width), rect->height};
    rect->x += strip.width;
    rect->width -= strip.width;
    return strip;
}

struct rect rect_right(struct rect *rect, int columns)
{
    columns = CLAMP(columns, 0, rect->width);
    rect->width -= columns;
    return (struct rect){rect->x + rect->width, rect->y, columns, rect->height};
}

void canvas_reset(struct canvas *canvas, int width, int height)
{
    canvas->width = CLAMP(width, 1, CANVAS_MAX_SIDE);
    canvas->height = CLAMP(height, 1, CANVAS_MAX_SIDE);
    size_t count = (size_t)canvas->width * (size_t)canvas->height;
    canvas->cells = array_resize(canvas->cells, count * sizeof *canvas->cells);
    struct cell blank = {.glyph = ' ', .style = canvas_style(canvas, ROLE_TEXT)};
    for (size_t i = 0; i < count; i++)
        canvas->cells[i] = blank;
}

void canvas_free(struct canvas *canvas)
{
    free(canvas->cells);
    canvas->cells = NULL;
}

static bool holds(const struct canvas *canvas, int x, int y)
{
    return rect_holds((struct rect){0, 0, canvas->width, canvas->height}, x, y);
}

void canvas_put(struct canvas *canvas, int x, int y, uint32_t glyph, struct style style)
{
    if (!holds(canvas, x, y))
        return;
    struct cell *cell = canvas_cell(canvas, x, y);
    /* Half of a wide character cannot be shown. */
    if (cell->glyph == 0 && x > 0)
        cell[-1] = (struct cell){.glyph = ' ', .style = cell[-1].style};
    if (x + 1 < canvas->width && cell[1].glyph == 0)
        cell[1].glyph = ' ';

    if (!style.foreground)
        style.foreground = canvas_style(canvas, ROLE_TEXT).foreground;
    if (!style.background)
        style.background = cell->style.background;
    *cell = (struct cell){.glyph = canvas->ascii ? glyph_ascii(glyph) : glyph, .style = style};
}

void canvas_fill(struct canvas *canvas, struct rect rect, uint32_t glyph, enum role role)
{
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            canvas_put(canvas, x, y, glyph, canvas_style(canvas, role));
}

void canvas_tint(struct canvas *canvas, struct rect rect, enum role role)
{
    struct style tint = canvas_style(canvas, role);
    uint32_t paper = canvas_style(canvas, ROLE_TEXT).background;
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++) {
            if (!holds(canvas, x, y))
                continue;
            struct style *style = &canvas_cell(canvas, x, y)->style;
            style->attributes |= tint.attributes;
            if (tint.foreground)
                style->foreground = tint.foreground;
            /* A background that is not the paper's is part of a chart, and means something. */
            if (tint.background && (tint.foreground || style->background == paper))
                style->background = tint.background;
        }
}

struct pen pen_at(struct canvas *canvas, struct rect rect, int row)
{
    bool there = row >= 0 && row < rect.height;
    return (struct pen){canvas, rect.x, rect.y + row, there ? rect.x + rect.width : rect.x};
}

static void put_wide(struct pen *pen, uint32_t glyph, struct style style)
{
    canvas_put(pen->canvas, pen->x, pen->y, ' ', style);
    canvas_put(pen->canvas, pen->x + 1, pen->y, pen->canvas->ascii ? '?' : ' ', style);
    if (!holds(pen->canvas, pen->x, pen->y) || !holds(pen->canvas, pen->x + 1, pen->y))
        return;
    canvas_put(pen->canvas, pen->x, pen->y, glyph, style);
    if (!pen->canvas->ascii)
        canvas_cell(pen->canvas, pen->x + 1, pen->y)->glyph = 0;
}

void pen_styled(struct pen *pen, struct style style, const char *text)
{
    struct canvas *canvas = pen->canvas;
    int last = -1;
    while (*text) {
        uint32_t glyph = utf8_next(&text);
        int width = utf8_width(glyph);
        if (width > pen_room(pen)) {
            if (pen_room(pen) > 0 || last >= 0)
                canvas_put(canvas, pen->end - 1, pen->y, L'…', style);
            pen->x = MAX(pen->x, pen->end);
            return;
        }
        if (width == 0) {
            if (!canvas->ascii && holds(canvas, last, pen->y))
                canvas_cell(canvas, last, pen->y)->mark = glyph;
            continue;
        }
        if (width == 1)
            canvas_put(canvas, pen->x, pen->y, glyph, style);
        else
            put_wide(pen, glyph, style);
        last = pen->x;
        pen->x += width;
    }
}

void pen_text(struct pen *pen, enum role role, const char *text)
{
    struct style style = canvas_style(pen->canvas, role);
    if (role == ROLE_TEXT)
        style.background = COLOUR_NONE; /* it is the paper, which bars and selections cover */
    pen_styled(pen, style, text);
}

void pen_print(struct pen *pen, enum role role, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pen_text(pen, role, text);
}

struct pen pen_take(struct pen *pen, int columns)
{
    struct pen part = *pen;
    pen->x = part.end = pen->x + CLAMP(columns, 0, pen_room(pen));
    return part;
}

struct pen pen_take_end(struct pen *pen, int columns)
{
    struct pen part = *pen;
    pen->end = part.x = pen->end - CLAMP(columns, 0, pen_room(pen));
    return part;
}

void pen_right(struct pen *pen, enum role role, const char *text)
{
    struct pen part = pen_take_end(pen, utf8_columns(text));
    pen_text(&part, role, text);
}

void pen_centre(struct pen pen, enum role role, const char *text)
{
    pen_take(&pen, (pen_room(&pen) - utf8_columns(text)) / 2);
    pen_text(&pen, role, text);
}
