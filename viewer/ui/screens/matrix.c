/* Who sends to whom. Where pairs must share a cell it shows the largest, so a hot one stays hot. */
#include "ui/screens/scene.h"

#include "base/utf8.h"
#include "profile/activity.h"
#include "ui/widgets/list.h"

#include <math.h>
#include <stdio.h>

enum { NUMBER_CELL = 9, UNFOLDED = 16, SIDE_WIDTH = 34, LABEL_WIDTH = 6 };

static const enum statistic measures[] = {STATISTIC_SENT, STATISTIC_MESSAGES, STATISTIC_TIME};
static const char *const measure_names[] = {"Bytes", "Messages", "Time", NULL};

struct window {
    int span;    /* ranks or nodes across; 0 for all */
    bool placed; /* the cursor, which starts on the heaviest pair */
    int shown, members, fold, hot_row, hot_column; /* as it was last drawn */
};

SPOT_STATE(struct window)

struct pair {
    double value;
    int from, to;
};

struct matrix {
    struct scene *scene;
    bool by_node;
    enum statistic statistic;
    struct pair *pairs; /* within the window */
    double largest, total;

    struct rect plot;
    int span, first_row, first_column; /* the window, in ranks or nodes */
    int fold, size;                    /* ranks or nodes a pixel, and pixels across */
    int cell_width, cell_height;       /* of a pixel; a height of 0 is half a row */
    struct pair *pixels;
};

static void read_pairs(struct matrix *matrix)
{
    const struct spec_axis axes[] = {SPEC_AXIS(DIMENSION_RANK, DIMENSION_PEER),
                                     SPEC_AXIS(DIMENSION_NODE, DIMENSION_PEER_NODE)};
    struct query query = {.spec = {axes[matrix->by_node], .statistic = matrix->statistic}};
    const struct table *table = &profile_query(matrix->scene->profile, query)->table;
    for (size_t row = 0; row < table->rows.count; row++) {
        struct pair pair = {table_value(table, matrix->statistic, row, 0),
                            (int)table_key(&table->rows, row, 0),
                            (int)table_key(&table->rows, row, 1)};
        int y = pair.from - matrix->first_row, x = pair.to - matrix->first_column;
        if (!(pair.value > 0) || y < 0 || y >= matrix->span || x < 0 || x >= matrix->span)
            continue;
        struct pair *pixel = &matrix->pixels[y / matrix->fold * matrix->size + x / matrix->fold];
        *pixel = pair.value > pixel->value ? pair : *pixel;
        matrix->largest = MAX(matrix->largest, pair.value);
        matrix->total += pair.value;
        arrput(matrix->pairs, pair);
    }
}

static int count_members(const struct matrix *matrix)
{
    const struct catalog *catalog = matrix->scene->catalog;
    int count = matrix->by_node ? (int)arrlen(catalog->nodes) : 0;
    for (size_t step = 0; !matrix->by_node && step < arrlenu(catalog->steps); step++)
        count = MAX(count, catalog->steps[step].size);
    return MAX(count, 1);
}

/* Sets the window around the cursor, and the size of its pixels. */
static void lay_out(struct matrix *matrix, struct rect area)
{
    struct spot *spot = &matrix->scene->spot;
    struct cursor *cursor = spot_cursor(spot);
    int members = count_members(matrix);
    matrix->span = state(spot)->span ? MIN(state(spot)->span, members) : members;
    cursor_settle(&cursor->row, &cursor->top, members, matrix->span);
    cursor_settle(&cursor->column, &cursor->left, members, matrix->span);
    matrix->first_row = cursor->top;
    matrix->first_column = cursor->left;

    bool halves = matrix->span > area.height && !canvas_patterned(matrix->scene->canvas);
    int most = MAX(1, MIN(area.width, area.height * (halves ? 2 : 1)));
    matrix->fold = activity_fold(matrix->span, most);
    matrix->size = (matrix->span + matrix->fold - 1) / matrix->fold;
    matrix->cell_height =
        halves && matrix->size > area.height ? 0 : CLAMP(area.height / matrix->size, 1, 5);
    matrix->cell_width =
        CLAMP(area.width / matrix->size, 1,
              matrix->cell_height ? MAX(NUMBER_CELL + 1, 3 * matrix->cell_height) : 2);
    if (matrix->cell_width < NUMBER_CELL && matrix->cell_height)
        matrix->cell_width = MIN(matrix->cell_width, 2 * matrix->cell_height + 2);
    matrix->plot = area;
    matrix->pixels =
        array_zeroed((size_t)matrix->size * (size_t)matrix->size, sizeof *matrix->pixels);
    state(spot)->shown = matrix->span;
    state(spot)->members = members;
    state(spot)->fold = matrix->fold;
}

static struct rect pixel_rect(const struct matrix *matrix, int row, int column)
{
    int height = matrix->cell_height;
    return (struct rect){matrix->plot.x + column * matrix->cell_width,
                         matrix->plot.y + (height ? row * height : row / 2), matrix->cell_width,
                         MAX(height, 1)};
}

/* The ramp starts above its coldest colour, so that the least traffic differs from none. */
static double heat_of(const struct matrix *matrix, double value)
{
    return 0.12 + 0.88 * value / matrix->largest;
}

static uint32_t half_colour(const struct matrix *matrix, int row, int column)
{
    const struct canvas *canvas = matrix->scene->canvas;
    uint32_t paper = canvas_style(canvas, ROLE_TEXT).background;
    if (row >= matrix->size)
        return paper;
    double value = matrix->pixels[row * matrix->size + column].value;
    return value > 0 ? widget_heat_colour(canvas, heat_of(matrix, value))
                     : colour_blend(paper, canvas_style(canvas, ROLE_TRACK).foreground, 0.3);
}

static void draw_pixel(const struct matrix *matrix, int row, int column)
{
    struct canvas *canvas = matrix->scene->canvas;
    struct rect rect = pixel_rect(matrix, row, column);
    struct pen pen = pen_at(canvas, rect, rect.height / 2);
    double value = matrix->pixels[row * matrix->size + column].value;
    if (matrix->cell_height == 0) {
        struct style style = {half_colour(matrix, row | 1, column),
                              half_colour(matrix, row & ~1, column), 0};
        for (int x = 0; x < rect.width; x++)
            canvas_put(canvas, rect.x + x, rect.y, L'▄', style);
    } else if (value > 0) {
        struct style style = widget_heat(canvas, rect, heat_of(matrix, value));
        struct short_text label = widget_value(matrix->statistic, value, false);
        pen_take(&pen, (rect.width - utf8_columns(label.text) + 1) / 2);
        if (rect.width >= NUMBER_CELL)
            pen_styled(&pen, style, label.text);
    } else if (!canvas_patterned(canvas)) {
        uint32_t colour = half_colour(matrix, (row + column) % 2 ? matrix->size : row, column);
        for (int i = 0; i < rect.width * rect.height; i++)
            canvas_put(canvas, rect.x + i % rect.width, rect.y + i / rect.width, ' ',
                       (struct style){0, colour, 0});
    } else if (rect.width > 1 || row == column)
        pen_centre(pen, ROLE_BORDER, "·");
}

static void draw_row_labels(const struct matrix *matrix, int current)
{
    int per_line = matrix->cell_height ? 1 : 2; /* pixels on one line */
    for (int i = 0; i < matrix->size; i += per_line) {
        struct rect row = pixel_rect(matrix, i, 0);
        struct pen pen = {matrix->scene->canvas, MAX(1, row.x - LABEL_WIDTH),
                          row.y + row.height / 2, row.x - 1};
        int member = matrix->first_row + i * matrix->fold;
        char label[16];
        snprintf(label, sizeof label, "%d", member);
        pen_right(&pen, i / per_line == current / per_line ? ROLE_ACCENT : ROLE_DIM, label);
        row.width = matrix->plot.width;
        surface_hotspot(matrix->scene->surface, row, ACTION_PICK_ROW, member);
    }
}

static void draw_column_labels(const struct matrix *matrix, int current)
{
    struct rect plot = matrix->plot;
    bool all = matrix->cell_width >= LABEL_WIDTH || matrix->first_column + matrix->span <= 10;
    int every = all ? 1 : MAX(2, 8 / matrix->cell_width);
    for (int i = 0; i < matrix->size; i++) {
        struct rect column = pixel_rect(matrix, 0, i);
        struct pen pen = {matrix->scene->canvas, column.x, plot.y - 1, plot.x + plot.width};
        int member = matrix->first_column + i * matrix->fold;
        char label[16];
        int width = snprintf(label, sizeof label, "%d", member);
        pen_take(&pen, all ? (column.width - width) / 2 : 0);
        if (i % every == 0 && width <= pen_room(&pen))
            pen_text(&pen, i == current ? ROLE_ACCENT : ROLE_DIM, label);
        column.height = plot.height;
        surface_hotspot(matrix->scene->surface, column, ACTION_PICK_COLUMN, member);
    }
}

static void draw_cursor(const struct matrix *matrix, struct rect rect)
{
    struct canvas *canvas = matrix->scene->canvas;
    struct style style = canvas_style(canvas, ROLE_MATCH);
    int y = rect.y + rect.height / 2;
    canvas_put(canvas, rect.x, y, rect.width > 2 ? L'›' : L'×', style);
    if (rect.width > 2 && rect.width != NUMBER_CELL)
        canvas_put(canvas, rect.x + rect.width - 1, y, L'‹', style);
}

static void write_pair(const struct matrix *matrix, struct pen pen, struct pair pair)
{
    char from[DIMENSION_LABEL_SIZE], to[DIMENSION_LABEL_SIZE];
    enum dimension dimension = matrix->by_node ? DIMENSION_HOST : DIMENSION_RANK;
    pen_right(&pen, ROLE_STRONG, widget_value(matrix->statistic, pair.value, false).text);
    pen_take_end(&pen, 1);
    pen_print(&pen, ROLE_TEXT, "%s → %s",
              dimension_label(matrix->scene->catalog, dimension, pair.from, from),
              dimension_label(matrix->scene->catalog, dimension, pair.to, to));
}

/* Heaviest first, as a stb_ds array. All-to-all traffic has too many pairs to sort on each draw. */
static struct pair *find_heaviest(const struct pair *pairs, int count)
{
    struct pair *heaviest = NULL;
    for (size_t i = 0; i < arrlenu(pairs); i++) {
        ptrdiff_t place = arrlen(heaviest);
        while (place > 0 && heaviest[place - 1].value < pairs[i].value)
            place--;
        if (place < count)
            arrins(heaviest, place, pairs[i]);
        if (arrlen(heaviest) > count)
            arrsetlen(heaviest, (size_t)count);
    }
    return heaviest;
}

static void draw_heaviest(const struct matrix *matrix, struct rect rect)
{
    struct panel panel = panel_draw(matrix->scene->surface, rect, false);
    panel_title(&panel, "Heaviest");
    panel_remark(&panel, "of %s", widget_plural(arrlen(matrix->pairs), "pair").text);
    panel_footnote(&panel, "%s in all", widget_value(matrix->statistic, matrix->total, false).text);
    struct pair *heaviest = find_heaviest(matrix->pairs, panel.inside.height);
    for (int y = 0; y < arrlen(heaviest); y++)
        write_pair(matrix, pen_at(matrix->scene->canvas, panel.inside, y), heaviest[y]);
    arrfree(heaviest);
}

static void draw_plot(struct matrix *matrix, struct panel *panel, struct rect caption)
{
    struct scene *scene = matrix->scene;
    struct cursor *cursor = spot_cursor(&scene->spot);
    for (size_t i = 0; !state(&scene->spot)->placed && i < arrlenu(matrix->pairs); i++)
        if (matrix->pairs[i].value == matrix->largest) {
            cursor->row = matrix->pairs[i].from;
            cursor->column = matrix->pairs[i].to;
            state(&scene->spot)->placed = true;
        }
    int row = (cursor->row - matrix->first_row) / matrix->fold;
    int column = (cursor->column - matrix->first_column) / matrix->fold;
    for (int y = 0; y < matrix->size; y++)
        for (int x = 0; x < matrix->size; x++)
            draw_pixel(matrix, y, x);
    draw_row_labels(matrix, row);
    draw_column_labels(matrix, column);
    draw_cursor(matrix, pixel_rect(matrix, row, column));

    struct pair pair = matrix->pixels[row * matrix->size + column];
    if (pair.value == 0)
        pair = (struct pair){0, cursor->row, cursor->column};
    struct pen pen = pen_at(scene->canvas, caption, 0);
    write_pair(matrix, pen_take(&pen, SIDE_WIDTH - (matrix->by_node ? 0 : 10)), pair);
    if (matrix->fold > 1)
        pen_print(&pen, ROLE_DIM, "  the largest of %d×%d pairs", matrix->fold, matrix->fold);
    else
        pen_text(&pen, ROLE_DIM,
                 matrix->statistic == STATISTIC_TIME ? "  in calls with that peer"
                                                     : "  rows send to columns");
    widget_heat_legend(&panel->top, widget_value(matrix->statistic, matrix->largest, false).text);

    scene_offer(
        scene, scope_with(scene->spot.scope,
                          FILTER_IS(matrix->by_node ? DIMENSION_NODE : DIMENSION_RANK, pair.from)));
    state(&scene->spot)->hot_row = pair.from;
    state(&scene->spot)->hot_column = pair.to;
}

static void draw(struct scene *scene, struct rect area)
{
    int measure = scene->spot.measure % (int)COUNT_OF(measures);
    struct matrix matrix = {scene, scene->spot.group % 2, .statistic = measures[measure]};
    int members = count_members(&matrix);
    int span = state(&scene->spot)->span ? state(&scene->spot)->span : members;
    int needed =
        4 + LABEL_WIDTH + (span > area.height ? 2 * area.height : MIN(span, 8) * (NUMBER_CELL + 1));
    struct rect side = rect_right(
        &area, area.width - needed >= SIDE_WIDTH - 6 ? MIN(SIDE_WIDTH, area.width - needed) : 0);
    struct panel panel = panel_draw(scene->surface, area, true);
    panel_tabs(&panel, measure_names, measure, ACTION_PICK_PART);
    panel_remark(&panel, matrix.by_node ? "between nodes" : "between ranks");
    struct rect plot = panel.inside, caption = rect_bottom(&plot, 1);
    rect_top(&plot, 1);
    rect_left(&plot, members <= 100 ? 3 : LABEL_WIDTH);
    lay_out(&matrix, plot);
    read_pairs(&matrix);
    if (matrix.pairs || matrix.span < members)
        draw_plot(&matrix, &panel, caption);
    else
        panel_empty(&panel, "No messages with a known peer in this range. Collectives have none.");
    if (side.width)
        draw_heaviest(&matrix, side);
    panel_hints(&panel, (struct hint[]){{ACTION_MEASURE, "measure"},
                                        {ACTION_GROUP, matrix.by_node ? "by rank" : "by node"},
                                        {ACTION_ZOOM_IN, "zoom in"},
                                        {ACTION_ZOOM_OUT, "out"},
                                        {ACTION_OPEN, "open"},
                                        {0}});
    arrfree(matrix.pairs);
    free(matrix.pixels);
}

/* Centres on the pair that the cursor's pixel shows. */
static void zoom(struct spot *spot, int span)
{
    struct cursor *cursor = spot_cursor(spot);
    span = MAX(span, 2);
    state(spot)->span = span < state(spot)->members ? span : 0;
    cursor->row = state(spot)->hot_row;
    cursor->column = state(spot)->hot_column;
    cursor->top = cursor->row - span / 2;
    cursor->left = cursor->column - span / 2;
}

static bool act(struct scene *scene, enum action action, int64_t argument)
{
    struct spot *spot = &scene->spot;
    struct cursor *cursor = spot_cursor(spot);
    int fold = state(spot)->fold;
    cursor->page = MAX(1, state(spot)->shown / 4);
    if (action == ACTION_UP || action == ACTION_DOWN)
        cursor->row += action == ACTION_UP ? -fold : fold;
    else if (action == ACTION_LEFT || action == ACTION_RIGHT)
        cursor->column += action == ACTION_LEFT ? -fold : fold;
    else if (action == ACTION_ZOOM_IN || action == ACTION_ZOOM_OUT)
        zoom(spot, action == ACTION_ZOOM_IN ? state(spot)->shown / 2 : state(spot)->shown * 2 + 1);
    else if (action == ACTION_OPEN && fold > 1) {
        scene_enter(scene, *spot);
        zoom(spot, UNFOLDED);
    } else if (action == ACTION_PICK_PART || action == ACTION_NEXT_PART)
        spot->measure = action == ACTION_PICK_PART ? (int)argument : spot->measure + 1;
    else if (action == ACTION_GROUP) {
        spot->group++;
        state(spot)->span = 0;
        state(spot)->placed = false;
        *cursor = (struct cursor){0};
    } else
        return false;
    return true;
}

const struct screen screen_matrix = {
    "Matrix",
    "Each row sends to the columns, by point-to-point or one-sided calls. Time is what the row "
    "spent in calls with that peer, receives included. A cell for several pairs shows the largest; "
    "Enter "
    "or + zooms in on it.",
    .draw = draw,
    .act = act,
};
