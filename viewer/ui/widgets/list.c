#include "ui/widgets/list.h"

#include "base/array.h"
#include "base/utf8.h"

#include <math.h>
#include <string.h>

enum { MAX_COLUMNS = 16, GAP = 2 };

struct layout {
    struct surface *surface;
    const struct list *list;
    int widths[MAX_COLUMNS]; /* 0 for those left out */
    struct list_place *order;
};

static const void *row_at(const struct list *list, size_t index)
{
    return (const char *)list->rows + index * list->row_size;
}

static double number_of(const struct list_column *column, const void *row)
{
    return *(const double *)((const char *)row + column->offset);
}

static void fit_columns(struct layout *layout, int room)
{
    const struct list_column *columns = layout->list->columns;
    int count = 0, stretch = 0;
    for (room += GAP; columns[count].title; count++) {
        layout->widths[count] = columns[count].width;
        room -= columns[count].width + GAP;
    }
    for (int level = MAX_COLUMNS; level > 0; level--)
        for (int i = count - 1; i >= 0 && room < 0; i--)
            if (columns[i].optional == level) {
                room += layout->widths[i] + GAP;
                layout->widths[i] = 0;
            }
    for (int i = 0; i < count; i++)
        stretch += layout->widths[i] ? columns[i].stretch : 0;
    for (int i = 0; i < count && stretch > 0; i++) {
        if (!layout->widths[i] || !columns[i].stretch)
            continue;
        int share = MAX(room * columns[i].stretch / stretch, 4 - layout->widths[i]);
        layout->widths[i] += share;
        room -= share;
        stretch -= columns[i].stretch;
    }
}

static bool contains(const struct layout *layout, size_t index, const char *wanted)
{
    char text[DIMENSION_LABEL_SIZE];
    for (const struct list_column *column = layout->list->columns; column->title; column++)
        if (column->text &&
            strcasestr(column->text(layout->list->profile, row_at(layout->list, index), text),
                       wanted))
            return true;
    return false;
}

static int compare_places(const void *left, const void *right, void *inverted)
{
    const struct list_place *one = left, *other = right;
    if (isnan(one->number) != isnan(other->number))
        return isnan(one->number) ? 1 : -1;
    int order = one->text ? strverscmp(one->text, other->text)
                          : (one->number > other->number) - (one->number < other->number);
    if (order)
        return *(bool *)inverted ? -order : order;
    return (one->index > other->index) - (one->index < other->index);
}

void list_sort(struct list_place *places, bool inverted)
{
    if (places)
        qsort_r(places, arrlenu(places), sizeof *places, compare_places, &inverted);
    for (size_t i = 0; i < arrlenu(places); i++)
        free(places[i].text);
}

static bool sorts_upward(const struct list_column *column)
{
    return column->ascending || !column->spell;
}

static void order_rows(struct layout *layout, int sort, bool inverted, const char *filter)
{
    const struct list *list = layout->list;
    const struct list_column *column = sort < 0 ? NULL : &list->columns[sort];
    char text[DIMENSION_LABEL_SIZE];
    for (size_t i = 0; i < list->count; i++) {
        struct list_place place = {.number = (double)i, .index = i};
        if (filter[0] && !contains(layout, i, filter))
            continue;
        if (column && (column->spell || column->ascending))
            place.number = number_of(column, row_at(list, i));
        else if (column && column->text)
            place.text = array_text(column->text(layout->list->profile, row_at(list, i), text));
        if (column && column->by_size)
            place.number = fabs(place.number);
        arrput(layout->order, place);
    }
    list_sort(layout->order, column ? inverted == sorts_upward(column) : inverted);
}

static bool row_matches(const void *context, int row, const char *text)
{
    const struct layout *layout = context;
    return contains(layout, layout->order[row].index, text);
}

static bool aligned_right(const struct list_column *column)
{
    return column->ascending || (column->spell && !column->stretch);
}

static void draw_headings(const struct layout *layout, struct pen pen, int sort, bool inverted,
                          bool focused)
{
    for (int i = 0; layout->list->columns[i].title; i++) {
        const struct list_column *column = &layout->list->columns[i];
        if (!layout->widths[i])
            continue;
        struct pen cell = pen_take(&pen, layout->widths[i]), gap = pen_take(&pen, GAP);
        enum role role = i == sort ? ROLE_ACCENT : ROLE_HEADING;
        if (focused && (column->spell || column->text))
            surface_hotspot(layout->surface, pen_rect(&cell), ACTION_SORT_BY, i + 1);
        if (aligned_right(column))
            pen_right(&cell, role, column->title);
        else {
            pen_text(&cell, role, column->title);
            gap.x = cell.x;
        }
        if (i == sort)
            canvas_put(pen.canvas, gap.x, gap.y, sorts_upward(column) != inverted ? L'▲' : L'▼',
                       canvas_style(pen.canvas, role));
    }
}

static void draw_cell(const struct layout *layout, struct pen pen, const struct list_column *column,
                      const void *row)
{
    char buffer[DIMENSION_LABEL_SIZE];
    if (column->draw)
        column->draw(layout->list->profile, pen, row);
    else if (column->text) {
        const char *text = column->text(layout->list->profile, row, buffer);
        if (aligned_right(column))
            pen = pen_take_end(&pen, utf8_columns(text));
        widget_searchable(&pen, ROLE_TEXT, text);
    } else {
        double value = number_of(column, row);
        pen_right(&pen, (value == 0 && !column->ascending) || isnan(value) ? ROLE_DIM : ROLE_TEXT,
                  column->spell(value).text);
        if (value > 0 && column->estimated && column->estimated(row))
            pen_right(&pen, ROLE_DIM, "~");
    }
}

static void draw_rows(const struct layout *layout, struct panel *panel, struct rect area,
                      const struct cursor *cursor)
{
    for (int y = 0; y < area.height && cursor->top + y < arrlen(layout->order); y++) {
        int position = cursor->top + y;
        const void *row = row_at(layout->list, layout->order[position].index);
        struct pen pen = pen_at(layout->surface->canvas, area, y);
        for (int i = 0; layout->list->columns[i].title; i++)
            if (layout->widths[i]) {
                draw_cell(layout, pen_take(&pen, layout->widths[i]), &layout->list->columns[i],
                          row);
                pen_take(&pen, GAP);
            }
        bool selected = position == cursor->row && panel->focused;
        if (selected)
            panel_select(panel, rect_row(area, y));
        surface_hotspot(layout->surface, rect_row(area, y),
                        selected ? ACTION_OPEN : ACTION_PICK_ROW, position);
    }
}

const void *list_draw(struct panel *panel, struct rect area, struct cursor *cursor,
                      const struct list *list)
{
    struct surface *surface = panel->surface;
    struct layout layout = {.surface = surface, .list = list};
    int sort = cursor->sort ? cursor->sort - 1 : list->sort;
    fit_columns(&layout, area.width);
    order_rows(&layout, sort, cursor->inverted, panel->focused ? surface->filter : "");
    int count = (int)arrlen(layout.order);
    if (panel->focused) {
        surface->sorted_by = sort + 1;
        surface_seek(surface, &cursor->row, count, row_matches, &layout);
    }
    if (area.height > 1)
        draw_headings(&layout, pen_at(surface->canvas, rect_top(&area, 1), 0), sort,
                      cursor->inverted, panel->focused);
    if (count == 0) {
        pen_centre(pen_at(surface->canvas, area, (area.height - 1) / 2), ROLE_DIM,
                   list->count ? "No row matches the filter." : list->empty);
        return NULL;
    }
    cursor->page = area.height;
    cursor_settle(&cursor->row, &cursor->top, count, area.height);
    draw_rows(&layout, panel, area, cursor);
    panel_scrollbar(panel, area, cursor->top, count);
    if (count > area.height)
        panel_footnote(panel, "%s of %s", human_integer(cursor->row + 1).text,
                       human_integer(count).text);
    const void *selected = row_at(list, layout.order[cursor->row].index);
    arrfree(layout.order);
    return selected;
}
