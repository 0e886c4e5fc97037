#include "ui/ranks.h"

#include <math.h>
#include <stdio.h>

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
    rank->wait = rank->caused = rank->calls = rank->sent = 0;
    for (size_t column = 0; column < table->columns.count; column++) {
        enum wire_kind kind = table_key(&table->columns, column, 0);
        double wait = table_value(table, STATISTIC_WAIT, row, column);
        state_add(rank->times, kind, table_value(table, STATISTIC_TIME, row, column), wait);
        rank->wait += wait;
        rank->caused += table_value(table, STATISTIC_CAUSED, row, column);
        rank->sent += table_value(table, STATISTIC_SENT, row, column) / seconds;
        if (wire_in_mpi(kind))
            rank->calls += table_value(table, STATISTIC_COUNT, row, column) / seconds;
    }
    rank->mpi = state_mpi_share(rank->times);
}

static struct ranks *derive(const struct view *view, const struct table *table)
{
    const struct catalog *catalog = view->catalog;
    size_t processes = arrlenu(catalog->processes);
    struct ranks *ranks = array_zeroed(1, sizeof *ranks + processes * sizeof *ranks->rows);
    ranks->estimated = table->estimates;
    for (uint32_t id = 0; id < processes; id++)
        ranks->rows[id] = (struct rank){id,
                                        catalog->processes[id].node,
                                        .order = (double)scope_order(catalog, id),
                                        .mpi = NAN,
                                        .wait = NAN,
                                        .caused = NAN,
                                        .calls = NAN,
                                        .sent = NAN};
    for (size_t row = 0; row < table->rows.count; row++)
        if ((size_t)table_key(&table->rows, row, 0) < processes)
            add_row(&ranks->rows[table_key(&table->rows, row, 0)], table, row);
    for (uint32_t id = 0; id < processes; id++)
        if (scope_holds(&view->spot.scope, catalog, id))
            ranks->rows[ranks->count++] = ranks->rows[id];
    qsort(ranks->rows, ranks->count, sizeof *ranks->rows, by_order);
    ranks_compare(ranks->rows, ranks->count, sizeof *ranks->rows);
    return ranks;
}

const struct ranks *ranks_get(struct view *view)
{
    struct cached *result = view_query(
        view, (struct query){
                  .spec = {SPEC_AXIS(DIMENSION_PROCESS), SPEC_AXIS(DIMENSION_KIND), STATISTIC_TIME},
                  .also = WIRE_BIT(STATISTIC_COUNT) | WIRE_BIT(STATISTIC_SENT) |
                          WIRE_BIT(STATISTIC_WAIT) | WIRE_BIT(STATISTIC_CAUSED),
                  .filters = &FILTER_MPI_THREADS,
                  .filter_count = 1,
              });
    if (!result->derived)
        result->derived = derive(view, &result->table);
    return result->derived;
}

void ranks_draw_mpi(struct view *view, struct pen pen, const void *row)
{
    (void)view;
    const struct rank *rank = row;
    struct pen number = pen_take_end(&pen, 5);
    pen_right(&number, ROLE_TEXT, human_percent(rank->mpi).text);
    state_meter(pen, rank->times);
}

struct short_text ranks_excess(double fraction)
{
    struct short_text words = {"-"};
    if (fraction >= 9.995)
        snprintf(words.text, sizeof words.text, "%.0fx", fraction + 1);
    else if (!isnan(fraction))
        snprintf(words.text, sizeof words.text, fabs(fraction) < 0.005 ? "0%%" : "%+.0f%%",
                 100 * fraction);
    return words;
}
