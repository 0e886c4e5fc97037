#include "diagnose/efficiency.h"

#include "base/array.h"
#include "query/query.h"

#include <math.h>

/* The curve of a larger job is a sketch (query.h), so that it can be drawn at once. */
enum { EXACT_CURVE_RANKS = 32 };

static const struct efficiency unknown = {NAN, NAN, NAN, NAN};

/* The time T of one step. It runs to the end of what was recorded until all have finalized. */
static struct interval step_window(const struct recording *recording,
                                   const struct catalog_step *step)
{
    const struct catalog *catalog = recording_catalog(recording);
    struct interval window = {INT64_MAX, 0};
    for (int32_t rank = 0; rank < step->size; rank++) {
        if (step->processes[rank] < 0)
            continue;
        const struct wire_process *process = &catalog->processes[step->processes[rank]].record;
        if (process->init_return)
            window.from = MIN(window.from, process->init_return);
        int64_t last = process->finalize_entry ? process->finalize_entry : process->end;
        window.to = MAX(window.to, last ? last : INT64_MAX);
    }
    window.to = MIN(window.to, recording_end(recording));
    return window;
}

void efficiency_narrow(const struct recording *recording, int64_t *from, int64_t *to)
{
    const struct catalog *catalog = recording_catalog(recording);
    struct interval all = {INT64_MAX, 0};
    for (ptrdiff_t step = 0; step < arrlen(catalog->steps); step++) {
        struct interval window = step_window(recording, &catalog->steps[step]);
        all = (struct interval){MIN(all.from, window.from), MAX(all.to, window.to)};
    }
    *to = *from || *to ? MIN(*to, all.to) : all.to;
    *from = MIN(MAX(*from, all.from), *to);
}

/* Over the steps of a run, each weighted by its ranks. */
struct terms {
    double useful, longest, available, elapsed;
};

static void add_step(struct terms *terms, const struct catalog_step *step, const double *outside,
                     double elapsed)
{
    double ranks = 0, longest = 0;
    for (int32_t rank = 0; rank < step->size && elapsed > 0; rank++) {
        int32_t id = step->processes[rank];
        if (id < 0 || isnan(outside[id]))
            continue;
        double useful = fmin(outside[id], elapsed);
        terms->useful += useful;
        longest = fmax(longest, useful);
        ranks++;
    }
    terms->longest += ranks * longest;
    terms->available += ranks * elapsed;
    terms->elapsed += ranks ? elapsed : 0;
}

static struct efficiency from_terms(struct terms terms)
{
    if (terms.available <= 0)
        return unknown;
    return (struct efficiency){terms.useful / terms.available,
                               terms.longest > 0 ? terms.useful / terms.longest : 1,
                               terms.longest / terms.available, terms.elapsed};
}

struct efficiency efficiency_of(const struct recording *recording, const double *outside,
                                int64_t from, int64_t to)
{
    const struct catalog *catalog = recording_catalog(recording);
    struct terms terms = {0};
    for (ptrdiff_t step = 0; step < arrlen(catalog->steps); step++) {
        struct interval window = step_window(recording, &catalog->steps[step]);
        add_step(&terms, &catalog->steps[step], outside,
                 (double)MIN(to, window.to) - (double)MAX(from, window.from));
    }
    struct efficiency efficiency = from_terms(terms);
    efficiency.elapsed = terms.available > 0 ? fmin(terms.elapsed, (double)(to - from)) : NAN;
    return efficiency;
}

/* The main threads' time in one bin or region, by process. */
struct load {
    double *outside, *all;
};

/* Adds a column of a table whose columns' last dimension is the kind. */
static void load_add(struct load load, const struct table *table, size_t column)
{
    bool in_mpi = wire_in_mpi((enum wire_kind)table_last_key(&table->columns, column));
    for (size_t row = 0; row < table->rows.count; row++) {
        int64_t id = table_key(&table->rows, row, 0);
        double time = table_value(table, STATISTIC_TIME, row, column);
        load.all[id] += time;
        load.outside[id] += in_mpi ? 0 : time;
    }
}

static struct load load_new(const struct catalog *catalog)
{
    size_t count = arrlenu(catalog->processes) + 1;
    return (struct load){array_zeroed(count, sizeof(double)), array_zeroed(count, sizeof(double))};
}

/* Turns a load into an efficiency, and frees it. */
static struct efficiency load_finish(struct load load, const struct recording *recording,
                                     struct efficiency_scope scope)
{
    const struct catalog *catalog = recording_catalog(recording);
    for (ptrdiff_t id = 0; id < arrlen(catalog->processes); id++) {
        const struct wire_process *process = &catalog->processes[id].record;
        double expected = (double)(scope.to - MAX(scope.from, process->init_entry));
        if (load.all[id] <= 0 && (scope.region || !process->end))
            load.outside[id] = NAN;
        /* The latest samples of a running process may not have arrived yet. */
        else if (!scope.region && !process->end && load.all[id] < expected)
            load.outside[id] *= expected / load.all[id];
    }

    struct terms terms = {0};
    for (ptrdiff_t step = 0; scope.region && step < arrlen(catalog->steps); step++) {
        double longest = 0;
        for (int32_t rank = 0; rank < catalog->steps[step].size; rank++)
            if (catalog->steps[step].processes[rank] >= 0)
                longest = fmax(longest, load.all[catalog->steps[step].processes[rank]]);
        add_step(&terms, &catalog->steps[step], load.outside, longest);
    }
    struct efficiency efficiency =
        scope.region ? from_terms(terms)
                     : efficiency_of(recording, load.outside, scope.from, scope.to);
    free(load.outside);
    free(load.all);
    return efficiency;
}

static bool run_query(struct recording *recording, struct efficiency_scope scope,
                      struct spec_axis columns, int bins, struct table *table, struct error *error)
{
    const struct catalog *catalog = recording_catalog(recording);
    struct filter *filters = NULL;
    arrput(filters, FILTER_IS(DIMENSION_ROLE, WIRE_ROLE_MAIN));
    if (scope.region)
        filter_add(catalog, FILTER_IS(DIMENSION_REGION, scope.region), &filters);

    struct query query = {.spec = {SPEC_AXIS(DIMENSION_PROCESS), columns, STATISTIC_TIME},
                          .filters = filters,
                          .filter_count = arrlenu(filters),
                          .from = scope.from,
                          .to = scope.to,
                          .bins = bins,
                          .sketch = bins > 1 && arrlen(catalog->processes) > EXACT_CURVE_RANKS};
    bool done = query_run(recording, &query, table, error);
    arrfree(filters);
    return done;
}

bool efficiency_measure(struct recording *recording, struct efficiency_scope scope,
                        struct efficiency *efficiency, struct error *error)
{
    *efficiency = unknown;
    efficiency_narrow(recording, &scope.from, &scope.to);
    if (scope.from >= scope.to)
        return true;
    struct table table;
    if (!run_query(recording, scope, (struct spec_axis)SPEC_AXIS(DIMENSION_KIND), 0, &table, error))
        return false;
    struct load load = load_new(table.catalog);
    for (size_t column = 0; column < table.columns.count; column++)
        load_add(load, &table, column);
    *efficiency = load_finish(load, recording, scope);
    table_free(&table);
    return true;
}

bool efficiency_curve(struct recording *recording, struct efficiency_scope scope, int bins,
                      struct efficiency *curve, struct error *error)
{
    for (int bin = 0; bin < bins; bin++)
        curve[bin] = unknown;
    struct table table;
    struct spec_axis columns = SPEC_AXIS(DIMENSION_BIN, DIMENSION_KIND);
    if (!run_query(recording, scope, columns, bins, &table, error))
        return false;
    for (size_t column = 0; column < table.columns.count;) {
        int64_t bin = table_key(&table.columns, column, 0);
        struct load load = load_new(table.catalog);
        while (column < table.columns.count && table_key(&table.columns, column, 0) == bin)
            load_add(load, &table, column++);
        scope.from = table_bin_edge(&table, bin);
        scope.to = MIN(table_bin_edge(&table, bin + 1), recording_end(recording));
        curve[bin] = load_finish(load, recording, scope);
    }
    table_free(&table);
    return true;
}

bool efficiency_by_region(struct recording *recording, int64_t from, int64_t to,
                          struct efficiency **regions, struct error *error)
{
    const struct catalog *catalog = recording_catalog(recording);
    arrclear(*regions);
    for (ptrdiff_t id = 0; id < arrlen(catalog->regions); id++)
        arrput(*regions, unknown);
    efficiency_narrow(recording, &from, &to);
    if (from >= to || arrlen(catalog->regions) <= WIRE_FIRST_ID)
        return true;

    struct table table;
    struct spec_axis columns = SPEC_AXIS(DIMENSION_REGION, DIMENSION_KIND);
    if (!run_query(recording, (struct efficiency_scope){from, to, 0}, columns, 0, &table, error))
        return false;
    for (uint32_t id = WIRE_FIRST_ID; id < arrlenu(*regions); id++) {
        struct load load = load_new(catalog);
        for (size_t column = 0; column < table.columns.count; column++)
            if (catalog_common_region(catalog, (uint32_t)table_key(&table.columns, column, 0),
                                      id) == id)
                load_add(load, &table, column);
        (*regions)[id] = load_finish(load, recording, (struct efficiency_scope){from, to, id});
    }
    table_free(&table);
    return true;
}
