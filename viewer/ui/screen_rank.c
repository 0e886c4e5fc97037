/* One rank: what it is, its threads, and the requests that it has open. */
#include "ui/calls.h"
#include "ui/chart.h"
#include "ui/list.h"
#include "ui/present.h"
#include "ui/ranks.h"

#include <math.h>
#include <stdio.h>

struct row {
    struct rank totals;
    const struct catalog_thread *thread;
    double number, cpu, load, preemptions, migrations;
};

static const char *name_text(struct view *view, const void *row, char *text)
{
    (void)view;
    const struct wire_thread *thread = &((const struct row *)row)->thread->record;
    snprintf(text, DIMENSION_LABEL_SIZE, "%s%s", thread->name,
             thread->role == WIRE_ROLE_MAIN ? " (main)" : "");
    return text;
}

static const char *affinity_text(struct view *view, const void *row, char *text)
{
    (void)view, (void)text;
    return ((const struct row *)row)->thread->record.affinity;
}

static void draw_now(struct view *view, struct pen pen, const void *item)
{
    const struct row *row = item;
    struct doing doing = present_doing(view, row->totals.process, (int32_t)row->thread->record.id);
    present_draw(view, pen, &doing);
}

#define NUMBER(field, spelling) .offset = offsetof(struct row, field), .words = spelling

static const struct list_column columns[] = {
    {"THREAD", 6, NUMBER(number, human_count), .ascending = true},
    {"NAME", 18, 1, .optional = 2, .text = name_text},
    {"CPU", 3, .optional = 3, NUMBER(cpu, human_count), .ascending = true},
    {"BOUND TO", 8, .optional = 4, .text = affinity_text},
    {"CPU%", 4, .optional = 1, NUMBER(load, widget_load)},
    {"IN MPI", 12, 1, NUMBER(totals.mpi, human_percent), .draw = ranks_draw_mpi},
    {"PREEMPTED", 9, .optional = 5, NUMBER(preemptions, human_count)},
    {"MOVED", 6, .optional = 6, NUMBER(migrations, human_count)},
    {"NOW", 22, 3, .draw = draw_now},
    {0},
};

static struct row make_row(struct view *view, uint32_t process, const struct catalog_thread *thread,
                           const struct table *table)
{
    const struct wire_state *state = present_state(view, process, thread->record.id);
    struct row row = {{.process = process},
                      thread,
                      thread->number,
                      state && state->key.cpu != WIRE_CPU_UNKNOWN ? state->key.cpu : NAN,
                      present_load(view, process, (int32_t)thread->record.id),
                      wire_batch_gauge(present_moment(view), present_sample(view, process),
                                       thread->record.id, WIRE_PREEMPTIONS),
                      wire_batch_gauge(present_moment(view), present_sample(view, process),
                                       thread->record.id, WIRE_MIGRATIONS)};
    for (size_t i = 0; i < table->rows.count; i++)
        for (size_t j = 0;
             table_key(&table->rows, i, 0) == thread->number && j < table->columns.count; j++)
            state_add(row.totals.times, table_key(&table->columns, j, 0),
                      table_value(table, STATISTIC_TIME, i, j),
                      table_value(table, STATISTIC_WAIT, i, j));
    row.totals.mpi = state_mpi_share(row.totals.times);
    return row;
}

static void draw_threads(struct view *view, struct rect rect, uint32_t process)
{
    const struct catalog_thread *threads = catalog_process(view->catalog, process)->threads;
    const struct table *table = &view_query(view,
                                            (struct query){
                                                .spec = {SPEC_AXIS(DIMENSION_THREAD),
                                                         SPEC_AXIS(DIMENSION_KIND), STATISTIC_TIME},
                                                .also = WIRE_BIT(STATISTIC_WAIT),
                                            })
                                     ->table;
    struct row *rows = NULL;
    for (size_t i = 0; i < arrlenu(threads); i++)
        arrput(rows, make_row(view, process, &threads[i], table));

    struct panel panel = panel_draw(view, rect, true);
    panel_title(&panel, "Threads");
    const struct row *row = list_draw(&panel, panel.inside, spot_cursor(&view->spot),
                                      &(struct list){columns, rows, arrlenu(rows), sizeof *rows,
                                                     .empty = "No threads are known."});
    if (row)
        view_offer(view,
                   scope_with(view->spot.scope, FILTER_IS(DIMENSION_THREAD, row->thread->number)));
    arrfree(rows);
    panel_hints(&panel, (struct hint[]){{ACTION_OPEN, "its calls"},
                                        {ACTION_BACK, "back"},
                                        {ACTION_SORT_NEXT, "sort"},
                                        {0}});
}

static void draw_facts(struct view *view, struct rect rect, uint32_t id)
{
    const struct wire_process *process = &catalog_process(view->catalog, id)->record;
    const struct ranks *ranks = ranks_get(view);
    char label[DIMENSION_LABEL_SIZE];
    struct panel panel = panel_draw(view, rect, false);
    scope_label(view->catalog, &FILTER_IS(DIMENSION_PROCESS, id), label);
    label[0] = 'R';
    panel_title(&panel, label);
    panel_remark(&panel, "on %s, pid %d", process->host, process->pid);
    panel_remark(&panel, "%s", process->program);
    panel_footnote(&panel, "%s", process->library);

    struct pen pen = pen_at(&view->canvas, panel.inside, 0);
    if (ranks->count == 1) {
        const struct rank *rank = &ranks->rows[0];
        widget_fact(&pen, "In MPI", human_percent(rank->mpi).text);
        widget_fact(&pen, "Waited",
                    widget_value(STATISTIC_WAIT, rank->wait, ranks->estimated).text);
        widget_fact(&pen, "Made others wait",
                    widget_value(STATISTIC_WAIT, rank->caused, ranks->estimated).text);
        widget_fact(&pen, "Memory", human_bytes(present_resident(view, id)).text);
        widget_fact(&pen, "Calls/s", human_count(rank->calls).text);
        widget_fact(&pen, "Sent/s", human_bytes(rank->sent).text);
    }
}

static void draw_requests(struct view *view, struct rect rect, uint32_t process)
{
    const struct wire_batch *moment = present_moment(view);
    const struct wire_sample *sample = present_sample(view, process);
    struct panel panel = panel_draw(view, rect, false);
    char text[DIMENSION_LABEL_SIZE];
    int count = 0;
    bool more = false;
    panel_title(&panel, "Open requests");
    for (uint32_t i = 0; sample && i < sample->states.count; i++) {
        const struct wire_state *state = &moment->states[sample->states.first + i];
        more |= state->flags & WIRE_STATE_MORE;
        for (uint32_t j = 0; j < state->pending.count; j++) {
            const struct wire_leg *leg = &moment->pending[state->pending.first + j];
            struct pen pen = pen_at(&view->canvas, panel.inside, count++);
            pen_text(&pen, ROLE_WARNING, leg->flags & WIRE_LEG_AWAITED ? "waits: " : "");
            pen_text(&pen, ROLE_TEXT, present_leg(view->catalog, leg, text));
        }
    }
    if (count == 0)
        panel_empty(&panel, "None at this moment.");
    else
        panel_remark(&panel, "%s%d", more ? "more than " : "", count);
}

static void draw(struct view *view, struct rect area)
{
    uint32_t process = (uint32_t)scope_find(&view->spot.scope, DIMENSION_PROCESS)->low;
    int threads = (int)arrlen(catalog_process(view->catalog, process)->threads);
    draw_facts(view, rect_top(&area, 3), process);
    if (area.height >= 13)
        chart_history(view, rect_top(&area, area.height / 3), GROUPING_THREAD);
    int spare = area.height - threads - 3;
    if (spare >= 3 || area.height >= 12) {
        struct rect extras = rect_bottom(&area, MAX(spare, 5));
        if (extras.width >= 120 || extras.height >= 9)
            calls_panel(view,
                        extras.width >= 120
                            ? rect_left(&extras, extras.width * 11 / 20)
                            : rect_top(&extras, extras.height - (extras.height >= 14 ? 6 : 4)));
        draw_requests(view, extras, process);
    }
    draw_threads(view, area, process);
}

const struct screen screen_rank = {
    "Rank",
    "Threads are numbered within their node. One that never calls MPI has only its time on a cpu. "
    "PREEMPTED counts how often it was taken off its cpu, and MOVED how often it changed cpu. "
    "The number keys now show the other screens for this rank alone.",
    .draw = draw,
};
