#include "ui/widgets/widget.h"

#include "base/utf8.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct panel panel_draw(struct surface *surface, struct rect rect, bool focused)
{
    struct canvas *canvas = surface->canvas;
    enum role role = focused ? ROLE_FOCUS : ROLE_BORDER;
    struct style style = canvas_style(canvas, role);
    struct rect top = rect_top(&rect, 1), bottom = rect_bottom(&rect, 1);
    int left = rect.x, right = rect.x + rect.width - 1;
    canvas_fill(canvas, top, L'─', role);
    canvas_fill(canvas, bottom, L'─', role);
    if (bottom.height) {
        canvas_put(canvas, left, top.y, L'╭', style);
        canvas_put(canvas, right, top.y, L'╮', style);
        canvas_put(canvas, left, bottom.y, L'╰', style);
        canvas_put(canvas, right, bottom.y, L'╯', style);
    }
    canvas_fill(canvas, rect_left(&rect, 1), L'│', role);
    canvas_fill(canvas, rect_right(&rect, 1), L'│', role);
    struct rect *strips[] = {&top, &bottom, &rect};
    for (int i = 0; i < 3; i++) {
        rect_left(strips[i], 1);
        rect_right(strips[i], 1);
    }
    return (struct panel){surface, rect, pen_at(canvas, top, 0), pen_at(canvas, bottom, 0),
                          focused, 0};
}

void panel_title(struct panel *panel, const char *title)
{
    pen_print(&panel->top, panel->focused ? ROLE_ACCENT : ROLE_STRONG, " %s ", title);
}

void panel_remark(struct panel *panel, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (utf8_columns(text) + 3 > pen_room(&panel->top))
        return;
    pen_print(&panel->top, ROLE_DIM, "%s%s ", panel->remarks++ ? "· " : "", text);
}

void panel_footnote(struct panel *panel, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (utf8_columns(text) + 2 > pen_room(&panel->bottom))
        return;
    struct pen pen = pen_take_end(&panel->bottom, utf8_columns(text) + 2);
    pen_print(&pen, ROLE_DIM, " %s ", text);
}

void panel_tabs(struct panel *panel, const char *const *titles, int chosen, enum action action)
{
    for (int i = 0; titles[i]; i++) {
        struct pen pen = pen_take(&panel->top, utf8_columns(titles[i]) + 2);
        bool bracketed = i == chosen && canvas_patterned(pen.canvas);
        surface_hotspot(panel->surface, pen_rect(&pen), action, i);
        pen_print(&pen, i == chosen ? ROLE_TAB : ROLE_DIM, bracketed ? "[%s]" : " %s ", titles[i]);
    }
    pen_text(&panel->top, ROLE_TEXT, " ");
}

void panel_hints(struct panel *panel, const struct hint *hints)
{
    for (; panel->focused && hints->action; hints++) {
        struct short_text key = keymap_key(hints->action);
        int width = utf8_columns(key.text) + utf8_columns(hints->label) + 3;
        if (width > pen_room(&panel->bottom))
            return;
        struct pen pen = pen_take(&panel->bottom, width);
        surface_hotspot(panel->surface, pen_rect(&pen), hints->action, 0);
        pen_print(&pen, ROLE_KEY, " %s", key.text);
        pen_print(&pen, ROLE_DIM, " %s ", hints->label);
    }
}

void panel_empty(struct panel *panel, const char *text)
{
    struct rect inside = panel->inside;
    int rows = widget_rows(inside.width, text);
    rect_top(&inside, (inside.height - rows) / 2);
    if (rows == 1)
        pen_centre(pen_at(panel->surface->canvas, inside, 0), ROLE_DIM, text);
    else
        widget_paragraph(panel->surface->canvas, inside, ROLE_DIM, text);
}

void panel_select(struct panel *panel, struct rect row)
{
    struct canvas *canvas = panel->surface->canvas;
    if (!panel->focused)
        return;
    canvas_put(canvas, row.x - 1, row.y, L'›', canvas_style(canvas, ROLE_ACCENT));
    row.width += 1 + (row.width == panel->inside.width);
    row.x--;
    canvas_tint(canvas, row, ROLE_SELECTED);
}

void panel_scrollbar(struct panel *panel, struct rect rows, int first, int count)
{
    if (count <= rows.height)
        return;
    int length = MAX(1, rows.height * rows.height / count);
    int offset = (int)lround((double)(rows.height - length) * first / (count - rows.height));
    struct rect thumb = {panel->inside.x + panel->inside.width + 1, rows.y + offset, 1,
                         MIN(length, rows.height)};
    canvas_fill(panel->surface->canvas, thumb, panel->surface->canvas->ascii ? '#' : L'┃',
                ROLE_DIM);
}

void widget_meter(struct pen pen, double fraction, enum role role)
{
    int width = pen_room(&pen),
        filled = isnan(fraction) ? 0 : (int)lround(CLAMP(fraction, 0, 1) * width);
    bool plain = canvas_patterned(pen.canvas);
    for (int i = 0; i < width; i++)
        canvas_put(pen.canvas, pen.x + i, pen.y, i >= filled && plain ? L'·' : L'■',
                   (struct style){
                       canvas_style(pen.canvas, i < filled ? role : ROLE_TRACK).foreground, 0, 0});
}

void widget_gauge(struct pen pen, double fraction, enum role role)
{
    struct pen number = pen_take_end(&pen, 5);
    pen_right(&number, ROLE_TEXT, human_percent(fraction).text);
    widget_meter(pen, fraction, role);
}

enum role widget_grade(double fraction)
{
    return isnan(fraction)   ? ROLE_DIM
           : fraction >= 0.8 ? ROLE_GOOD
           : fraction >= 0.5 ? ROLE_WARNING
                             : ROLE_BAD;
}

void widget_fact(struct pen *pen, const char *label, const char *value)
{
    if (utf8_columns(label) + 1 + utf8_columns(value) > pen_room(pen))
        return;
    pen_print(pen, ROLE_DIM, "%s ", label);
    pen_text(pen, ROLE_TEXT, value);
    pen_take(pen, 3);
}

/* Where the row that starts at `text` ends. */
static const char *row_end(const char *text, int width)
{
    const char *gap = NULL;
    for (const char *next = text; *next;) {
        const char *start = next;
        if (*start == ' ')
            gap = start;
        width -= utf8_width(utf8_next(&next));
        if (width < 0)
            return gap && gap > text ? gap : start > text ? start : next;
    }
    return text + strlen(text);
}

int widget_rows(int width, const char *text)
{
    int rows = 0;
    for (; *text; rows++) {
        text = row_end(text, width);
        text += strspn(text, " ");
    }
    return rows;
}

int widget_paragraph(struct canvas *canvas, struct rect rect, enum role role, const char *text)
{
    int row = 0;
    for (; *text && row < rect.height; row++) {
        const char *end = row + 1 < rect.height ? row_end(text, rect.width) : text + strlen(text);
        struct pen pen = pen_at(canvas, rect, row);
        pen_print(&pen, role, "%.*s", (int)(end - text), text);
        text = end + strspn(end, " ");
    }
    return row;
}

void widget_searchable(struct pen *pen, enum role role, const char *text)
{
    int length = (int)strlen(pen->canvas->search);
    for (const char *match; length && (match = strcasestr(text, pen->canvas->search));) {
        pen_print(pen, role, "%.*s", (int)(match - text), text);
        pen_print(pen, ROLE_MATCH, "%.*s", length, match);
        text = match + length;
    }
    pen_text(pen, role, text);
}

uint32_t widget_ink(uint32_t background)
{
    return COLOUR_RGB | (colour_lightness(background) > 0.53 ? 0x10131c : 0xf2f5fb);
}

uint32_t widget_heat_colour(const struct canvas *canvas, double fraction)
{
    if (canvas->depth < DEPTH_TRUE) /* fine steps would stray between hues */
        fraction = round(4 * fraction) / 4;
    enum role lower = fraction < 0.5 ? ROLE_HEAT_LOW : ROLE_HEAT_MID;
    return colour_blend(canvas_style(canvas, lower).foreground,
                        canvas_style(canvas, lower + 1).foreground,
                        CLAMP(2 * fraction - (lower == ROLE_HEAT_MID), 0, 1));
}

struct style widget_heat(struct canvas *canvas, struct rect rect, double fraction)
{
    static const uint32_t shades[] = {L'░', L'▒', L'▓', L'█'};
    uint32_t colour = widget_heat_colour(canvas, fraction);
    struct style style = {widget_ink(colour), colour, 0};
    uint32_t glyph = ' ';
    if (canvas_patterned(canvas)) {
        style = (struct style){.foreground = colour};
        glyph = shades[(int)CLAMP(fraction * 4, 0, 3)];
    }
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            canvas_put(canvas, x, y, glyph, style);
    return canvas_patterned(canvas) ? (struct style){0} : style;
}

void widget_heat_legend(struct pen *pen, const char *largest)
{
    enum { STEPS = 8 };
    int width = STEPS + utf8_columns(largest) + 5;
    if (width > pen_room(pen))
        return;
    struct pen part = pen_take_end(pen, width);
    pen_text(&part, ROLE_DIM, " 0 ");
    for (int step = 0; step < STEPS; step++)
        widget_heat(pen->canvas, (struct rect){part.x++, part.y, 1, 1}, step / (STEPS - 1.0));
    pen_print(&part, ROLE_DIM, " %s ", largest);
}

struct short_text widget_value(enum statistic statistic, double value, bool estimated)
{
    static struct short_text (*const formats[])(double) = {
        [UNIT_COUNT] = human_count, [UNIT_TIME] = human_time, [UNIT_BYTES] = human_bytes};
    struct short_text result;
    snprintf(result.text, sizeof result.text, "%s%.60s", estimated && value > 0 ? "~" : "",
             formats[statistic_unit(statistic)](value).text);
    return result;
}

struct short_text widget_largest(const struct table *table, double *largest)
{
    const double *values = table->values[table->statistic];
    bool estimated = false;
    *largest = 0;
    for (size_t i = 0; i < table->rows.count * table->columns.count; i++)
        if (values[i] > *largest) {
            *largest = values[i];
            estimated = table_estimated(table, 0, i);
        }
    return widget_value(table->statistic, *largest, estimated);
}

struct short_text widget_plural(int64_t count, const char *noun)
{
    struct short_text result;
    snprintf(result.text, sizeof result.text, "%.30s %.30s%s", human_integer(count).text, noun,
             count == 1 ? "" : "s");
    return result;
}

struct short_text widget_instant(int64_t since_origin, int64_t step)
{
    struct short_text result;
    int64_t time = MAX(since_origin, 0), seconds = time / SECOND, unit = SECOND;
    int digits = 0, length;
    for (; unit > MAX(step, 1); unit /= 10)
        digits++;
    if (seconds >= 3600)
        length = snprintf(result.text, 32, "%" PRId64 ":%02d:%02d", seconds / 3600,
                          (int)(seconds / 60 % 60), (int)(seconds % 60));
    else
        length = snprintf(result.text, 32, "%d:%02d", (int)(seconds / 60), (int)(seconds % 60));
    if (digits)
        snprintf(result.text + length, 32, ".%0*d", MIN(digits, 9), (int)(time % SECOND / unit));
    return result;
}

struct short_text widget_load(double cpus)
{
    struct short_text result = {"-"};
    if (!isnan(cpus))
        snprintf(result.text, sizeof result.text, "%.0f%%", 100 * cpus);
    return result;
}
