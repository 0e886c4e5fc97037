#include "ui/widgets/sheet.h"

#include "base/array.h"
#include "base/utf8.h"
#include "ui/widgets/list.h"

#include <math.h>
#include <string.h>

enum { VALUE_WIDTH = 9, MAX_HEADING = 24, MAX_LABEL = 40 };

struct sheet {
    struct panel *panel;
    struct canvas *canvas;
    const struct table *table;
    const struct table_axis *rows, *columns; /* as shown */
    struct cursor *cursor;
    struct list_place *row_order, *column_order;
    bool other_form;
    double largest;
    int swatch; /* the width of cells that are too many to show numbers, or 0 */
};

static double value_at(const struct sheet *sheet, size_t row, size_t column)
{
    bool across = sheet->cursor->transposed;
    return table_value(sheet->table, sheet->table->statistic, across ? column : row,
                       across ? row : column);
}

static struct short_text text_at(const struct sheet *sheet, size_t row, size_t column)
{
    bool across = sheet->cursor->transposed;
    return widget_value(
        sheet->table->statistic, value_at(sheet, row, column),
        table_estimated(sheet->table, across ? column : row, across ? row : column));
}

static bool split_only_by(const struct table_axis *axis, enum dimension dimension)
{
    return axis->split.count == 1 && axis->split.dimensions[0] == dimension;
}

/* Names have no order of their own, so the columns that matter come first. */
static void order_columns(struct sheet *sheet)
{
    bool named = split_only_by(sheet->columns, DIMENSION_TYPE) ||
                 split_only_by(sheet->columns, DIMENSION_SITE);
    for (size_t column = 0; column < sheet->columns->count; column++) {
        double total = 0;
        for (size_t row = 0; row < sheet->rows->count; row++)
            total += isnan(value_at(sheet, row, column)) ? 0 : value_at(sheet, row, column);
        if (total == 0 && sheet->columns->values && split_only_by(sheet->columns, DIMENSION_CPU) &&
            table_key(sheet->columns, column, 0) == WIRE_CPU_UNKNOWN)
            continue; /* it holds bytes, which have no cpu, but no time */
        arrput(sheet->column_order, ((struct list_place){named ? -total : 0, NULL, column}));
    }
    list_sort(sheet->column_order, false);
}

static void order_rows(struct sheet *sheet)
{
    const char *filter = sheet->panel->focused ? sheet->panel->surface->filter : "";
    struct cursor *cursor = sheet->cursor;
    char label[DIMENSION_LABEL_SIZE];
    if (cursor->sort < 0 || cursor->sort > arrlen(sheet->column_order))
        cursor->sort = 0;
    for (size_t row = 0; row < sheet->rows->count; row++) {
        if (filter[0] && !strcasestr(table_label(sheet->table, sheet->rows, row, label), filter))
            continue;
        double number = cursor->sort
                            ? -value_at(sheet, row, sheet->column_order[cursor->sort - 1].index)
                            : (double)row;
        arrput(sheet->row_order, ((struct list_place){number, NULL, row}));
    }
    if (cursor->sort || cursor->inverted)
        list_sort(sheet->row_order, cursor->inverted);
}

static const char *row_label(const struct sheet *sheet, int position, char *label)
{
    return table_label(sheet->table, sheet->rows, sheet->row_order[position].index, label);
}

static const char *column_label(const struct sheet *sheet, int position, char *label)
{
    return table_label(sheet->table, sheet->columns, sheet->column_order[position].index, label);
}

static bool row_matches(const void *sheet, int row, const char *text)
{
    return strcasestr(row_label(sheet, row, (char[DIMENSION_LABEL_SIZE]){0}), text);
}

/* With the gap after it. */
static int column_width(const struct sheet *sheet, int position)
{
    char label[DIMENSION_LABEL_SIZE];
    if (sheet->swatch)
        return sheet->swatch;
    int heading = utf8_columns(column_label(sheet, position, label)) + 1;
    return 1 + CLAMP(heading, VALUE_WIDTH + 1, MAX_HEADING);
}

/* Numbered columns that would not fit, such as 128 cpus, are better seen at once as colours. */
static void choose_swatch(struct sheet *sheet, int room)
{
    char label[DIMENSION_LABEL_SIZE];
    int count = (int)arrlen(sheet->column_order);
    column_label(sheet, count - 1, label);
    bool numbered = label[strspn(label, "0123456789.:")] == '\0';
    bool crowded = numbered && count * (VALUE_WIDTH + 2) > 2 * room;
    if (crowded != (sheet->other_form && sheet->panel->focused))
        sheet->swatch = CLAMP(room / count, 1, 4);
}

static void scroll_columns(const struct sheet *sheet, int room)
{
    struct cursor *cursor = sheet->cursor;
    cursor->column = CLAMP(cursor->column, 0, (int)arrlen(sheet->column_order) - 1);
    int first = cursor->column;
    for (room -= column_width(sheet, first); first > cursor->left; first--)
        if ((room -= column_width(sheet, first - 1)) < 0)
            break;
    cursor->left = first;
}

static void draw_value(const struct sheet *sheet, struct rect cell, size_t row, size_t column)
{
    double value = value_at(sheet, row, column);
    struct pen pen = pen_at(sheet->canvas, cell, 0);
    if (isnan(value) || value == 0) {
        pen_take_end(&pen, sheet->swatch ? cell.width / 2 : 1);
        pen_right(&pen, isnan(value) ? ROLE_DIM : ROLE_BORDER, isnan(value) ? "-" : "·");
        return;
    }
    if (sheet->swatch && !canvas_patterned(sheet->canvas)) {
        struct style style = {.foreground =
                                  widget_heat_colour(sheet->canvas, value / sheet->largest)};
        for (int x = 0; x < cell.width; x++) /* with gaps, or equal values would be one wall */
            canvas_put(sheet->canvas, cell.x + x, cell.y,
                       cell.width == 1      ? L'■'
                       : x + 1 < cell.width ? L'▆'
                                            : ' ',
                       style);
        return;
    }
    struct rect shaded = cell;
    if (canvas_patterned(sheet->canvas) && !sheet->swatch)
        shaded = rect_right(&shaded, 1);
    struct style style = widget_heat(sheet->canvas, shaded, value / sheet->largest);
    if (sheet->swatch)
        return;
    struct short_text result = text_at(sheet, row, column);
    pen_take_end(&pen, 1);
    pen = pen_take_end(&pen, utf8_columns(result.text));
    pen_styled(&pen, style, result.text);
}

/* `free` is where the heading before ended. */
static void draw_heading(const struct sheet *sheet, struct rect cell, int position,
                         struct pen *free)
{
    char label[DIMENSION_LABEL_SIZE];
    const struct cursor *cursor = sheet->cursor;
    bool current = sheet->panel->focused && position == cursor->column;
    enum role role = current ? ROLE_ACCENT : ROLE_HEADING;
    column_label(sheet, position, label);
    if (sheet->swatch) {
        if (cell.x >= free->x && position % (sheet->swatch > 2 ? 2 : 8 / sheet->swatch) == 0 &&
            cell.x + utf8_columns(label) <= free->end) {
            free->x = cell.x;
            pen_text(free, role, label);
            free->x++;
        }
        return;
    }
    struct pen pen = pen_at(sheet->canvas, cell, 0);
    pen_right(&pen, role, cursor->sort != position + 1 ? " " : cursor->inverted ? "▲" : "▼");
    pen_right(&pen, role, label);
}

static void mark_cursor(const struct sheet *sheet, struct rect cell)
{
    struct style style = canvas_style(sheet->canvas, ROLE_MATCH);
    canvas_put(sheet->canvas, cell.x + (sheet->swatch ? (cell.width - 1) / 2 : -1), cell.y,
               sheet->swatch ? L'×' : L'›',
               sheet->swatch ? style : canvas_style(sheet->canvas, ROLE_ACCENT));
}

static void draw_columns(const struct sheet *sheet, struct rect headings, struct rect area)
{
    const struct cursor *cursor = sheet->cursor;
    struct surface *surface = sheet->panel->surface;
    struct pen free = pen_at(sheet->canvas, headings, 0);
    int position = cursor->left;
    for (; position < (int)arrlen(sheet->column_order); position++) {
        int width = column_width(sheet, position);
        if (width - !sheet->swatch > area.width && position > cursor->left)
            break;
        struct rect strip = rect_left(&area, width);
        strip.width = MIN(strip.width, width - !sheet->swatch);
        struct rect heading = {strip.x, headings.y, strip.width, headings.height};
        draw_heading(sheet, heading, position, &free);
        surface_hotspot(surface, strip, ACTION_PICK_COLUMN, position);
        if (sheet->panel->focused)
            surface_hotspot(surface, heading, ACTION_SORT_BY, position + 1);
        for (int y = 0; y < strip.height; y++)
            draw_value(sheet, rect_row(strip, y), sheet->row_order[cursor->top + y].index,
                       sheet->column_order[position].index);
        if (sheet->panel->focused && position == cursor->column)
            mark_cursor(sheet, rect_row(strip, cursor->row - cursor->top));
    }
    struct style arrow = canvas_style(sheet->canvas, ROLE_KEY);
    struct rect inside = sheet->panel->inside;
    if (cursor->left > 0)
        canvas_put(sheet->canvas, inside.x - 2, headings.y, L'◀', arrow);
    if (position < (int)arrlen(sheet->column_order))
        canvas_put(sheet->canvas, inside.x + inside.width + 1, headings.y, L'▶', arrow);
}

static void draw_labels(const struct sheet *sheet, struct rect *area)
{
    char label[DIMENSION_LABEL_SIZE];
    const struct cursor *cursor = sheet->cursor;
    int width = 4;
    for (int y = 0; y < area->height; y++)
        width = MAX(width, utf8_columns(row_label(sheet, cursor->top + y, label)));
    struct rect whole = *area,
                labels = rect_left(area, MIN(width, MIN(MAX_LABEL, area->width / 2)));
    rect_left(area, 2);
    for (int y = 0; y < labels.height; y++) {
        struct pen pen = pen_at(sheet->canvas, labels, y);
        bool current = sheet->panel->focused && cursor->top + y == cursor->row;
        widget_searchable(&pen, current ? ROLE_ACCENT : ROLE_TEXT,
                          row_label(sheet, cursor->top + y, label));
        surface_hotspot(sheet->panel->surface, rect_row(whole, y), ACTION_PICK_ROW,
                        cursor->top + y);
    }
}

static void narrow(struct scope *scope, const struct table_axis *axis, size_t position)
{
    for (int part = 0; axis->values && part < axis->split.count; part++) {
        enum dimension dimension = axis->split.dimensions[part];
        dimension = dimension == DIMENSION_HOST ? DIMENSION_NODE : dimension;
        if (dimension == DIMENSION_NODE || dimension == DIMENSION_RANK ||
            dimension == DIMENSION_PROCESS || dimension == DIMENSION_THREAD)
            *scope = scope_with(*scope, FILTER_IS(dimension, table_key(axis, position, part)));
    }
}

static void draw_sheet(struct sheet *sheet, struct scope *scope)
{
    struct panel *panel = sheet->panel;
    struct cursor *cursor = sheet->cursor;
    struct rect area = panel->inside, headings = rect_top(&area, area.height > 1);
    int count = (int)arrlen(sheet->row_order);
    widget_heat_legend(&panel->top, widget_largest(sheet->table, &sheet->largest).text);
    if (panel->focused)
        surface_seek(panel->surface, &cursor->row, count, row_matches, sheet);
    cursor->page = area.height;
    cursor_settle(&cursor->row, &cursor->top, count, area.height);
    panel_scrollbar(panel, area, cursor->top, count);
    area.height = MIN(area.height, count);
    draw_labels(sheet, &area);
    choose_swatch(sheet, area.width);
    scroll_columns(sheet, area.width + !sheet->swatch);
    draw_columns(sheet, (struct rect){area.x, headings.y, area.width, headings.height}, area);

    char labels[2][DIMENSION_LABEL_SIZE];
    size_t row = sheet->row_order[cursor->row].index,
           column = sheet->column_order[cursor->column].index;
    if (panel->focused)
        panel_footnote(panel, "%s / %s: %s", row_label(sheet, cursor->row, labels[0]),
                       column_label(sheet, cursor->column, labels[1]),
                       text_at(sheet, row, column).text);
    narrow(scope, sheet->rows, row);
    narrow(scope, sheet->columns, column);
}

struct scope sheet_draw(struct panel *panel, struct cursor *cursor, const struct table *table,
                        bool other_form, struct scope scope)
{
    struct sheet sheet = {panel,  panel->surface->canvas,  table, &table->rows, &table->columns,
                          cursor, .other_form = other_form};
    if (cursor->transposed) {
        sheet.rows = &table->columns;
        sheet.columns = &table->rows;
    }
    order_columns(&sheet);
    order_rows(&sheet);
    if (!sheet.row_order || !sheet.column_order)
        panel_empty(panel, sheet.rows->count && sheet.column_order ? "No row matches the filter."
                                                                   : "Nothing in this range.");
    else if (panel->inside.height > 0)
        draw_sheet(&sheet, &scope);
    arrfree(sheet.row_order);
    arrfree(sheet.column_order);
    return scope;
}

int sheet_height(const struct table *table, const struct cursor *cursor)
{
    return 3 + (int)CLAMP(cursor->transposed ? table->columns.count : table->rows.count, 1,
                          CURSOR_FAR / 8);
}

bool sheet_act(struct cursor *cursor, enum action action)
{
    if (action != ACTION_SORT_NEXT && action != ACTION_SORT_PREVIOUS)
        return false;
    if (action == ACTION_SORT_NEXT && cursor->sort == cursor->column + 1)
        cursor->column++;
    cursor->sort = action == ACTION_SORT_NEXT ? cursor->column + 1 : 0;
    cursor->inverted = false;
    cursor->row = 0;
    return true;
}
