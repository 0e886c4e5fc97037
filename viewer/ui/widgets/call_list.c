#include "ui/widgets/call_list.h"

#include "base/utf8.h"
#include "ui/widgets/state_look.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *name_text(struct profile *profile, const void *row, char *text)
{
    const struct call *call = row;
    char site[DIMENSION_LABEL_SIZE];
    if (call->by == CALLS_REGIONS)
        return dimension_label(profile->catalog, DIMENSION_REGION, call->id, text);
    if (call->by == CALLS_FUNCTIONS)
        return catalog_type_name(profile->catalog, call->id);
    snprintf(text, DIMENSION_LABEL_SIZE, "%.60s %.440s",
             catalog_type_name(profile->catalog, call->id),
             dimension_label(profile->catalog, DIMENSION_SITE, call->site, site));
    return text;
}

static void draw_name(struct profile *profile, struct pen pen, const void *row)
{
    const struct call *call = row;
    char text[DIMENSION_LABEL_SIZE];
    if (call->by != CALLS_SITES) {
        widget_searchable(&pen, ROLE_TEXT, name_text(profile, row, text));
        return;
    }
    /* The line says more than the calling function, which goes first where room is short. */
    const struct wire_site *site = catalog_site(profile->catalog, call->site);
    widget_searchable(&pen, ROLE_TEXT, catalog_type_name(profile->catalog, call->id));
    pen_take(&pen, 1);
    dimension_label(profile->catalog, DIMENSION_SITE, call->site, text);
    if (utf8_columns(text) > pen_room(&pen) && site->line)
        snprintf(text, sizeof text, "%s:%u", basename(site->file), site->line);
    widget_searchable(&pen, ROLE_DIM, text);
}

static void draw_share(struct profile *profile, struct pen pen, const void *row)
{
    (void)profile;
    const struct call *call = row;
    widget_gauge(pen, call->share,
                 call->by == CALLS_REGIONS ? ROLE_GOOD : state_looks[state_of(call->kind)].role);
}

static bool wait_estimated(const void *row)
{
    const struct totals *totals = &((const struct call *)row)->totals;
    return table_is_estimate(totals->wait, totals->guessed);
}

#define NUMBER(field, spelling) LIST_NUMBER(call, field, spelling)

enum { COLUMN_SHARE = 1, COLUMN_TIME };

static const struct list_column columns[] = {
    {"NAME", 23, 3, .text = name_text, .draw = draw_name},
    {"OF MPI", 11, 1, .optional = 2, NUMBER(share, human_percent), .draw = draw_share},
    {"TIME", 7, NUMBER(totals.time, human_time)},
    {"WAIT", 8, .optional = 5, NUMBER(totals.wait, human_time), .estimated = wait_estimated},
    {"COUNT", 6, .optional = 1, NUMBER(count, human_count)},
    {"EACH", 7, .optional = 3, NUMBER(each, human_time)},
    {"BYTES", 8, .optional = 6, NUMBER(bytes, human_bytes)},
    {"RANK MIN", 8, .optional = 9, NUMBER(least, human_time)},
    {"RANK AVG", 8, .optional = 8, NUMBER(mean, human_time)},
    {"RANK MAX", 8, .optional = 7, NUMBER(most, human_time)},
    {0},
};

const struct call *call_list_draw(struct panel *panel, struct cursor *cursor,
                                  struct profile *profile, enum calls_by by)
{
    const struct calls *calls = calls_get(profile, by);
    struct list_column titled[COUNT_OF(columns)];
    memcpy(titled, columns, sizeof columns);
    if (by == CALLS_REGIONS)
        titled[COLUMN_SHARE].title = "OF ALL TIME";
    return list_draw(
        panel, panel->inside, cursor,
        &(struct list){profile, titled, calls->rows, calls->count, sizeof *calls->rows, COLUMN_TIME,
                       by == CALLS_REGIONS
                           ? "No regions here. Mark them with mpitop_begin() and mpitop_end()."
                           : "No MPI calls here."});
}

void call_list_panel(struct surface *surface, struct rect rect, struct profile *profile)
{
    struct panel panel = panel_draw(surface, rect, false);
    size_t hotspots = arrlenu(surface->hotspots);
    panel_title(&panel, "Calls");
    call_list_draw(&panel, &(struct cursor){0}, profile, CALLS_FUNCTIONS);
    arrsetlen(surface->hotspots, hotspots);
}
