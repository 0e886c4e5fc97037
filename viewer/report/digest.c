#include "report/digest.h"

#include "base/array.h"
#include "base/text.h"

static int by_id(const void *left, const void *right)
{
    const struct call *a = left, *b = right;
    return a->by == CALLS_SITES && a->site != b->site ? COMPARE(a->site, b->site)
                                                      : COMPARE(a->id, b->id);
}

/* The largest share comes first. */
static int by_share(const void *left, const void *right)
{
    const struct call *a = left, *b = right;
    return a->share != b->share ? COMPARE(b->share, a->share) : by_id(a, b);
}

static struct calls *nodes_of(const struct table *table)
{
    struct calls *nodes = array_zeroed(1, sizeof *nodes + table->rows.count * sizeof *nodes->rows);
    for (; nodes->count < table->rows.count; nodes->count++) {
        struct call *node = &nodes->rows[nodes->count];
        node->id = (uint32_t)table_key(&table->rows, nodes->count, 0);
        totals_add_row(&node->totals, table, nodes->count);
        node->share = -node->totals.in_mpi / fmax(node->totals.time, 1);
    }
    return nodes;
}

bool digest_gather(struct digest *digest, const struct report *report, struct error *error)
{
    static const struct spec by_code = {SPEC_AXIS(DIMENSION_TYPE, DIMENSION_SITE, DIMENSION_REGION),
                                        SPEC_AXIS(DIMENSION_KIND), STATISTIC_TIME},
                             by_node = {SPEC_AXIS(DIMENSION_NODE), SPEC_AXIS(DIMENSION_KIND),
                                        STATISTIC_TIME},
                             by_bin = {SPEC_AXIS(DIMENSION_BIN), SPEC_AXIS(DIMENSION_KIND),
                                       STATISTIC_TIME};
    *digest = (struct digest){.catalog = recording_catalog(report->recording)};
    struct table code = {0}, nodes = {0};
    bool done = report_query(report, by_code, TOTALS_STATISTICS, false, &code, error) &&
                report_query(report, by_node, TOTALS_STATISTICS, false, &nodes, error) &&
                report_query(report, by_bin, WIRE_BIT(STATISTIC_WAIT), true, &digest->bins, error);
    for (size_t row = 0; row < code.rows.count; row++)
        totals_add_row(&digest->all, &code, row);
    for (enum digest_part part = 0; part < DIGEST_PARTS; part++) {
        struct calls *list =
            part == DIGEST_NODES ? nodes_of(&nodes) : calls_of_table(&code, (enum calls_by)part);
        qsort(list->rows, list->count, sizeof *list->rows, by_share);
        digest->parts[part] = list;
    }
    table_free(&code);
    table_free(&nodes);
    return done;
}

void digest_free(struct digest *digest)
{
    for (enum digest_part part = 0; part < DIGEST_PARTS; part++)
        free(digest->parts[part]);
    table_free(&digest->bins);
}

static void add_label(struct grid *grid, const struct digest *digest, enum dimension dimension,
                      int64_t value)
{
    char label[DIMENSION_LABEL_SIZE];
    grid_add(grid, dimension_label(digest->catalog, dimension, value, label));
}

/* That within MPI, so that it is a part of the time beside it. */
static void add_wait(struct grid *grid, const struct call *entry)
{
    double wait = entry->totals.wait - entry->totals.spun;
    bool estimated = table_is_estimate(wait, entry->totals.guessed - entry->totals.spun);
    grid_add(grid, grid_value(wait, UNIT_TIME, estimated).text);
}

static void add_traffic(struct grid *grid, const struct call *entry)
{
    grid_add(grid, human_bytes(entry->totals.sent).text);
    grid_add(grid, human_bytes(entry->totals.received).text);
}

static void add_cost(struct grid *grid, const struct digest *digest, const struct call *entry)
{
    grid_add(grid, human_time(entry->totals.in_mpi).text);
    grid_add_share(grid, entry->totals.in_mpi / digest->all.time);
    add_wait(grid, entry);
    grid_add(grid, human_count(entry->totals.calls).text);
}

static void add_call(struct grid *grid, const struct digest *digest, const struct call *entry)
{
    add_label(grid, digest, DIMENSION_TYPE, entry->id);
    add_cost(grid, digest, entry);
    grid_add(grid, human_time(entry->each).text);
    add_traffic(grid, entry);
}

static void add_site(struct grid *grid, const struct digest *digest, const struct call *entry)
{
    add_label(grid, digest, DIMENSION_SITE, entry->site);
    add_label(grid, digest, DIMENSION_TYPE, entry->id);
    add_cost(grid, digest, entry);
}

static void add_region(struct grid *grid, const struct digest *digest, const struct call *entry)
{
    add_label(grid, digest, DIMENSION_REGION, entry->id);
    grid_add(grid, human_time(entry->totals.time).text);
    grid_add_share(grid, entry->totals.time / digest->all.time);
    grid_add(grid, human_time(entry->totals.in_mpi).text);
    add_wait(grid, entry);
    add_traffic(grid, entry);
}

static void add_node(struct grid *grid, const struct digest *digest, const struct call *entry)
{
    const struct catalog *catalog = digest->catalog;
    bool known = entry->id < arrlenu(catalog->nodes);
    add_label(grid, digest, DIMENSION_NODE, entry->id);
    add_label(grid, digest, DIMENSION_HOST, entry->id);
    grid_add(grid, human_integer(known ? arrlen(catalog->nodes[entry->id].processes) : 0).text);
    grid_add(grid, human_time(entry->totals.time - entry->totals.in_mpi).text);
    grid_add(grid, human_time(entry->totals.in_mpi).text);
    grid_add_share(grid, entry->totals.in_mpi / entry->totals.time);
    add_wait(grid, entry);
    add_traffic(grid, entry);
}

/* clang-format off */
#define NUMBER(heading) {heading, GRID_NUMBER}
#define COST            NUMBER("Time"), {"Share", GRID_SHARE}, NUMBER("Waiting"), NUMBER("Calls")
#define BYTES           NUMBER("Sent"), NUMBER("Received")

static const struct part {
    struct grid_column columns[10];
    void (*add)(struct grid *grid, const struct digest *digest, const struct call *entry);
    const char *rest, *spec;
} parts[DIGEST_PARTS] = {
    [DIGEST_CALLS] = {{{"Function", GRID_NAME}, COST, NUMBER("Mean"), BYTES},
                      add_call, "more", "type/all/sum(duration)"},
    [DIGEST_SITES] = {{{"Call site", GRID_NAME}, {"Function", GRID_NAME}, COST},
                      add_site, "more", "site:type/all/sum(duration)"},
    [DIGEST_REGIONS] = {{{"Region", GRID_NAME}, NUMBER("Time"), {"Share", GRID_SHARE},
                         NUMBER("In MPI"), NUMBER("Waiting"), BYTES},
                        add_region, "more", "region/kind/sum(duration)"},
    [DIGEST_NODES] = {{{"Node", GRID_NAME}, {"Host", GRID_NAME}, NUMBER("Ranks"), NUMBER("Compute"),
                       NUMBER("In MPI"), {"Share", GRID_SHARE}, NUMBER("Waiting"), BYTES},
                      add_node, "more between those least and most in MPI",
                      "host/kind/sum(duration)"},
};
/* clang-format on */

struct grid digest_grid(const struct digest *digest, enum digest_part part, size_t rows)
{
    struct grid grid = {.columns = parts[part].columns};
    size_t count = digest->parts[part]->count;
    size_t left_out = count > rows ? count - rows : 0;
    size_t gap = part == DIGEST_NODES ? (rows + 1) / 2 : rows;
    struct call *entries = array_zeroed(count, sizeof *entries);
    memcpy(entries, digest->parts[part]->rows, count * sizeof *entries);
    if (part == DIGEST_NODES && !left_out)
        qsort(entries, count, sizeof *entries, by_id);
    for (size_t i = 0; i < count - left_out; i++)
        parts[part].add(&grid, digest, &entries[i < gap ? i : i + left_out]);
    free(entries);
    if (left_out)
        grid.footnote =
            text_format("and %s %s: --table '%s'", human_integer((int64_t)left_out).text,
                        parts[part].rest, parts[part].spec);
    return grid;
}
