#include "ui/widgets/overlay.h"

#include "base/utf8.h"

#include <math.h>
#include <string.h>

struct wire_range overlay_spans(const struct lanes *lanes, const struct spans *spans, int index)
{
    const struct member *member = &lanes->activity->members[index];
    const struct catalog_thread *threads =
        catalog_process(lanes->profile->catalog, member->process)->threads;
    if (lanes->activity->grouping == GROUPING_RANK)
        return spans_of(spans, member->process, 0);
    for (size_t i = 0; lanes->activity->grouping == GROUPING_THREAD && i < arrlenu(threads); i++)
        if (threads[i].number == member->thread)
            return spans_of(spans, member->process, threads[i].record.id);
    return (struct wire_range){0};
}

const char *overlay_name(const struct catalog *catalog, const struct wire_key *key,
                         char text[DIMENSION_LABEL_SIZE])
{
    if (wire_in_mpi(key->kind))
        return catalog_type_name(catalog, key->type);
    return key->region >= WIRE_FIRST_ID
               ? dimension_label(catalog, DIMENSION_REGION, key->region, text)
               : "compute";
}

static int column_of(const struct lanes *lanes, int64_t time)
{
    struct ruler ruler = lanes->ruler;
    return lanes->plot.x +
           (int)lround(CLAMP(ruler_column(ruler, time), 0, ruler.bins * ruler.stretch));
}

/* Text that can be read on whatever colour lies under each character. */
static void write_over(struct canvas *canvas, struct pen pen, const char *text)
{
    int start = pen.x;
    pen_text(&pen, ROLE_TEXT, text);
    for (int x = start; x < MIN(pen.x, canvas->width) && !canvas_patterned(canvas); x++) {
        struct style *style = &canvas_cell(canvas, x, pen.y)->style;
        style->foreground = widget_ink(style->background);
    }
}

static void draw_span(struct canvas *canvas, const struct lanes *lanes, struct rect lane,
                      const struct span *span, struct fade fade)
{
    int first = column_of(lanes, span->begin), end = column_of(lanes, span->end);
    int waited = column_of(lanes, span->seen + span->wait); /* waiting comes first in a call */
    for (int x = first; x < end; x++) {
        double times[STATES] = {0};
        times[x < waited && span->wait > 0 ? STATE_WAIT : state_of(span->key.kind)] = 1;
        state_column(canvas, (struct rect){x, lane.y, 1, lane.height}, times, fade);
    }
    if (end - first >= 3 && !canvas_patterned(canvas) && span->begin >= lanes->ruler.from)
        for (int y = lane.y; y < lane.y + lane.height; y++)
            canvas_put(canvas, first, y, L'▏',
                       (struct style){.foreground = canvas_style(canvas, ROLE_TEXT).background});

    char buffer[DIMENSION_LABEL_SIZE];
    const char *name = overlay_name(lanes->profile->catalog, &span->key, buffer);
    struct pen pen = {canvas, first + 1, lane.y + (lane.height - 1) / 2, end};
    if (utf8_columns(name) > pen_room(&pen))
        name = strncmp(name, "MPI_", 4) == 0 ? name + 4 : basename(name);
    if (utf8_columns(name) <= pen_room(&pen) && (wire_in_mpi(span->key.kind) || span->key.region))
        write_over(canvas, pen, name);
}

/* A call that is too short for a column of its own. */
static void draw_tick(struct canvas *canvas, const struct lanes *lanes, struct rect lane,
                      const struct span *span)
{
    struct ruler ruler = lanes->ruler;
    int x = (int)CLAMP(ruler_column(ruler, span->begin), 0, ruler.bins * ruler.stretch - 1);
    struct style style = canvas_style(canvas, state_looks[state_of(span->key.kind)].role);
    for (int y = lane.y; y < lane.y + lane.height; y++)
        canvas_put(canvas, lane.x + x, y, L'│', style);
}

/* Where most calls are narrower than a column, the lane's shares tell more than they would. */
static bool draw_lane(struct canvas *canvas, const struct lanes *lanes, const struct spans *spans,
                      int index)
{
    struct lane lane = activity_lane(lanes->activity, lanes->fold, index);
    struct wire_range range = overlay_spans(lanes, spans, lane.shown);
    struct rect rect = chart_lane(lanes, index);
    bool sparse = (int)range.count <= rect.width / 2;
    for (int narrow = 0; narrow <= sparse; narrow++)
        for (uint32_t i = range.first; i < range.first + range.count; i++) {
            const struct span *span = &spans->list[i];
            int width = column_of(lanes, span->end) - column_of(lanes, span->begin);
            if (!narrow && width >= (sparse ? 1 : 3))
                draw_span(canvas, lanes, rect, span, chart_fade(lanes, index));
            else if (narrow && width == 0 && wire_in_mpi(span->key.kind))
                draw_tick(canvas, lanes, rect, span);
        }
    return sparse;
}

static void put_over(struct canvas *canvas, int x, int y, uint32_t glyph, struct style style)
{
    uint32_t background = canvas_cell(canvas, x, y)->style.background;
    if (background != canvas_style(canvas, ROLE_TEXT).background)
        style.foreground = widget_ink(background);
    canvas_put(canvas, x, y, glyph, style);
}

/* Braille gives two by four dots a cell. Names and edges that are there stay. */
static void put_dot(struct canvas *canvas, int x, int y, struct style style)
{
    enum { BRAILLE = 0x2800 };
    static const uint8_t bits[4][2] = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
    const struct cell *cell = canvas_cell(canvas, x / 2, y / 4);
    uint32_t dots = cell->glyph >> 8 == BRAILLE >> 8 ? cell->glyph : BRAILLE;
    if (cell->glyph == ' ' || cell->style.foreground == cell->style.background ||
        cell->glyph == L'·' || dots != BRAILLE)
        put_over(canvas, x / 2, y / 4, dots | bits[y % 4][x % 2], style);
}

static int lane_of(const struct lanes *lanes, const struct spans *spans, uint32_t span)
{
    for (int member = 0; member < lanes->activity->count; member++) {
        struct wire_range range = overlay_spans(lanes, spans, member);
        if (span >= range.first && span < range.first + range.count)
            return member;
    }
    return -1;
}

/* From where the send begins to where the receive ends. */
static void draw_message(struct canvas *canvas, const struct lanes *lanes,
                         const struct spans *spans, struct message message, enum role role)
{
    int from = lane_of(lanes, spans, message.sender), to = lane_of(lanes, spans, message.receiver);
    if (from < 0 || to < 0 || from == to)
        return;
    struct ruler ruler = lanes->ruler;
    struct style style = {.foreground = canvas_style(canvas, role).foreground};
    bool down = to > from;
    double x0 = 2 * ruler_column(ruler, spans->list[message.sender].begin);
    double x1 = 2 * ruler_column(ruler, spans->list[message.receiver].end) - 0.5;
    int y0 = 4 * (chart_lane(lanes, from).y + (down ? lanes->height - 1 : 0)) + (down ? 3 : 0);
    int y1 = 4 * (chart_lane(lanes, to).y + (down ? 0 : lanes->height - 1)) + (down ? 0 : 3);
    int width = 2 * ruler.bins * ruler.stretch,
        steps = (int)MIN(4 * width, MAX(fabs(x1 - x0), abs(y1 - y0)));
    for (int step = 0; step <= steps; step++) {
        double x = x0 + (x1 - x0) * step / steps;
        if (x >= 0 && x < width)
            put_dot(canvas, 2 * lanes->plot.x + (int)x,
                    y0 + (int)lround((double)(y1 - y0) * step / steps), style);
    }
    if (x1 >= 0 && x1 < width)
        put_over(canvas, lanes->plot.x + (int)x1 / 2, y1 / 4, down ? L'▼' : L'▲', style);
}

void overlay_draw(struct canvas *canvas, const struct lanes *lanes, const struct spans *spans,
                  const struct span *chosen)
{
    bool sparse = true;
    if (!spans->list || lanes->fold > 1) /* a folded lane shows several members in turn */
        return;
    for (int index = 0; index < lanes->count; index++)
        sparse &= draw_lane(canvas, lanes, spans, index);
    bool all =
        sparse && lanes->pitch > lanes->height && arrlen(spans->messages) <= lanes->plot.width / 2;
    for (int own = !all; own <= 1; own++)
        for (size_t i = 0; i < arrlenu(spans->messages); i++) {
            struct message message = spans->messages[i];
            if (own == (&spans->list[message.sender] == chosen ||
                        &spans->list[message.receiver] == chosen))
                draw_message(canvas, lanes, spans, message, own ? ROLE_KEY : ROLE_TEXT);
        }
}
