#include "profile/ranks.h"

#include "base/array.h"

static int by_order(const void *one, const void *other)
{
    return COMPARE(((const struct rank *)one)->order, ((const struct rank *)other)->order);
}

static int by_value(const void *one, const void *other)
{
    return COMPARE(*(const double *)one, *(const double *)other);
}

void ranks_compare(void *rows, size_t count, size_t row_size)
{
    double *shares = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct rank *rank = (const struct rank *)((char *)rows + i * row_size);
        if (!isnan(rank->mpi))
            arrput(shares, 1 - rank->mpi);
    }
    size_t known = arrlenu(shares);
    double median = 0;
    if (known > 1) {
        qsort(shares, known, sizeof *shares, by_value);
        median = (shares[(known - 1) / 2] + shares[known / 2]) / 2;
    }
    for (size_t i = 0; i < count; i++) {
        struct rank *rank = (struct rank *)((char *)rows + i * row_size);
        rank->excess = median > 0 ? (1 - rank->mpi) / median - 1 : NAN;
    }
    arrfree(shares);
}

static void add_row(struct rank *rank, const struct table *table, size_t row)
{
    double seconds = (double)(table->to - table->from) / SECOND;
    totals_add_row(&rank->totals, table, row);
    rank->mpi = state_mpi_share(rank->totals.times);
    rank->wait = rank->totals.wait;
    rank->caused = rank->totals.caused;
    rank->calls = rank->totals.calls / seconds;
    rank->sent = rank->totals.sent / seconds;
}

static struct ranks *derive(const struct profile *profile, const struct table *table)
{
    const struct catalog *catalog = profile->catalog;
    size_t processes = arrlenu(catalog->processes);
    struct ranks *ranks = array_zeroed(1, sizeof *ranks + processes * sizeof *ranks->rows);
    for (uint32_t id = 0; id < processes; id++) {
        const struct catalog_process *process = &catalog->processes[id];
        double order = (double)process->record.step * CATALOG_MAX_ID + process->record.rank;
        ranks->rows[id] =
            (struct rank){id, process->node, .order = order, NAN, NAN, NAN, NAN, NAN, NAN};
    }
    struct totals all = {0};
    for (size_t row = 0; row < table->rows.count; row++) {
        struct rank *rank = &ranks->rows[table_key(&table->rows, row, 0)];
        add_row(rank, table, row);
        totals_add(&all, &rank->totals);
    }
    ranks->caused_estimated = table_is_estimate(all.wait, all.guessed);
    for (uint32_t id = 0; id < processes; id++)
        if (scope_holds(&profile->scope, catalog, id))
            ranks->rows[ranks->count++] = ranks->rows[id];
    qsort(ranks->rows, ranks->count, sizeof *ranks->rows, by_order);
    ranks_compare(ranks->rows, ranks->count, sizeof *ranks->rows);
    return ranks;
}

const struct ranks *ranks_get(struct profile *profile)
{
    struct cached *result = profile_query(
        profile,
        (struct query){{SPEC_AXIS(DIMENSION_PROCESS), SPEC_AXIS(DIMENSION_KIND), STATISTIC_TIME},
                       (TOTALS_STATISTICS & ~WIRE_BIT(STATISTIC_RECEIVED)) |
                           WIRE_BIT(STATISTIC_CAUSED),
                       &FILTER_MPI_THREADS,
                       .filter_count = 1});
    if (result->derived)
        return result->derived;
    struct ranks *ranks = result->derived = derive(profile, &result->table);
    /* What these ranks caused is the waiting of others too. */
    struct scope scope = profile->scope, subject = profile->subject;
    profile->scope.count = profile->subject.count = 0;
    ranks->caused_estimated = ranks_get(profile)->caused_estimated;
    profile->scope = scope;
    profile->subject = subject;
    return ranks;
}
