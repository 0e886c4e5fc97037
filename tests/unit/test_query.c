/*
 * Properties of tables, for random recordings and SPECs.
 *
 * links: query simulate
 */
#include "unit.h"

#include "base/array.h"
#include "query/query.h"
#include "simulate/random_job.h"
#include "store/recording.h"

#include <math.h>

enum { JOBS = 12, QUERIES = 12 };

static const enum dimension splits[] = {
    DIMENSION_NODE, DIMENSION_RANK,   DIMENSION_THREAD, DIMENSION_CPU,  DIMENSION_TYPE,
    DIMENSION_KIND, DIMENSION_REGION, DIMENSION_SITE,   DIMENSION_PEER, DIMENSION_SIZE};
static const enum statistic sums[] = {STATISTIC_COUNT, STATISTIC_TIME, STATISTIC_SENT,
                                      STATISTIC_WAIT};

struct trial {
    struct random_job job;
    struct recording *recording;
    uint64_t random;
    int64_t origin, end;
};

static void for_random_jobs(void (*check)(struct trial *))
{
    for (uint64_t seed = 0; seed < JOBS; seed++) {
        struct trial trial = {.random = seed};
        struct error error;
        random_job_make(&trial.job, seed, 1 + 4 * (int)seed);
        trial.recording = recording_open(trial.job.path, &error);
        require(trial.recording, "%s", error.text);
        trial.origin = recording_catalog(trial.recording)->origin;
        trial.end = recording_end(trial.recording);
        for (int i = 0; i < QUERIES; i++)
            check(&trial);
        recording_close(trial.recording);
        random_job_remove(&trial.job);
    }
}

/* One to three distinct dimensions, shared between the axes, and a statistic that adds up. */
static struct query random_query(struct trial *trial)
{
    struct query query = {.spec.statistic = sums[random_below(&trial->random, COUNT_OF(sums))]};
    int64_t next = random_below(&trial->random, COUNT_OF(splits));
    for (int64_t left = 1 + random_below(&trial->random, 3); left > 0; left--) {
        struct spec_axis *axis =
            random_below(&trial->random, 2) ? &query.spec.rows : &query.spec.columns;
        axis->dimensions[axis->count++] = splits[next % (int64_t)COUNT_OF(splits)];
        next += 1 + random_below(&trial->random, 3);
    }
    return query;
}

static void random_range(struct trial *trial, struct query *query)
{
    query->from = trial->origin + random_below(&trial->random, trial->end - trial->origin);
    query->to = query->from + 1 + random_below(&trial->random, trial->end - query->from);
}

static struct table run(const struct trial *trial, const struct query *query)
{
    struct table table;
    struct error error;
    require(query_run(trial->recording, query, &table, &error), "%s", error.text);
    return table;
}

/* The reference: each cell of each sample, one by one. */

static int64_t naive_value(const struct catalog *catalog, enum dimension dimension,
                           uint32_t process, const struct wire_key *key)
{
    const struct catalog_process *owner = &catalog->processes[process];
    const int64_t values[DIMENSIONS] = {[DIMENSION_NODE] = owner->node,
                                        [DIMENSION_RANK] = owner->record.rank,
                                        [DIMENSION_THREAD] = owner->threads[key->thread].number,
                                        [DIMENSION_CPU] = key->cpu,
                                        [DIMENSION_TYPE] = key->type,
                                        [DIMENSION_KIND] = key->kind,
                                        [DIMENSION_REGION] = key->region,
                                        [DIMENSION_SITE] =
                                            key->type >= WIRE_FIRST_ID ? key->site : 0,
                                        [DIMENSION_PEER] = key->peer,
                                        [DIMENSION_SIZE] = key->size};
    return values[dimension];
}

static ptrdiff_t naive_position(const struct catalog *catalog, const struct table_axis *axis,
                                uint32_t process, const struct wire_key *key)
{
    for (size_t position = 0; position < axis->count; position++) {
        bool same = true;
        for (int i = 0; i < axis->split.count && same; i++)
            same = table_key(axis, position, i) ==
                   naive_value(catalog, axis->split.dimensions[i], process, key);
        if (same)
            return (ptrdiff_t)position;
    }
    return -1;
}

static bool splits_by(const struct spec *spec, enum dimension dimension)
{
    for (int i = 0; i < SPEC_MAX_JOINED; i++)
        if ((i < spec->rows.count && spec->rows.dimensions[i] == dimension) ||
            (i < spec->columns.count && spec->columns.dimensions[i] == dimension))
            return true;
    return false;
}

static void check_against_reference(struct trial *trial)
{
    const struct wire_batch *all = &trial->job.all;
    const struct catalog *catalog = &trial->job.catalog;
    struct query query = random_query(trial);
    struct filter filter = {splits[random_below(&trial->random, COUNT_OF(splits))], 1, 3};
    query.filters = &filter;
    query.filter_count = (size_t)random_below(&trial->random, 2);
    query.also = random_below(&trial->random, 2)
                     ? WIRE_BIT(STATISTIC_SHORTEST) | WIRE_BIT(STATISTIC_LONGEST)
                     : 0;
    struct table table = run(trial, &query);

    size_t size = table.rows.count * table.columns.count;
    struct wire_cell *expected = array_zeroed(size, sizeof *expected);
    for (size_t i = 0; i < arrlenu(all->samples); i++) {
        const struct wire_sample *sample = &all->samples[i];
        for (uint32_t j = 0; j < sample->cells.count; j++) {
            const struct wire_cell *cell = &all->cells[sample->cells.first + j];
            int64_t filtered = naive_value(catalog, filter.dimension, sample->process, &cell->key);
            if ((query.filter_count && (filtered < filter.low || filtered > filter.high)) ||
                (splits_by(&query.spec, DIMENSION_PEER) && cell->key.peer < 0))
                continue;
            ptrdiff_t row = naive_position(catalog, &table.rows, sample->process, &cell->key);
            ptrdiff_t column = naive_position(catalog, &table.columns, sample->process, &cell->key);
            require(row >= 0 && column >= 0, "%s lacks a row or column", table.title);
            wire_cell_add(&expected[row * (ptrdiff_t)table.columns.count + column], cell);
        }
    }
    for (size_t i = 0; i < size; i++) {
        for (int statistic = 0; statistic < WIRE_MEASURES; statistic++) {
            double value = table.values[statistic] ? table.values[statistic][i] : -1;
            double want = (double)expected[i].value[statistic];
            bool unknown =
                want == 0 && (statistic == STATISTIC_SHORTEST || statistic == STATISTIC_LONGEST);
            require(value == -1 || (unknown ? isnan(value) : value == want),
                    "%s: %s is %.0f, not %.0f", table.title, statistic_name(statistic), value,
                    want);
        }
    }
    free(expected);
    table_free(&table);
}

TEST(totals_agree_with_a_naive_reference)
{
    for_random_jobs(check_against_reference);
}

static double naive_overlap(int64_t begin, int64_t end, int64_t from, int64_t to)
{
    return (double)MAX(MIN(end, to) - MAX(begin, from), 0);
}

/* A cell is a span at its true time, or has its share of the time that the spans leave. */
static double naive_time(const struct wire_batch *all, const struct wire_sample *sample,
                         uint32_t cell, int64_t from, int64_t to)
{
    double free_time = (double)(sample->end - sample->begin);
    double free_within = naive_overlap(sample->begin, sample->end, from, to);
    for (uint32_t i = 0; i < sample->spans.count; i++) {
        const struct wire_span *span = &all->spans[sample->spans.first + i];
        double within = naive_overlap(span->begin, span->begin + span->duration, from, to);
        if (span->cell == cell)
            return within;
        if (all->cells[span->cell].key.thread == all->cells[cell].key.thread) {
            free_time -= (double)span->duration;
            free_within -= within;
        }
    }
    return (double)all->cells[cell].value[WIRE_TIME] * free_within / free_time;
}

static void check_bins_against_reference(struct trial *trial)
{
    const struct wire_batch *all = &trial->job.all;
    struct query query = {
        .spec = {SPEC_AXIS(DIMENSION_BIN), SPEC_AXIS(DIMENSION_TYPE), STATISTIC_TIME},
        .bins = 1 + (int)random_below(&trial->random, 9)};
    random_range(trial, &query);
    struct table table = run(trial, &query);
    assert_int_equal(table.rows.count, query.bins);
    for (int bin = 0; bin < query.bins; bin++) {
        double expected[8] = {0}, roundings = 0.01;
        int64_t from = table_bin_edge(&table, bin), to = table_bin_edge(&table, bin + 1);
        for (size_t i = 0; i < arrlenu(all->samples); i++) {
            const struct wire_sample *sample = &all->samples[i];
            if (naive_overlap(sample->begin, sample->end, from, to) == 0)
                continue;
            for (uint32_t j = sample->cells.first; j < sample->cells.first + sample->cells.count;
                 j++)
                expected[all->cells[j].key.type] += naive_time(all, sample, j, from, to);
            roundings += sample->begin < from || sample->end > to ? sample->cells.count : 0;
        }
        for (size_t column = 0; column < table.columns.count; column++)
            expected[table_key(&table.columns, column, 0)] -=
                table_value(&table, STATISTIC_TIME, (size_t)bin, column);
        for (size_t type = 0; type < COUNT_OF(expected); type++)
            require(fabs(expected[type]) <= roundings, "bin %d is off by %.1f ns", bin,
                    expected[type]);
    }
    table_free(&table);
}

TEST(bins_agree_with_a_naive_reference)
{
    for_random_jobs(check_bins_against_reference);
}

static void check_transpose(struct trial *trial)
{
    struct query query = random_query(trial);
    query.spec.statistic = (enum statistic)random_below(&trial->random, STATISTIC_FIRST_GAUGE);
    random_range(trial, &query);
    struct table table = run(trial, &query);
    query.spec = (struct spec){query.spec.columns, query.spec.rows, query.spec.statistic};
    struct table turned = run(trial, &query);
    assert_int_equal(table.rows.count, turned.columns.count);
    assert_int_equal(table.columns.count, turned.rows.count);
    for (size_t row = 0; row < table.rows.count; row++) {
        for (size_t column = 0; column < table.columns.count; column++) {
            double a = table_value(&table, table.statistic, row, column);
            double b = table_value(&turned, table.statistic, column, row);
            assert_true(a == b || (isnan(a) && isnan(b)));
        }
    }
    table_free(&table);
    table_free(&turned);
}

TEST(tables_agree_with_their_transposes)
{
    for_random_jobs(check_transpose);
}

static double total(const struct trial *trial, const struct query *query)
{
    struct table table = run(trial, query);
    double sum = 0;
    for (size_t i = 0; i < table.rows.count * table.columns.count; i++)
        sum += table.values[table.statistic][i];
    table_free(&table);
    return sum;
}

static void check_adjacent_ranges(struct trial *trial)
{
    struct query whole = random_query(trial);
    random_range(trial, &whole);
    struct query early = whole, late = whole;
    early.to = late.from = whole.from + random_below(&trial->random, whole.to - whole.from);
    assert_true(total(trial, &early) + total(trial, &late) == total(trial, &whole));
}

TEST(adjacent_ranges_add_up)
{
    for_random_jobs(check_adjacent_ranges);
}

static void check_coarser_totals(struct trial *trial)
{
    /* Any filter on the kind keeps Running in the bins. */
    struct filter filters[] = {{DIMENSION_KIND, 0, WIRE_KINDS}, {DIMENSION_PEER, 0, INT32_MAX}};
    struct query fine = random_query(trial);
    fine.filters = filters;
    fine.filter_count = splits_by(&fine.spec, DIMENSION_PEER) ? 2 : 1;
    if (random_below(&trial->random, 3))
        random_range(trial, &fine);
    struct query coarse = fine, binned = fine;
    coarse.spec.rows.count = coarse.spec.columns.count = 0;
    binned.spec.rows.dimensions[binned.spec.rows.count++] = DIMENSION_BIN;
    binned.bins = 1 + (int)random_below(&trial->random, 40);
    binned.sketch = random_below(&trial->random, 2);
    double expected = total(trial, &coarse);
    assert_true(total(trial, &fine) == expected);
    assert_true(total(trial, &binned) == expected);
}

TEST(tables_and_bins_add_up_to_their_totals)
{
    for_random_jobs(check_coarser_totals);
}

static void check_running(struct trial *trial)
{
    struct filter busy = {DIMENSION_KIND, WIRE_KIND_MARKED, WIRE_KINDS};
    struct query bins = {
        .spec = {SPEC_AXIS(DIMENSION_BIN), SPEC_AXIS(DIMENSION_NODE), STATISTIC_TIME}};
    struct query all = {.spec.statistic = STATISTIC_TIME, .filters = &busy, .filter_count = 1};
    assert_true(total(trial, &bins) == total(trial, &all));
}

TEST(bins_leave_out_running)
{
    for_random_jobs(check_running);
}

/* The last reading of a thread in the samples that overlap a bin, from the job's own samples. */
static double naive_gauge(const struct wire_batch *all, uint32_t process, uint16_t thread,
                          enum wire_gauge gauge, int64_t from, int64_t to)
{
    double last = NAN;
    for (const struct wire_sample *sample = all->samples;
         sample < all->samples + arrlen(all->samples); sample++) {
        double value = wire_batch_gauge(all, sample, thread, gauge);
        if (sample->process == process && sample->begin < to && sample->end > from && !isnan(value))
            last = value;
    }
    return last;
}

static void check_gauges(struct trial *trial)
{
    enum wire_gauge gauge = random_below(&trial->random, 2) ? WIRE_RESIDENT : WIRE_CPU_TIME;
    struct query query = {.spec = {SPEC_AXIS(DIMENSION_BIN), SPEC_AXIS(DIMENSION_PROCESS),
                                   STATISTIC_FIRST_GAUGE + gauge},
                          .bins = 1 + (int)random_below(&trial->random, 9)};
    random_range(trial, &query);
    struct table table = run(trial, &query);
    for (size_t bin = 0; bin < table.rows.count; bin++)
        for (uint32_t process = 0; process < arrlenu(trial->job.catalog.processes); process++) {
            double expected = NAN, found = NAN;
            for (size_t id = 0; id < arrlenu(trial->job.catalog.processes[process].threads); id++) {
                double value = naive_gauge(&trial->job.all, process, (uint16_t)id, gauge,
                                           table_bin_edge(&table, (int64_t)bin),
                                           table_bin_edge(&table, (int64_t)bin + 1));
                expected = isnan(value) ? expected : fmax(expected, 0) + value;
            }
            for (size_t column = 0; column < table.columns.count; column++)
                if (table_key(&table.columns, column, 0) == process)
                    found = table_value(&table, table.statistic, bin, column);
            require(found == expected || (isnan(found) && isnan(expected)), "%g is not %g", found,
                    expected);
        }
    table_free(&table);

    struct error error;
    query.spec.columns = (struct spec_axis)SPEC_AXIS(DIMENSION_TYPE);
    assert_false(query_run(trial->recording, &query, &table, &error));
    assert_contains(error.text, "a gauge belongs to a thread");
}

TEST(gauges_agree_with_a_naive_reference)
{
    for_random_jobs(check_gauges);
}

static size_t exact_cells, estimated_cells;

static void check_estimates(struct trial *trial)
{
    struct query query = random_query(trial);
    query.spec.statistic = STATISTIC_WAIT;
    query.also = WIRE_BIT(STATISTIC_GUESSED);
    random_range(trial, &query);
    struct table table = run(trial, &query);
    for (size_t row = 0; row < table.rows.count; row++)
        for (size_t column = 0; column < table.columns.count; column++) {
            double wait = table_value(&table, STATISTIC_WAIT, row, column);
            bool estimated = 1000 * table_value(&table, STATISTIC_GUESSED, row, column) > wait;
            assert_int_equal(table_estimated(&table, row, column), estimated);
            estimated_cells += estimated;
            exact_cells += table.estimates && wait > 0 && !estimated;
        }
    table_free(&table);

    /* No sample is cut, so no extreme is a bound. */
    table = run(trial,
                &(struct query){.spec = {query.spec.rows, query.spec.columns, STATISTIC_LONGEST}});
    assert_null(table.estimates);
    table_free(&table);
}

TEST(each_cell_is_an_estimate_or_not_by_its_own_waits)
{
    for_random_jobs(check_estimates);
    assert_true(estimated_cells > 100 && exact_cells > 100);
}

TEST(every_rule_merges_and_passes_over_what_is_unknown)
{
    static const int64_t merged[] = {
        [WIRE_SUM] = 12, [WIRE_MIN] = 5, [WIRE_MAX] = 7, [WIRE_LAST] = 5};
    for (enum wire_rule rule = WIRE_SUM; rule <= WIRE_LAST; rule++)
        for (int64_t none = WIRE_UNKNOWN; none <= 0; none++) {
            assert_int_equal(wire_merge(rule, 7, 5, none), merged[rule]);
            assert_int_equal(wire_merge(rule, 7, none, none), 7);
            assert_int_equal(wire_merge(rule, none, 5, none), 5);
            assert_int_equal(wire_merge(rule, none, none, none), none);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_agree_with_a_naive_reference),
        cmocka_unit_test(bins_agree_with_a_naive_reference),
        cmocka_unit_test(tables_agree_with_their_transposes),
        cmocka_unit_test(adjacent_ranges_add_up),
        cmocka_unit_test(tables_and_bins_add_up_to_their_totals),
        cmocka_unit_test(bins_leave_out_running),
        cmocka_unit_test(gauges_agree_with_a_naive_reference),
        cmocka_unit_test(each_cell_is_an_estimate_or_not_by_its_own_waits),
        cmocka_unit_test(every_rule_merges_and_passes_over_what_is_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
