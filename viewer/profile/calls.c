#include "profile/calls.h"

#include "base/array.h"

struct spec_axis calls_axis(enum calls_by by)
{
    return by == CALLS_REGIONS
               ? (struct spec_axis)SPEC_AXIS(DIMENSION_REGION, DIMENSION_KIND)
               : (struct spec_axis)SPEC_AXIS(DIMENSION_TYPE, DIMENSION_SITE, DIMENSION_KIND);
}

static uint32_t key(const struct table *table, size_t row, enum dimension dimension)
{
    int part = 0;
    while (table->rows.split.dimensions[part] != dimension)
        part++;
    return (uint32_t)table_key(&table->rows, row, part);
}

bool calls_holds(const struct call *call, const struct table *table, size_t row)
{
    if (call->by == CALLS_REGIONS)
        return catalog_common_region(table->catalog, key(table, row, DIMENSION_REGION), call->id) ==
               call->id;
    return key(table, row, DIMENSION_TYPE) == call->id &&
           (call->by == CALLS_FUNCTIONS || key(table, row, DIMENSION_SITE) == call->site);
}

static void add_row(const struct calls *calls, struct call *call, const struct table *table,
                    size_t row, const struct totals *totals)
{
    totals_add(&call->totals, totals);
    for (size_t rank = 0; rank < calls->ranks; rank++)
        call->times[rank] += table_value(table, STATISTIC_TIME, row, rank);
}

/* Rows come sorted, so those of a function or a site follow each other. */
static void add_call(struct calls *calls, const struct table *table, size_t row,
                     const struct totals *totals)
{
    if (!calls->count || !calls_holds(&calls->rows[calls->count - 1], table, row))
        calls->rows[calls->count++].id = key(table, row, DIMENSION_TYPE);
    struct call *call = &calls->rows[calls->count - 1];
    add_row(calls, call, table, row, totals);
    call->count += totals->calls;
    if (totals->time >= call->site_time) {
        call->site_time = totals->time;
        call->site = key(table, row, DIMENSION_SITE);
        call->kind = calls->ranks ? key(table, row, DIMENSION_KIND) : 0;
    }
}

static void add_regions(struct calls *calls, const struct table *table, size_t row,
                        const struct totals *totals, size_t room)
{
    uint32_t innermost = key(table, row, DIMENSION_REGION);
    for (uint32_t id = innermost; id && id < room;
         id = catalog_region(table->catalog, id)->parent) {
        calls->rows[id].id = id;
        calls->rows[id].count += id == innermost ? totals->entries : 0;
        add_row(calls, &calls->rows[id], table, row, totals);
    }
}

static void finish(struct call *call, const struct table *table, size_t ranks, double all)
{
    call->share = all > 0 ? call->totals.time / all : NAN;
    call->each = call->count > 0 ? call->totals.time / call->count : NAN;
    call->bytes = call->totals.sent + call->totals.received;
    call->mean = call->totals.time / (double)ranks;
    call->least = INFINITY;
    for (size_t rank = 0; rank < ranks; rank++) {
        call->least = MIN(call->least, call->times[rank]);
        if (call->times[rank] > call->most || rank == 0) {
            call->most = call->times[rank];
            call->slowest = (uint32_t)table_key(&table->columns, rank, 0);
        }
    }
}

struct calls *calls_of_table(const struct table *table, enum calls_by by)
{
    size_t room = table->rows.count;
    size_t ranks =
        table->columns.split.dimensions[0] == DIMENSION_PROCESS ? table->columns.count : 0;
    if (by == CALLS_REGIONS && room > 0)
        room = MAX(arrlenu(table->catalog->regions), WIRE_FIRST_ID);
    struct calls *calls =
        array_zeroed(1, sizeof *calls + room * (sizeof *calls->rows + ranks * sizeof(double)));
    *calls = (struct calls){.by = by, .ranks = ranks};
    for (size_t i = 0; i < room; i++)
        calls->rows[i] = (struct call){by, .times = (double *)(calls->rows + room) + i * ranks};

    double all = 0;
    for (size_t row = 0; row < table->rows.count; row++) {
        struct totals totals = {0};
        totals_add_row(&totals, table, row);
        all += totals.time;
        if (by == CALLS_REGIONS)
            add_regions(calls, table, row, &totals, room);
        else if (key(table, row, DIMENSION_TYPE) >= WIRE_FIRST_ID)
            add_call(calls, table, row, &totals);
    }
    for (size_t id = 0; by == CALLS_REGIONS && id < room; id++)
        if (calls->rows[id].id)
            calls->rows[calls->count++] = calls->rows[id];
    for (size_t i = 0; i < calls->count; i++)
        finish(&calls->rows[i], table, ranks, all);
    return calls;
}

const struct calls *calls_get(struct profile *profile, enum calls_by by)
{
    struct cached *result = profile_query(
        profile, (struct query){{calls_axis(by), SPEC_AXIS(DIMENSION_PROCESS), STATISTIC_TIME},
                                TOTALS_STATISTICS,
                                by == CALLS_REGIONS ? &FILTER_MPI_THREADS : &FILTER_MPI,
                                .filter_count = 1});
    /* Functions and sites come from one table, which keeps the list that was last asked for. */
    const struct calls *calls = result->derived;
    if (!calls || calls->by != by) {
        free(result->derived);
        result->derived = calls_of_table(&result->table, by);
    }
    return result->derived;
}
