#include "profile/state.h"

#include "base/array.h"

enum state state_of(enum wire_kind kind)
{
    static const enum state states[WIRE_KINDS] = {
        [WIRE_KIND_RUNNING] = STATE_COMPUTE,    [WIRE_KIND_MARKED] = STATE_COMPUTE,
        [WIRE_KIND_POINT_TO_POINT] = STATE_P2P, [WIRE_KIND_COLLECTIVE] = STATE_COLLECTIVE,
        [WIRE_KIND_ONE_SIDED] = STATE_P2P,      [WIRE_KIND_IO] = STATE_IO,
        [WIRE_KIND_MANAGEMENT] = STATE_OTHER,   [WIRE_KIND_LIFECYCLE] = STATE_OTHER,
    };
    return kind < WIRE_KINDS ? states[kind] : STATE_OTHER;
}

void state_add(double times[STATES], enum wire_kind kind, double time, double wait)
{
    if (!(time > 0))
        return;
    wait = wait > 0 ? MIN(wait, time) : 0;
    times[STATE_WAIT] += wait;
    times[state_of(kind)] += time - wait;
}

double state_total(const double times[STATES])
{
    double total = 0;
    for (int state = 0; state < STATES; state++)
        total += times[state];
    return total;
}

double state_mpi_share(const double times[STATES])
{
    double total = state_total(times);
    return total > 0 ? (total - times[STATE_COMPUTE] - times[STATE_IDLE]) / total : NAN;
}

/* Adds the columns from `first` up to `end`, which are of one kind. */
static void add_columns(struct totals *totals, const struct table *table, size_t row, size_t first,
                        size_t end, enum wire_kind kind)
{
    double sums[WIRE_MEASURES] = {0};
    for (int measure = 0; measure < WIRE_MEASURES; measure++)
        for (size_t column = first; table->values[measure] && column < end; column++)
            sums[measure] += table_value(table, measure, row, column);
    bool inside = wire_in_mpi(kind);
    state_add(totals->times, kind, sums[WIRE_TIME], sums[WIRE_WAIT]);
    totals->time += sums[WIRE_TIME];
    totals->in_mpi += inside ? sums[WIRE_TIME] : 0;
    *(inside ? &totals->calls : &totals->entries) += kind ? sums[WIRE_COUNT] : 0;
    totals->wait += sums[WIRE_WAIT];
    totals->guessed += sums[WIRE_GUESSED];
    totals->caused += sums[WIRE_CAUSED];
    totals->spun += inside ? 0 : sums[WIRE_WAIT];
    totals->sent += sums[WIRE_SENT];
    totals->received += sums[WIRE_RECEIVED];
}

void totals_add_row(struct totals *totals, const struct table *table, size_t row)
{
    bool by_row = table->rows.split.dimensions[table->rows.split.count - 1] == DIMENSION_KIND;
    if (by_row)
        add_columns(totals, table, row, 0, table->columns.count, table_last_key(&table->rows, row));
    for (size_t column = 0; !by_row && column < table->columns.count; column++)
        add_columns(totals, table, row, column, column + 1,
                    table_last_key(&table->columns, column));
}

void totals_add(struct totals *sum, const struct totals *more)
{
    for (size_t i = 0; i < sizeof *sum / sizeof(double); i++)
        ((double *)sum)[i] += ((const double *)more)[i];
}
