#include "ui/calls.h"

#include "base/utf8.h"
#include "ui/state.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct spec_axis calls_axis(enum calls_sort sort)
{
    return sort == CALLS_REGIONS
               ? (struct spec_axis)SPEC_AXIS(DIMENSION_REGION, DIMENSION_KIND)
               : (struct spec_axis)SPEC_AXIS(DIMENSION_TYPE, DIMENSION_SITE, DIMENSION_KIND);
}

static uint32_t key(const struct table *table, size_t row, int part)
{
    return (uint32_t)table_key(&table->rows, row, part);
}

static enum wire_kind kind_of(const struct table *table, size_t row)
{
    return key(table, row, table->rows.split.count - 1);
}

bool calls_holds(const struct call *call, const struct table *table, size_t row)
{
    uint32_t first = key(table, row, 0);
    if (call->sort != CALLS_REGIONS)
        return first == call->type &&
               (call->sort == CALLS_FUNCTIONS || key(table, row, 1) == call->site);
    return scope_within(table->catalog, first, call->region);
}

/* A table with a column for each process, on its way to becoming calls. */
struct tally {
    const struct table *table;
    struct calls *calls;
    struct list_place *columns; /* in the order of their ranks */
};

static void add_row(const struct tally *tally, struct call *call, size_t row)
{
    const struct table *table = tally->table;
    enum wire_kind kind = kind_of(table, row);
    bool counted = call->sort != CALLS_REGIONS ||
                   (kind == WIRE_KIND_MARKED && key(table, row, 0) == call->region);
    double time = 0;
    for (size_t rank = 0; rank < tally->calls->ranks; rank++) {
        size_t column = tally->columns[rank].index;
        time += table_value(table, STATISTIC_TIME, row, column);
        call->times[rank] += table_value(table, STATISTIC_TIME, row, column);
        call->count += counted ? table_value(table, STATISTIC_COUNT, row, column) : 0;
        call->wait += table_value(table, STATISTIC_WAIT, row, column);
        call->bytes += table_value(table, STATISTIC_SENT, row, column) +
                       table_value(table, STATISTIC_RECEIVED, row, column);
    }
    call->time += time;
    if (call->sort != CALLS_REGIONS && time >= call->site_time) {
        call->site_time = time;
        call->site = key(table, row, 1);
        call->kind = kind;
    }
}

static void spread(const struct tally *tally, struct call *call, double total)
{
    call->share = total > 0 ? call->time / total : NAN;
    call->mean = call->time / (double)tally->calls->ranks;
    call->each = call->count > 0 ? call->time / call->count : NAN;
    call->least = INFINITY;
    for (size_t rank = 0; rank < tally->calls->ranks; rank++) {
        call->least = MIN(call->least, call->times[rank]);
        if (call->times[rank] > call->most || rank == 0) {
            call->most = call->times[rank];
            call->slowest =
                (uint32_t)table_key(&tally->table->columns, tally->columns[rank].index, 0);
        }
    }
}

/* Rows come sorted, so those of a function or a site follow each other. */
static void tally_calls(const struct tally *tally, enum calls_sort sort)
{
    struct calls *calls = tally->calls;
    for (size_t row = 0; row < tally->table->rows.count; row++) {
        if (!calls->count || !calls_holds(&calls->rows[calls->count - 1], tally->table, row))
            calls->rows[calls->count++].type = key(tally->table, row, 0);
        calls->rows[calls->count - 1].sort = sort;
        add_row(tally, &calls->rows[calls->count - 1], row);
    }
}

static void tally_regions(const struct tally *tally)
{
    const struct table *table = tally->table;
    struct calls *calls = tally->calls;
    size_t regions = arrlenu(table->catalog->regions);
    for (size_t row = 0; row < table->rows.count; row++)
        for (uint32_t id = key(table, row, 0); id >= WIRE_FIRST_ID && id < regions;
             id = catalog_region(table->catalog, id)->parent) {
            calls->rows[id].sort = CALLS_REGIONS;
            calls->rows[id].region = id;
            add_row(tally, &calls->rows[id], row);
        }
    for (size_t id = WIRE_FIRST_ID; id < regions; id++)
        if (calls->rows[id].region)
            calls->rows[calls->count++] = calls->rows[id];
}

static struct calls *derive(const struct table *table, enum calls_sort sort)
{
    size_t ranks = table->columns.count, room = table->rows.count;
    if (sort == CALLS_REGIONS && room > 0)
        room = arrlenu(table->catalog->regions);
    struct calls *calls =
        array_zeroed(1, sizeof *calls + room * (sizeof *calls->rows + ranks * sizeof(double)));
    *calls = (struct calls){table->estimates, 0, ranks, (struct call *)(calls + 1)};
    if (room == 0 || ranks == 0)
        return calls;
    for (size_t i = 0; i < room; i++)
        calls->rows[i].times = (double *)(calls->rows + room) + i * ranks;

    struct tally tally = {table, calls, NULL};
    for (size_t column = 0; column < ranks; column++) {
        uint32_t process = (uint32_t)table_key(&table->columns, column, 0);
        arrput(tally.columns,
               ((struct list_place){(double)scope_order(table->catalog, process), NULL, column}));
    }
    list_sort(tally.columns, false);
    if (sort == CALLS_REGIONS)
        tally_regions(&tally);
    else
        tally_calls(&tally, sort);
    double total = 0;
    for (size_t i = 0; i < table->rows.count * ranks; i++)
        total += table->values[STATISTIC_TIME][i];
    for (size_t i = 0; i < calls->count; i++)
        spread(&tally, &calls->rows[i], total);
    arrfree(tally.columns);
    return calls;
}

const struct calls *calls_get(struct view *view, enum calls_sort sort)
{
    struct cached *result = view_query(
        view, (struct query){
                  .spec = {calls_axis(sort), SPEC_AXIS(DIMENSION_PROCESS), STATISTIC_TIME},
                  .also = WIRE_BIT(STATISTIC_COUNT) | WIRE_BIT(STATISTIC_SENT) |
                          WIRE_BIT(STATISTIC_RECEIVED) | WIRE_BIT(STATISTIC_WAIT),
                  .filters = sort == CALLS_REGIONS ? &FILTER_MPI_THREADS : &FILTER_MPI,
                  .filter_count = 1,
              });
    /* Functions and sites come from one table, which keeps the sort that was last asked for. */
    const struct calls *calls = result->derived;
    if (!calls || (calls->count && calls->rows[0].sort != sort)) {
        free(result->derived);
        result->derived = derive(&result->table, sort);
    }
    return result->derived;
}

static const char *name_text(struct view *view, const void *row, char *text)
{
    const struct call *call = row;
    char site[DIMENSION_LABEL_SIZE];
    if (call->sort == CALLS_REGIONS)
        return dimension_label(view->catalog, DIMENSION_REGION, call->region, text);
    if (call->sort == CALLS_FUNCTIONS)
        return catalog_type_name(view->catalog, call->type);
    snprintf(text, DIMENSION_LABEL_SIZE, "%.60s %.440s",
             catalog_type_name(view->catalog, call->type),
             dimension_label(view->catalog, DIMENSION_SITE, call->site, site));
    return text;
}

static void draw_name(struct view *view, struct pen pen, const void *row)
{
    const struct call *call = row;
    char text[DIMENSION_LABEL_SIZE];
    if (call->sort != CALLS_SITES) {
        widget_searchable(view, &pen, ROLE_TEXT, name_text(view, row, text));
        return;
    }
    /* The line says more than the calling function, which goes first where room is short. */
    const struct wire_site *site = catalog_site(view->catalog, call->site);
    widget_searchable(view, &pen, ROLE_TEXT, catalog_type_name(view->catalog, call->type));
    pen_take(&pen, 1);
    dimension_label(view->catalog, DIMENSION_SITE, call->site, text);
    if (utf8_columns(text) > pen_room(&pen) && site->line)
        snprintf(text, sizeof text, "%s:%u", basename(site->file), site->line);
    widget_searchable(view, &pen, ROLE_DIM, text);
}

static void draw_share(struct view *view, struct pen pen, const void *row)
{
    (void)view;
    const struct call *call = row;
    widget_gauge(pen, call->share,
                 call->sort == CALLS_REGIONS ? ROLE_GOOD : state_looks[state_of(call->kind)].role);
}

#define NUMBER(field, spelling) .offset = offsetof(struct call, field), .words = spelling

enum { COLUMN_SHARE = 1, COLUMN_TIME };

static const struct list_column columns[] = {
    {"NAME", 23, 3, .text = name_text, .draw = draw_name},
    {"OF MPI", 11, 1, .optional = 2, NUMBER(share, human_percent), .draw = draw_share},
    {"TIME", 7, NUMBER(time, human_time)},
    {"WAIT", 8, .optional = 5, NUMBER(wait, human_time), .estimate = true},
    {"COUNT", 6, .optional = 1, NUMBER(count, human_count)},
    {"EACH", 7, .optional = 3, NUMBER(each, human_time)},
    {"BYTES", 8, .optional = 6, NUMBER(bytes, human_bytes)},
    {"RANK MIN", 8, .optional = 9, NUMBER(least, human_time)},
    {"RANK AVG", 8, .optional = 8, NUMBER(mean, human_time)},
    {"RANK MAX", 8, .optional = 7, NUMBER(most, human_time)},
    {0},
};

const struct call *calls_list(struct panel *panel, struct cursor *cursor, enum calls_sort sort)
{
    const struct calls *calls = calls_get(panel->view, sort);
    struct list_column titled[COUNT_OF(columns)];
    memcpy(titled, columns, sizeof columns);
    if (sort == CALLS_REGIONS)
        titled[COLUMN_SHARE].title = "OF ALL TIME";
    return list_draw(
        panel, panel->inside, cursor,
        &(struct list){titled, calls->rows, calls->count, sizeof *calls->rows, COLUMN_TIME,
                       calls->estimated,
                       sort == CALLS_REGIONS
                           ? "No regions here. Mark them with mpitop_begin() and mpitop_end()."
                           : "No MPI calls here."});
}

void calls_panel(struct view *view, struct rect rect)
{
    struct panel panel = panel_draw(view, rect, false);
    size_t hotspots = arrlenu(view->hotspots);
    panel_title(&panel, "Calls");
    calls_list(&panel, &(struct cursor){0}, CALLS_FUNCTIONS);
    arrsetlen(view->hotspots, hotspots);
    view_hotspot(view, rect, ACTION_SCREEN, screen_tab(&screen_calls));
}
