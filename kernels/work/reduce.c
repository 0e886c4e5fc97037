/* mpitop-work reduce: times each reduction over a sweep of sizes, and checks each result. */
#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/range.h"
#include "reduce/norm.h"
#include "reduce/reduce.h"
#include "reduce/team.h"
#include "work/command.h"

/* The operations of reduce.h, then the norms, then all of these. */
enum { NORMS = REDUCE_OPERATIONS, EVERY_OPERATION };

/* The table repeats with this period in both directions, so its results are cheap to predict. */
enum { PERIOD = 101 };

static const char *const operation_names[] = {"sum", "max", "min", "argmax", "norm", "all", NULL};
static const char *const type_names[] = {"f64", "f32", "i64", "i32", NULL};

static struct {
    int operation, type;
    size_t rows, columns, iterations, root;
} settings = {EVERY_OPERATION,  REDUCE_F64,       .rows = 16,
              .columns = 65536, .iterations = 20, .root = COMMAND_UNSET};

static const struct command_option options[] = {
    {"op", NULL, "what to time (default all)", .choice = &settings.operation,
     .choices = operation_names},
    {"type", NULL, "the type of the values (default f64; norms are of f64)",
     .choice = &settings.type, .choices = type_names},
    {"rows", "N", "rows of the table, on all ranks together (default 16)", .count = &settings.rows,
     .least = 1, .most = 1e12},
    {"columns", "N", "sweep up to this many columns (default 65536)", .count = &settings.columns,
     .least = 1, .most = REDUCE_MOST_COLUMNS},
    {"root", "RANK", "deliver to this rank only (norms go to all)", .count = &settings.root,
     .most = INT32_MAX},
    {"iterations", "N", "calls to time at each size (default 20)", .count = &settings.iterations,
     .least = 1, .most = 1e12},
    {0},
};

/* This rank's part of the table, at one size of the sweep. */
struct table {
    struct range rows;
    size_t columns;
    void *values;
    uint8_t *mask;
    struct reduced *results;
};

static int value_at(size_t row, size_t column)
{
    return (int)((7 * row + 13 * column) % PERIOD) - PERIOD / 2;
}

static void fill(const struct table *table, enum reduce_type type)
{
    size_t at = 0;
    for (size_t row = table->rows.begin; row < table->rows.end; row++) {
        for (size_t column = 0; column < table->columns; column++, at++) {
            int value = value_at(row, column);
            table->mask[at] = value < 0;
            if (type == REDUCE_F64)
                ((double *)table->values)[at] = value;
            else if (type == REDUCE_F32)
                ((float *)table->values)[at] = (float)value;
            else if (type == REDUCE_I64)
                ((int64_t *)table->values)[at] = value;
            else
                ((int32_t *)table->values)[at] = value;
        }
    }
}

/* What a column should give, worked out by each rank alone. The mask keeps the negative values. */
struct prediction {
    int64_t sum, max, min, row_of_max;
    double masked_squares;
};

static struct prediction predict(size_t column)
{
    struct prediction prediction = {.max = INT64_MIN, .min = INT64_MAX};
    for (size_t row = 0; row < size_min(settings.rows, PERIOD); row++) {
        int64_t value = value_at(row, column),
                times = range_tile_count(settings.rows - row, PERIOD);
        prediction.sum += times * value;
        prediction.masked_squares += value < 0 ? (double)(times * value * value) : 0;
        prediction.min = value < prediction.min ? value : prediction.min;
        if (value > prediction.max) {
            prediction.max = value;
            prediction.row_of_max = (int64_t)row;
        }
    }
    return prediction;
}

static bool is_as_predicted(struct reduced result, struct prediction prediction,
                            struct reduce_plan plan)
{
    if (plan.root != REDUCE_TO_ALL && plan.root != team_rank(plan.comm))
        return result.state == REDUCED_ELSEWHERE;
    int64_t expected[] = {prediction.sum, prediction.max, prediction.min, prediction.max};
    double value = reduce_is_real(plan.type) ? result.real : (double)result.integer;
    return result.state == REDUCED_VALUE && value == (double)expected[plan.operation] &&
           (plan.operation != REDUCE_ARGMAX || result.row == prediction.row_of_max);
}

/* The time that this rank has spent in calls, and how many of their results were wrong. */
struct timing {
    double seconds;
    size_t wrong;
};

/* Without the barrier, a call's time would include the wait for others that are still checking. */
static double start_together(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

static bool time_reduction(const struct table *table, int operation,
                           const struct prediction *predictions, struct timing *timing,
                           struct failure *failure)
{
    int root = settings.root == COMMAND_UNSET ? REDUCE_TO_ALL : (int)settings.root;
    struct reduce_plan plan = {operation, settings.type, table->columns, root, MPI_COMM_WORLD};
    struct reduction *reduction = reduction_create(plan, failure);
    if (!reduction)
        return false;
    fill(table, plan.type);
    struct reduce_rows rows = {table->values, range_length(table->rows),
                               (int64_t)table->rows.begin};
    /* The first call pays for page faults and connections, and is not timed. */
    reduction_run(reduction, rows, table->results);
    for (size_t i = 0; i < settings.iterations; i++) {
        double start = start_together();
        reduction_run(reduction, rows, table->results);
        timing->seconds += MPI_Wtime() - start;
        for (size_t column = 0; column < table->columns; column++)
            timing->wrong +=
                !is_as_predicted(table->results[column], predictions[column % PERIOD], plan);
    }
    reduction_free(reduction);
    return true;
}

static void time_norms(const struct table *table, const struct prediction *predictions,
                       struct timing *timing)
{
    double squares = 0, largest = 0;
    for (size_t column = 0; column < table->columns; column++) {
        squares += predictions[column % PERIOD].masked_squares;
        largest = fmax(largest, (double)-predictions[column % PERIOD].min);
    }
    fill(table, REDUCE_F64);
    struct norm_block block = {table->values, table->mask, table->columns,
                               range_length(table->rows), .stride = table->columns};
    norm_of_block(&block, MPI_COMM_WORLD);
    for (size_t i = 0; i < settings.iterations; i++) {
        double start = start_together();
        struct norms norms = norm_of_block(&block, MPI_COMM_WORLD);
        timing->seconds += MPI_Wtime() - start;
        /* Sums of small integers are exact in any order. */
        timing->wrong += norms.l2 != sqrt(squares) || norms.infinity != largest;
    }
}

static bool is_chosen(int operation)
{
    return settings.operation == operation || settings.operation == EVERY_OPERATION;
}

/* Finds the slowest rank's time for one call. */
static bool measure(const struct table *table, int operation, double *seconds,
                    struct failure *failure)
{
    struct prediction predictions[PERIOD];
    for (size_t column = 0; column < PERIOD; column++)
        predictions[column] = predict(column);
    struct timing timing = {0};
    if (operation == NORMS)
        time_norms(table, predictions, &timing);
    else if (!time_reduction(table, operation, predictions, &timing, failure))
        return false;

    *seconds = timing.seconds / (double)settings.iterations;
    MPI_Allreduce(MPI_IN_PLACE, seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    bool ok = !timing.wrong ||
              failure_set(failure, "%s over %zu columns gave %zu wrong results on rank %d",
                          operation_names[operation], table->columns, timing.wrong,
                          team_rank(MPI_COMM_WORLD));
    return team_agree(ok, MPI_COMM_WORLD, failure);
}

static void print_heading(void)
{
    command_say("%zu rows of %s: ranks %d, microseconds a call on the slowest\n%9s %10s",
                settings.rows, type_names[settings.type], team_size(MPI_COMM_WORLD), "columns",
                "bytes");
    for (int operation = 0; operation < EVERY_OPERATION; operation++)
        if (is_chosen(operation))
            command_say(" %10s", operation_names[operation]);
    command_say("\n");
}

static bool sweep(struct table *table, struct failure *failure)
{
    for (table->columns = 1;; table->columns = size_min(4 * table->columns, settings.columns)) {
        double seconds[EVERY_OPERATION] = {0};
        for (int operation = 0; operation < EVERY_OPERATION; operation++)
            if (is_chosen(operation) && !measure(table, operation, &seconds[operation], failure))
                return false;

        if (table->columns == 1)
            print_heading();
        command_say("%9zu %10zu", table->columns, table->columns * sizeof(double));
        for (int operation = 0; operation < EVERY_OPERATION; operation++)
            if (is_chosen(operation))
                command_say(" %10.2f", seconds[operation] * 1e6);
        command_say("\n");
        if (table->columns == settings.columns) {
            command_say("all results were right\n");
            return true;
        }
    }
}

static bool run(struct failure *failure)
{
    struct table table = {
        .rows = range_share(settings.rows, team_size(MPI_COMM_WORLD), team_rank(MPI_COMM_WORLD))};
    size_t rows = range_length(table.rows), columns = settings.columns;
    /* A column has its values and their mask, its result, and as much again in message buffers. */
    double column_bytes = (double)rows * (sizeof(double) + 1) + 2 * sizeof(struct reduced);
    if (!team_has_memory((double)columns * column_bytes, MPI_COMM_WORLD, failure))
        return false;
    table.values = memory_allocate(rows * columns, sizeof(double));
    table.mask = memory_allocate(rows * columns, 1);
    table.results = memory_allocate(columns, sizeof *table.results);
    bool ok = (table.values && table.mask && table.results) ||
              failure_set(failure, "there is no memory for %zu rows of %zu columns", rows, columns);
    ok = team_agree(ok, MPI_COMM_WORLD, failure) && sweep(&table, failure);
    free(table.values);
    free(table.mask);
    free(table.results);
    return ok;
}

const struct command command_reduce = {
    .name = "reduce",
    .summary = "global sums, extremes and norms over a sweep of message sizes",
    .description =
        "Spreads the rows of a table over the ranks and reduces each column, for 1, 4, 16\n"
        "and more columns. Every timed result is compared with one worked out serially.\n",
    .examples = "  mpiexec -n 4 mpitop-work reduce\n"
                "  mpiexec -n 4 mpitop-work reduce --op argmax --type i32 --root 0\n"
                "  mpitop mpiexec -n 4 mpitop-work reduce --op norm --iterations 20000\n",
    .options = options,
    .run = run,
};
