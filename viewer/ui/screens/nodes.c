/* The hosts, and the three classic tables by node. They share the room like an accordion. */
#include "ui/screens/scene.h"

#include "base/utf8.h"
#include "import/statistics.h"
#include "profile/activity.h"
#include "profile/doing.h"
#include "profile/ranks.h"
#include "ui/widgets/list.h"
#include "ui/widgets/rank_cells.h"
#include "ui/widgets/sheet.h"

#include <math.h>
#include <stdio.h>

enum { PART_HOSTS, PARTS = 4, LEAST_ROWS = 5 };

static const char *const specs[PARTS] = {
    "Hosts", "node/cpu/sum(duration)", "node/type/sum(duration)", "node:thread/type/sum(duration)"};

struct host {
    struct rank sum; /* of its ranks */
    double node, ranks, cpus, load, resident;
};

static const struct catalog_node *node_of(const struct profile *profile, const void *row)
{
    return &profile->catalog->nodes[((const struct rank *)row)->node];
}

static const char *name_text(struct profile *profile, const void *row, char *text)
{
    (void)text;
    return node_of(profile, row)->host;
}

static const char *ranks_text(struct profile *profile, const void *row, char *text)
{
    const uint32_t *processes = node_of(profile, row)->processes;
    int32_t *ranks = NULL;
    for (size_t i = 0; i < arrlenu(processes); i++) {
        int32_t rank = catalog_process(profile->catalog, processes[i])->record.rank;
        if (!ranks || rank > arrlast(ranks))
            arrput(ranks, rank);
    }
    snprintf(text, DIMENSION_LABEL_SIZE, "%s", human_list(ranks, arrlenu(ranks)).text);
    arrfree(ranks);
    return text;
}

static void draw_load(struct profile *profile, struct pen pen, const void *row)
{
    (void)profile;
    double load = ((const struct host *)row)->load;
    widget_gauge(pen, load > 1 ? 1 : load, ROLE_GOOD);
}

/* For each cpu of a node, the ranks that were last seen on it: stb_ds arrays in one. */
static int32_t **find_seats(struct profile *profile, const struct host *host)
{
    const uint32_t *processes = node_of(profile, host)->processes;
    int32_t **seats = NULL;
    for (size_t i = 0; i < arrlenu(processes); i++) {
        const struct wire_process *process =
            &catalog_process(profile->catalog, processes[i])->record;
        double cpu = doing_cpu(profile, processes[i], 0);
        if (isnan(cpu) || (process->end && process->end < profile->now - SECOND))
            continue;
        while (arrlen(seats) <= (int)cpu)
            arrput(seats, NULL);
        arrput(seats[(int)cpu], process->rank);
    }
    return seats;
}

/* "cpu:rank" for each rank; a cpu with several stands out, and comes first. */
static void draw_seats(struct profile *profile, struct pen pen, const void *row)
{
    int32_t **seats = find_seats(profile, row);
    for (int shared = 1; shared >= 0; shared--)
        for (int cpu = 0; cpu < arrlen(seats) && pen_room(&pen) > 0; cpu++) {
            if (arrlen(seats[cpu]) == 0 || (arrlen(seats[cpu]) > 1) != shared)
                continue;
            char place[16];
            struct short_text ranks = human_list(seats[cpu], arrlenu(seats[cpu]));
            if (snprintf(place, sizeof place, "%d:", cpu) + utf8_columns(ranks.text) >=
                    pen_room(&pen) &&
                !shared) {
                pen_text(&pen, ROLE_DIM, "…");
                pen.x = pen.end;
            }
            pen_text(&pen, ROLE_DIM, place);
            pen_print(&pen, shared ? ROLE_WARNING : ROLE_TEXT, "%s ", ranks.text);
        }
    for (int cpu = 0; cpu < arrlen(seats); cpu++)
        arrfree(seats[cpu]);
    arrfree(seats);
}

#define NUMBER(field, spelling) LIST_NUMBER(host, field, spelling)

enum { COLUMN_NODE, COLUMN_EXCESS = 6 };

static const struct list_column columns[] = {
    {"NODE", 4, NUMBER(node, human_count), .ascending = true},
    {"HOST", 7, 3, .text = name_text},
    {"RANKS", 11, .optional = 4, .text = ranks_text},
    {"CPUS", 4, .optional = 6, NUMBER(cpus, human_count)},
    {"CPU USE", 10, 1, .optional = 1, NUMBER(load, widget_load), .draw = draw_load},
    {"IN MPI", 10, 1, NUMBER(sum.mpi, human_percent), .draw = rank_cell_mpi},
    {"WORK", 5, .optional = 5, NUMBER(sum.excess, rank_cell_excess), .by_size = true},
    {"MEMORY", 8, .optional = 2, NUMBER(resident, human_bytes)},
    {"CPU:RANK", 14, 4, .optional = 3, .draw = draw_seats},
    {0},
};

static void add_known(double *sum, double value)
{
    if (!isnan(value))
        *sum = fmax(*sum, 0) + value;
}

static struct host *list_hosts(struct scene *scene)
{
    const struct ranks *ranks = ranks_get(scene->profile);
    struct host *hosts = NULL;
    for (uint32_t node = 0; node < arrlenu(scene->catalog->nodes); node++)
        arrput(hosts, ((struct host){{.node = node}, node, 0, NAN, NAN, NAN}));
    for (const struct rank *rank = ranks->rows; hosts && rank < ranks->rows + ranks->count;
         rank++) {
        struct host *host = &hosts[MIN(rank->node, arrlenu(hosts) - 1)];
        int cpus = catalog_process(scene->catalog, rank->process)->record.cpus;
        host->ranks++;
        host->cpus = cpus > 0 ? cpus : host->cpus;
        add_known(&host->load,
                  doing_load(scene->profile, rank->process, DOING_ALL_THREADS) / host->cpus);
        add_known(&host->resident, doing_gauge(scene->profile, rank->process, 0, WIRE_RESIDENT));
        totals_add(&host->sum.totals, &rank->totals);
        host->sum.mpi = state_mpi_share(host->sum.totals.times);
    }
    size_t kept = 0;
    for (size_t i = 0; i < arrlenu(hosts); i++)
        if (hosts[i].ranks > 0)
            hosts[kept++] = hosts[i];
    arrsetlen(hosts, kept);
    ranks_compare(hosts, kept, sizeof *hosts);
    return hosts;
}

static struct scope draw_hosts(struct scene *scene, struct panel *panel, struct cursor *cursor)
{
    struct host *hosts = list_hosts(scene);
    bool crowded = arrlen(hosts) >= panel->inside.height;
    if (crowded && !cursor->sort)
        panel_remark(panel, "those whose work is farthest from the median come first");
    const struct host *host =
        list_draw(panel, panel->inside, cursor,
                  &(struct list){scene->profile, columns, hosts, arrlenu(hosts), sizeof *hosts,
                                 crowded ? COLUMN_EXCESS : COLUMN_NODE, .empty = "No hosts here."});
    struct scope scope = scene->spot.scope;
    if (host)
        scope = scope_with(scope, FILTER_IS(DIMENSION_NODE, host->sum.node));
    arrfree(hosts);
    return scope;
}

/* NULL if a statistics file lacks it. */
static const struct table *table_of(struct scene *scene, int part)
{
    struct query query = {0};
    struct error error;
    if (!spec_parse(specs[part], &query.spec, &error))
        return NULL;
    return scene->statistics ? statistics_find(scene->statistics, &query.spec)
                             : &profile_query(scene->profile, query)->table;
}

/* Without a query, since a table that gets no room needs none. */
static int wanted_rows(struct scene *scene, int part)
{
    const struct cursor *cursor = &scene->spot.cursors[part];
    if (scene->statistics || (cursor->transposed && part != PART_HOSTS)) {
        const struct table *table = table_of(scene, part);
        return table ? sheet_height(table, cursor) : 1;
    }
    return 3 + (int)activity_members(scene->profile,
                                     part == PARTS - 1 ? GROUPING_THREAD : GROUPING_NODE);
}

/* The part in focus is served first. The others get a useful height, in turn, or only a title. */
static void share_rows(struct scene *scene, int total, int rows[PARTS])
{
    int wanted[PARTS], focus = scene->spot.part;
    for (int part = 0; part < PARTS; part++) {
        wanted[part] = wanted_rows(scene, part);
        rows[part] = 1;
    }
    rows[focus] = MIN(wanted[focus], MAX(total / 2, MIN(total - PARTS + 1, 12)));
    int spare = total - rows[focus] - (PARTS - 1);
    for (int part = 0; part < PARTS; part++) {
        int more =
            MIN(wanted[part], wanted[part] > LEAST_ROWS + 1 ? LEAST_ROWS + 1 : wanted[part]) - 1;
        if (part != focus && more <= spare) {
            rows[part] += more;
            spare -= more;
        }
    }
    for (bool grown = true; grown;) {
        grown = false;
        for (int part = 0; part < PARTS && spare > 0; part++)
            if (rows[part] > 1 && rows[part] < wanted[part]) {
                rows[part]++;
                spare--;
                grown = true;
            }
    }
    int last = PARTS - 1;
    rows[rows[last] > 1 ? last : focus] += spare;
}

static void draw_part(struct scene *scene, struct rect rect, int part)
{
    surface_hotspot(scene->surface, rect, ACTION_PICK_PART, part);
    struct panel panel = panel_draw(scene->surface, rect, scene->spot.part == part);
    struct cursor *cursor = &scene->spot.cursors[part];
    struct scope scope;
    panel_title(&panel, specs[part]);
    if (scene->statistics && !table_of(scene, part)) {
        panel_remark(&panel, "unavailable in this file");
        return;
    }
    if (panel.inside.height == 0) {
        panel_remark(&panel, "%s opens it", keymap_key(ACTION_NEXT_PART).text);
        return;
    }
    scope = part == PART_HOSTS ? draw_hosts(scene, &panel, cursor)
                               : sheet_draw(&panel, cursor, table_of(scene, part),
                                            scene->spot.measure % 2, scene->spot.scope);
    if (panel.focused && scene->recording)
        scene_offer(scene, scope);
    const struct hint hints[] = {{ACTION_TRANSPOSE, "transpose"},
                                 {ACTION_NEXT_PART, "next table"},
                                 {ACTION_SORT_NEXT, "sort"},
                                 {scene->recording ? ACTION_OPEN : ACTION_NONE, "open"},
                                 {0}};
    panel_hints(&panel, hints + (part == PART_HOSTS));
}

static void draw(struct scene *scene, struct rect area)
{
    int rows[PARTS];
    if (scene->statistics && scene->spot.part == PART_HOSTS)
        scene->spot.part++;
    share_rows(scene, area.height, rows);
    for (int part = 0; part < PARTS; part++)
        draw_part(scene, rect_top(&area, rows[part]), part);
}

static bool act(struct scene *scene, enum action action, int64_t argument)
{
    (void)argument;
    return scene->spot.part == PART_HOSTS ? action == ACTION_TRANSPOSE
                                          : sheet_act(spot_cursor(&scene->spot), action);
}

const struct screen screen_nodes = {
    "Nodes",
    "CPU USE is the share of a host's cpus that the job keeps busy, and CPU:RANK tells where each "
    "rank's main thread last ran. The tables give time, coloured by size. Where columns are many, "
    "they show as colours alone; m changes that, and the value under the cursor is in the border.",
    PARTS,
    .draw = draw,
    .draw_statistics = draw,
    .act = act,
};
