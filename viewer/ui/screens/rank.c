/* One rank: what it is, its threads, and the requests that it has open. */
#include "ui/screens/scene.h"

#include "profile/doing.h"
#include "profile/moment.h"
#include "profile/ranks.h"
#include "ui/screens/summary.h"
#include "ui/widgets/chart.h"
#include "ui/widgets/list.h"
#include "ui/widgets/rank_cells.h"

#include <math.h>
#include <stdio.h>

struct row {
    struct rank rank;
    const struct catalog_thread *thread;
    double number, cpu, load, preemptions, migrations;
};

static const char *name_text(struct profile *profile, const void *row, char *text)
{
    (void)profile;
    const struct wire_thread *thread = &((const struct row *)row)->thread->record;
    snprintf(text, DIMENSION_LABEL_SIZE, "%s%s", thread->name,
             thread->role == WIRE_ROLE_MAIN ? " (main)" : "");
    return text;
}

static const char *affinity_text(struct profile *profile, const void *row, char *text)
{
    (void)profile, (void)text;
    return ((const struct row *)row)->thread->record.affinity;
}

static void draw_now(struct profile *profile, struct pen pen, const void *item)
{
    const struct row *row = item;
    struct doing doing = doing_of(profile, row->rank.process, (int32_t)row->thread->record.id);
    rank_cell_doing(pen, &doing);
}

#define NUMBER(field, spelling) LIST_NUMBER(row, field, spelling)

static const struct list_column columns[] = {
    {"THREAD", 6, NUMBER(number, human_count), .ascending = true},
    {"NAME", 18, 1, .optional = 2, .text = name_text},
    {"CPU", 3, .optional = 3, NUMBER(cpu, human_count), .ascending = true},
    {"BOUND TO", 8, .optional = 4, .text = affinity_text},
    {"CPU%", 4, .optional = 1, NUMBER(load, widget_load)},
    {"IN MPI", 12, 1, NUMBER(rank.mpi, human_percent), .draw = rank_cell_mpi},
    {"PREEMPTED", 9, .optional = 5, NUMBER(preemptions, human_count)},
    {"MOVED", 6, .optional = 6, NUMBER(migrations, human_count)},
    {"NOW", 22, 3, .draw = draw_now},
    {0},
};

static struct row make_row(struct profile *profile, uint32_t process,
                           const struct catalog_thread *thread, const struct table *table)
{
    uint32_t id = thread->record.id;
    struct row row = {{.process = process},
                      thread,
                      thread->number,
                      doing_cpu(profile, process, id),
                      doing_load(profile, process, (int32_t)id),
                      doing_gauge(profile, process, id, WIRE_PREEMPTIONS),
                      doing_gauge(profile, process, id, WIRE_MIGRATIONS)};
    for (size_t i = 0; i < table->rows.count; i++)
        if (table_key(&table->rows, i, 0) == thread->number)
            totals_add_row(&row.rank.totals, table, i);
    row.rank.mpi = state_mpi_share(row.rank.totals.times);
    return row;
}

static void draw_threads(struct scene *scene, struct rect rect, uint32_t process)
{
    const struct catalog_thread *threads = catalog_process(scene->catalog, process)->threads;
    struct query query = {{SPEC_AXIS(DIMENSION_THREAD), SPEC_AXIS(DIMENSION_KIND), STATISTIC_TIME},
                          .also = WIRE_BIT(STATISTIC_WAIT)};
    const struct table *table = &profile_query(scene->profile, query)->table;
    struct row *rows = NULL;
    for (size_t i = 0; i < arrlenu(threads); i++)
        arrput(rows, make_row(scene->profile, process, &threads[i], table));

    struct panel panel = panel_draw(scene->surface, rect, true);
    panel_title(&panel, "Threads");
    const struct row *row =
        list_draw(&panel, panel.inside, spot_cursor(&scene->spot),
                  &(struct list){scene->profile, columns, rows, arrlenu(rows), sizeof *rows,
                                 .empty = "No threads are known."});
    if (row)
        scene_offer(
            scene, scope_with(scene->spot.scope, FILTER_IS(DIMENSION_THREAD, row->thread->number)));
    arrfree(rows);
    panel_hints(&panel, (struct hint[]){{ACTION_OPEN, "its calls"},
                                        {ACTION_BACK, "back"},
                                        {ACTION_SORT_NEXT, "sort"},
                                        {0}});
}

static void draw_facts(struct scene *scene, struct rect rect, uint32_t id)
{
    const struct wire_process *process = &catalog_process(scene->catalog, id)->record;
    const struct ranks *ranks = ranks_get(scene->profile);
    char label[DIMENSION_LABEL_SIZE];
    struct panel panel = panel_draw(scene->surface, rect, false);
    scope_label(scene->catalog, &FILTER_IS(DIMENSION_PROCESS, id), label);
    label[0] = 'R';
    panel_title(&panel, label);
    panel_remark(&panel, "on %s, pid %d", process->host, process->pid);
    panel_remark(&panel, "%s", process->program);
    panel_footnote(&panel, "%s", process->library);

    struct pen pen = pen_at(scene->canvas, panel.inside, 0);
    if (ranks->count == 1) {
        const struct rank *rank = &ranks->rows[0];
        widget_fact(&pen, "In MPI", human_percent(rank->mpi).text);
        widget_fact(&pen, "Waited",
                    widget_value(STATISTIC_WAIT, rank->wait,
                                 table_is_estimate(rank->wait, rank->totals.guessed))
                        .text);
        widget_fact(&pen, "Made others wait",
                    widget_value(STATISTIC_WAIT, rank->caused, ranks->caused_estimated).text);
        widget_fact(&pen, "Memory",
                    human_bytes(doing_gauge(scene->profile, id, 0, WIRE_RESIDENT)).text);
        widget_fact(&pen, "Calls/s", human_count(rank->calls).text);
        widget_fact(&pen, "Sent/s", human_bytes(rank->sent).text);
    }
}

static void draw_requests(struct scene *scene, struct rect rect, uint32_t process)
{
    const struct wire_batch *moment = profile_now(scene->profile);
    const struct wire_sample *sample = moment_sample(moment, process);
    struct panel panel = panel_draw(scene->surface, rect, false);
    char text[DIMENSION_LABEL_SIZE];
    int count = 0;
    bool more = false;
    panel_title(&panel, "Open requests");
    for (uint32_t i = 0; sample && i < sample->states.count; i++) {
        const struct wire_state *state = &moment->states[sample->states.first + i];
        more |= state->flags & WIRE_STATE_MORE;
        for (uint32_t j = 0; j < state->pending.count; j++) {
            const struct wire_leg *leg = &moment->pending[state->pending.first + j];
            struct pen pen = pen_at(scene->canvas, panel.inside, count++);
            pen_text(&pen, ROLE_WARNING, leg->flags & WIRE_LEG_AWAITED ? "waits: " : "");
            pen_text(&pen, ROLE_TEXT, doing_leg(scene->catalog, leg, text));
        }
    }
    if (count == 0)
        panel_empty(&panel, "None at this moment.");
    else
        panel_remark(&panel, "%s%d", more ? "more than " : "", count);
}

static void draw(struct scene *scene, struct rect area)
{
    uint32_t process = (uint32_t)scope_find(&scene->spot.scope, DIMENSION_PROCESS)->low;
    int threads = (int)arrlen(catalog_process(scene->catalog, process)->threads);
    draw_facts(scene, rect_top(&area, 3), process);
    if (area.height >= 13)
        chart_history(scene->surface, scene->profile, rect_top(&area, area.height / 3),
                      GROUPING_THREAD);
    int spare = area.height - threads - 3;
    if (spare >= 3 || area.height >= 12) {
        struct rect extras = rect_bottom(&area, MAX(spare, 5));
        if (extras.width >= 120 || extras.height >= 9)
            summary_calls(scene,
                          extras.width >= 120
                              ? rect_left(&extras, extras.width * 11 / 20)
                              : rect_top(&extras, extras.height - (extras.height >= 14 ? 6 : 4)));
        draw_requests(scene, extras, process);
    }
    draw_threads(scene, area, process);
}

const struct screen screen_rank = {
    "Rank",
    "Threads are numbered within their node. One that never calls MPI has only its time on a cpu. "
    "PREEMPTED counts how often it was taken off its cpu, and MOVED how often it changed cpu. "
    "The number keys now show the other screens for this rank alone.",
    .draw = draw,
};
