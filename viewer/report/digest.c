#include "report/digest.h"

#include "base/array.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum {
    WAITS = WIRE_BIT(STATISTIC_WAIT) | WIRE_BIT(STATISTIC_GUESSED),
    TRAFFIC = WIRE_BIT(STATISTIC_COUNT) | WIRE_BIT(STATISTIC_SENT) | WIRE_BIT(STATISTIC_RECEIVED),
};

bool digest_query(const struct report *report, struct spec spec, unsigned also, bool sketch,
                  struct table *table, struct error *error)
{
    struct query query = report->scope;
    struct filter *filters = NULL;
    bool roles_chosen = false;
    for (size_t i = 0; i < query.filter_count; i++) {
        arrput(filters, query.filters[i]);
        roles_chosen |= query.filters[i].dimension == DIMENSION_ROLE;
    }
    if (!roles_chosen)
        arrput(filters, ((struct filter){DIMENSION_ROLE, WIRE_ROLE_MPI, WIRE_ROLE_MAIN}));
    query.spec = spec;
    query.also = also;
    query.sketch = sketch;
    query.filters = filters;
    query.filter_count = arrlenu(filters);
    bool done = query_run(report->recording, &query, table, error);
    arrfree(filters);
    return done;
}

static double value_or_zero(const struct table *table, enum statistic statistic, size_t row,
                            size_t column)
{
    return table->values[statistic] ? table_value(table, statistic, row, column) : 0;
}

static void add_row(struct digest_entry *entry, const struct table *table, size_t row)
{
    for (size_t column = 0; column < table->columns.count; column++) {
        double time = table_value(table, STATISTIC_TIME, row, column);
        entry->total += time;
        if (!wire_in_mpi((enum wire_kind)table_key(&table->columns, column, 0)))
            continue;
        entry->time += time;
        entry->count += value_or_zero(table, STATISTIC_COUNT, row, column);
        entry->wait += value_or_zero(table, STATISTIC_WAIT, row, column);
        entry->guessed += value_or_zero(table, STATISTIC_GUESSED, row, column);
        entry->sent += value_or_zero(table, STATISTIC_SENT, row, column);
        entry->received += value_or_zero(table, STATISTIC_RECEIVED, row, column);
    }
}

struct digest_entry digest_row(const struct table *table, size_t row)
{
    struct digest_entry entry = {.key = table_key(&table->rows, row, 0)};
    add_row(&entry, table, row);
    return entry;
}

/* The entries of a part while they are added up. */
struct tally {
    int64_t key;
    struct digest_entry value;
};

static void tally_row(struct tally **tally, int64_t key, int64_t call, const struct table *table,
                      size_t row)
{
    int64_t both = key << 16 | call;
    if (hmgeti(*tally, both) < 0)
        hmput(*tally, both, ((struct digest_entry){.key = key, .call = call}));
    add_row(&hmget(*tally, both), table, row);
}

/* The rows are type:site:region. A region includes those inside it. */
static void tally_code(struct digest *digest, struct tally **tallies, const struct table *table)
{
    for (size_t row = 0; row < table->rows.count; row++) {
        int64_t type = table_key(&table->rows, row, 0);
        add_row(&digest->all, table, row);
        if (type >= WIRE_FIRST_ID) {
            tally_row(&tallies[DIGEST_CALLS], type, type, table, row);
            tally_row(&tallies[DIGEST_SITES], table_key(&table->rows, row, 1), type, table, row);
        }
        for (uint32_t region = (uint32_t)table_key(&table->rows, row, 2); region != WIRE_NONE;
             region = catalog_region(digest->catalog, region)->parent)
            tally_row(&tallies[DIGEST_REGIONS], region, 0, table, row);
    }
}

static int by_order(const void *left, const void *right)
{
    const struct digest_entry *a = left, *b = right;
    if (a->order != b->order)
        return a->order < b->order ? 1 : -1;
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->call, b->call);
}

static struct digest_entry *rank_entries(struct tally *tally, enum digest_part part)
{
    struct digest_entry *entries = NULL;
    for (ptrdiff_t i = 0; i < hmlen(tally); i++) {
        struct digest_entry entry = tally[i].value;
        entry.order = part == DIGEST_NODES ? -entry.time / fmax(entry.total, 1) : entry.total;
        arrput(entries, entry);
    }
    hmfree(tally);
    if (entries)
        qsort(entries, arrlenu(entries), sizeof *entries, by_order);
    return entries;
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
    bool done = digest_query(report, by_code, WAITS | TRAFFIC, false, &code, error) &&
                digest_query(report, by_node, WAITS | TRAFFIC, false, &nodes, error) &&
                digest_query(report, by_bin, WIRE_BIT(STATISTIC_WAIT), true, &digest->bins, error);
    if (done) {
        struct tally *tallies[DIGEST_PARTS] = {0};
        tally_code(digest, tallies, &code);
        for (size_t row = 0; row < nodes.rows.count; row++)
            tally_row(&tallies[DIGEST_NODES], table_key(&nodes.rows, row, 0), 0, &nodes, row);
        for (enum digest_part part = 0; part < DIGEST_PARTS; part++)
            digest->entries[part] = rank_entries(tallies[part], part);
    }
    table_free(&code);
    table_free(&nodes);
    return done;
}

void digest_free(struct digest *digest)
{
    for (enum digest_part part = 0; part < DIGEST_PARTS; part++)
        arrfree(digest->entries[part]);
    table_free(&digest->bins);
}

static void add_label(struct grid *grid, const struct digest *digest, enum dimension dimension,
                      int64_t value)
{
    char label[DIMENSION_LABEL_SIZE];
    grid_add(grid, dimension_label(digest->catalog, dimension, value, label));
}

/* A wait is marked once estimates could change its leading digits. */
static void add_wait(struct grid *grid, const struct digest_entry *entry)
{
    grid_add(
        grid,
        grid_value(entry->wait, UNIT_TIME, table_is_estimate(entry->wait, entry->guessed)).text);
}

static void add_traffic(struct grid *grid, const struct digest_entry *entry)
{
    grid_add(grid, human_bytes(entry->sent).text);
    grid_add(grid, human_bytes(entry->received).text);
}

static void add_cost(struct grid *grid, const struct digest *digest,
                     const struct digest_entry *entry)
{
    grid_add(grid, human_time(entry->time).text);
    grid_add_share(grid, entry->time / digest->all.total);
    add_wait(grid, entry);
    grid_add(grid, human_count(entry->count).text);
}

static void add_call(struct grid *grid, const struct digest *digest,
                     const struct digest_entry *entry)
{
    add_label(grid, digest, DIMENSION_TYPE, entry->key);
    add_cost(grid, digest, entry);
    grid_add(grid, human_time(entry->count ? entry->time / entry->count : NAN).text);
    add_traffic(grid, entry);
}

static void add_site(struct grid *grid, const struct digest *digest,
                     const struct digest_entry *entry)
{
    add_label(grid, digest, DIMENSION_SITE, entry->key);
    add_label(grid, digest, DIMENSION_TYPE, entry->call);
    add_cost(grid, digest, entry);
}

static void add_region(struct grid *grid, const struct digest *digest,
                       const struct digest_entry *entry)
{
    add_label(grid, digest, DIMENSION_REGION, entry->key);
    grid_add(grid, human_time(entry->total).text);
    grid_add_share(grid, entry->total / digest->all.total);
    grid_add(grid, human_time(entry->time).text);
    add_wait(grid, entry);
    add_traffic(grid, entry);
}

static void add_node(struct grid *grid, const struct digest *digest,
                     const struct digest_entry *entry)
{
    const struct catalog *catalog = digest->catalog;
    bool known = (size_t)entry->key < arrlenu(catalog->nodes);
    add_label(grid, digest, DIMENSION_NODE, entry->key);
    add_label(grid, digest, DIMENSION_HOST, entry->key);
    grid_add(grid, human_integer(known ? arrlen(catalog->nodes[entry->key].processes) : 0).text);
    grid_add(grid, human_time(entry->total - entry->time).text);
    grid_add(grid, human_time(entry->time).text);
    grid_add_share(grid, entry->time / entry->total);
    add_wait(grid, entry);
    add_traffic(grid, entry);
}

/* clang-format off */
#define NUMBER(heading) {heading, GRID_NUMBER}
#define COST            NUMBER("Time"), {"Share", GRID_SHARE}, NUMBER("Waiting"), NUMBER("Calls")
#define BYTES           NUMBER("Sent"), NUMBER("Received")

static const struct part {
    struct grid_column columns[10];
    void (*add)(struct grid *grid, const struct digest *digest, const struct digest_entry *entry);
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
    size_t count = arrlenu(digest->entries[part]);
    if (!count)
        return grid;
    struct digest_entry *entries = array_zeroed(count, sizeof *entries);
    memcpy(entries, digest->entries[part], count * sizeof *entries);
    grid.left_out = count > rows ? count - rows : 0;
    if (part == DIGEST_NODES && !grid.left_out) {
        for (size_t i = 0; i < count; i++)
            entries[i].order = 0;
        qsort(entries, count, sizeof *entries, by_order);
    }
    size_t gap = part == DIGEST_NODES ? (rows + 1) / 2 : rows;
    for (size_t i = 0; i < count - grid.left_out; i++)
        parts[part].add(&grid, digest, &entries[i < gap ? i : i + grid.left_out]);
    free(entries);
    return grid;
}

char *digest_rest(enum digest_part part, const struct grid *grid)
{
    if (!grid->left_out)
        return NULL;
    return text_format("and %s %s: --table '%s'", human_integer((int64_t)grid->left_out).text,
                       parts[part].rest, parts[part].spec);
}
