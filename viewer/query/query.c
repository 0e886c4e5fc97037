/* Plans a query: what to read, and from how high in the recording's tree of summaries. */
#include "query/query.h"

#include "base/array.h"
#include "base/human.h"
#include "query/sums.h"

/* What a sketch may read of spans and full cells, so that a screen still answers at once. */
enum { SKETCH_DETAIL_BYTES = 3 << 19 };

struct run {
    const struct query *query;
    unsigned dimensions; /* the set that the table is split or filtered by */
    enum wire_table source;
    struct sums sums;
};

static void add_axis(struct run *run, const struct spec_axis *axis)
{
    for (int i = 0; i < axis->count; i++) {
        run->dimensions |= WIRE_BIT(axis->dimensions[i]);
        if (axis->dimensions[i] != DIMENSION_BIN)
            run->sums.dimensions[run->sums.groups.width++] = axis->dimensions[i];
    }
}

static void add_filters(struct run *run)
{
    for (enum dimension dimension = 0; dimension < DIMENSIONS; dimension++) {
        struct filter **filters =
            dimension_columns(dimension) ? &run->sums.key_filters : &run->sums.process_filters;
        for (size_t i = 0; i < run->query->filter_count; i++) {
            if (run->query->filters[i].dimension == dimension) {
                run->dimensions |= WIRE_BIT(dimension);
                arrput(*filters, run->query->filters[i]);
            }
        }
    }
}

/* Time bins show the activity that Running would drown, and Running has no calls to average. */
static bool leaves_out_running(const struct run *run)
{
    unsigned showing_it = WIRE_BIT(DIMENSION_TYPE) | WIRE_BIT(DIMENSION_KIND) |
                          WIRE_BIT(DIMENSION_AFTER) | WIRE_BIT(DIMENSION_UNTIL);
    enum statistic statistic = run->query->spec.statistic;
    if (run->dimensions & showing_it || statistic == STATISTIC_CAUSED ||
        statistic > STATISTIC_AVERAGE)
        return false;
    return run->dimensions & WIRE_BIT(DIMENSION_BIN) || statistic == STATISTIC_AVERAGE;
}

static unsigned measures_for(const struct run *run, unsigned statistics)
{
    unsigned measures = statistics & WIRE_ALL_MEASURES;
    if (statistics &
        (WIRE_BIT(STATISTIC_SHORTEST) | WIRE_BIT(STATISTIC_LONGEST) | ~WIRE_ALL_MEASURES))
        measures |= WIRE_BIT(WIRE_COUNT) | WIRE_BIT(WIRE_TIME);
    if (measures & WIRE_BIT(WIRE_MESSAGES))
        measures |= WIRE_BIT(WIRE_COUNT);
    if (measures & WIRE_BIT(WIRE_GUESSED))
        measures |= WIRE_BIT(WIRE_WAIT);
    if (run->query->spec.statistic == STATISTIC_WAIT && !run->query->sketch)
        measures |= WIRE_BIT(WIRE_GUESSED);
    return measures;
}

/* Chooses the measures, and the smallest table that has all the columns, which it returns. */
static unsigned plan(struct run *run, unsigned statistics)
{
    struct sums *sums = &run->sums;
    sums->without_running = leaves_out_running(run);
    unsigned columns = measures_for(run, statistics);
    for (enum wire_measure measure = 0; measure < WIRE_MEASURES; measure++)
        if (columns & WIRE_BIT(measure))
            sums->measures[sums->measure_count++] = measure;

    columns |= sums->without_running ? WIRE_BIT(WIRE_KEY_KIND) : 0;
    for (enum dimension dimension = 0; dimension < DIMENSIONS; dimension++)
        columns |= run->dimensions & WIRE_BIT(dimension) ? dimension_columns(dimension) : 0;
    if (columns & WIRE_BIT(WIRE_KEY_LENGTH))
        run->source = WIRE_LENGTHS;
    else
        run->source = columns & ~wire_layouts[WIRE_BRIEFS].kept ? WIRE_CELLS : WIRE_BRIEFS;
    return columns;
}

static bool totals_suffice(void *context, int64_t begin, int64_t end)
{
    const struct run *run = context;
    const struct sums *sums = &run->sums;
    int64_t from = sums->edges[0], to = sums->edges[sums->bins], width = sums->edges[1] - from;
    if (run->query->sketch && begin >= from && end <= to && end - begin <= width + width / 2)
        return true;
    return sums_sole_bin(sums, begin, end) != SUMS_ACROSS;
}

static bool add_batch(void *context, const struct wire_batch *batch)
{
    struct run *run = context;
    struct sums *sums = &run->sums;
    /* Where a frame is cut, the walk gives its cells in place of the briefs. */
    enum wire_table source =
        run->source == WIRE_BRIEFS && !arrlenu(batch->briefs) ? WIRE_CELLS : run->source;
    const struct wire_cell *cells = wire_batch_rows(batch, source).first;

    for (size_t i = 0; i < arrlenu(batch->samples); i++) {
        const struct wire_sample *sample = &batch->samples[i];
        struct wire_range range = *wire_range_of(sample, source);
        /* A sample of no length counts in the instant before it, but never before the run. */
        int bin = sums_sole_bin(sums, sample->begin, MAX(sample->end, sums->catalog->origin + 1));
        if (bin == -1 || bin == sums->bins || !sums_takes_process(sums, sample->process))
            continue;
        if (bin == SUMS_ACROSS) {
            sums_spread(sums, batch, sample, cells, range);
            continue;
        }
        for (uint32_t j = range.first; j < range.first + range.count; j++) {
            ptrdiff_t group = sums_group(sums, sample->process, &cells[j].key);
            if (group != SUMS_LEFT_OUT)
                sums_add(sums, group, bin, cells[j].value);
        }
    }
    return sums_fit(sums);
}

static void walk(struct run *run, struct recording *recording, unsigned columns)
{
    const struct sums *sums = &run->sums;
    struct recording_walk walk = {.from = sums->edges[0],
                                  .to = sums->edges[sums->bins],
                                  .tables = WIRE_BIT(run->source),
                                  .columns = columns,
                                  .totals_suffice = totals_suffice,
                                  .visit = add_batch,
                                  .context = run};
    if (run->source != WIRE_LENGTHS) {
        walk.detail_tables = WIRE_BIT(WIRE_CELLS) | WIRE_BIT(WIRE_SPANS);
        walk.detail_columns = WIRE_BIT(WIRE_KEY_THREAD);
    }
    if (run->query->sketch)
        walk.detail_budget = SKETCH_DETAIL_BYTES / (double)(walk.to - walk.from);
    recording_walk(recording, &walk);
}

/* Blame is shared out from all of the job's waits, so it is an estimate where they are one. */
static bool mark_caused(struct recording *recording, bool sketch, struct table *table,
                        struct error *error)
{
    struct table waits = {0};
    struct query query = {.spec.statistic = STATISTIC_WAIT, .from = table->from, .to = table->to};
    if (!sketch && !query_run(recording, &query, &waits, error))
        return false;
    size_t cells = sketch || waits.estimates ? table->rows.count * table->columns.count : 0;
    for (size_t cell = 0; cell < cells; cell++)
        if (table->values[STATISTIC_CAUSED][cell] > 0)
            table_mark_estimate(table, cell);
    table_free(&waits);
    return true;
}

static void open_bins(struct sums *sums, const struct table *table, bool split)
{
    sums->bins = split ? table->bins : 1;
    sums->bins_a_nanosecond = sums->bins / (double)MAX(table->to - table->from, 1);
    sums->edges = array_zeroed((size_t)sums->bins + 1, sizeof *sums->edges);
    sums->scratch = array_zeroed((size_t)sums->bins + 1, sizeof *sums->scratch);
    sums->of_bin = array_zeroed(2 * (size_t)sums->bins, sizeof *sums->of_bin);
    for (int bin = 0; bin < sums->bins; bin++)
        sums->edges[bin] = table_bin_edge(table, bin);
    sums->edges[sums->bins] = table->to;
}

static void close_sums(struct sums *sums)
{
    for (int bin = 0; bin < 2 * sums->bins; bin++)
        arrfree(sums->of_bin[bin]);
    free(sums->of_bin);
    free(sums->scratch);
    free(sums->edges);
    arrfree(sums->process_filters);
    arrfree(sums->key_filters);
    tuples_free(&sums->groups);
}

static bool check(const struct run *run, const struct table *table, unsigned columns,
                  struct error *error)
{
    if (table->bins < 1 || table->bins > QUERY_MAX_BINS)
        return error_set(error, "a table has from 1 to %s bins",
                         human_integer(QUERY_MAX_BINS).text);
    if (table->to < table->from)
        return error_set(error, "the time range ends before it begins");
    if (table->statistic > STATISTIC_AVERAGE &&
        columns & ~WIRE_ALL_MEASURES & ~wire_layouts[WIRE_READINGS].kept)
        return error_set(error,
                         "table '%s': a gauge belongs to a thread, so it goes only by time, node, "
                         "host, step, rank, process, thread and role",
                         table->title);
    if (run->source == WIRE_LENGTHS && columns & ~wire_layouts[WIRE_LENGTHS].kept)
        return error_set(error,
                         "table '%s': calls by length are only counted, and only by time, rank, "
                         "node, type, kind, site and region",
                         table->title);
    return true;
}

bool query_run(struct recording *recording, const struct query *query, struct table *table,
               struct error *error)
{
    const struct catalog *catalog = recording_catalog(recording);
    bool whole = query->from == 0 && query->to == 0;
    *table = (struct table){
        .statistic = query->spec.statistic,
        .rows.split = query->spec.rows,
        .columns.split = query->spec.columns,
        .catalog = catalog,
        .from = whole ? catalog->origin : MAX(query->from, -WIRE_MAX_VALUE),
        .to = whole ? recording_end(recording) : MIN(query->to, 2 * WIRE_MAX_VALUE),
        .bins = query->bins ? query->bins : QUERY_DEFAULT_BINS,
    };
    spec_title(&query->spec, table->title);

    struct run run = {.query = query, .sums = {.catalog = catalog, .sketch = query->sketch}};
    add_axis(&run, &query->spec.rows);
    add_axis(&run, &query->spec.columns);
    add_filters(&run);
    unsigned statistics = query->also | WIRE_BIT(query->spec.statistic);
    unsigned columns = plan(&run, statistics);

    bool done = check(&run, table, columns, error);
    if (done) {
        open_bins(&run.sums, table, run.dimensions & WIRE_BIT(DIMENSION_BIN));
        if (table->to > table->from && table->statistic > STATISTIC_AVERAGE)
            sums_read_gauge(&run.sums, recording, table->statistic - STATISTIC_FIRST_GAUGE);
        else if (table->to > table->from)
            walk(&run, recording, columns);
        done = sums_lay_out(&run.sums, statistics, table, error) &&
               (table->statistic != STATISTIC_CAUSED ||
                mark_caused(recording, query->sketch, table, error));
    }
    close_sums(&run.sums);
    if (!done)
        table_free(table);
    return done;
}
