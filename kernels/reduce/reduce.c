/*
 * MPI's own operations do the combining, since libraries and networks are tuned for them. They
 * promise nothing about NaN or overflow, so values travel in forms for which that does not matter:
 * as integer keys for a maximum or minimum, and in two halves for an integer sum.
 */
#include "reduce/reduce.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "mpitop.h"
#include "reduce/team.h"

union word {
    double real;
    int64_t integer;
};

struct reduction {
    struct reduce_plan plan;
    bool is_root;
    /* Each has two words for a column, and one more. */
    union word *mine, *all;
};

static const int64_t low_half = 0xffffffff;

static double real_at(enum reduce_type type, const void *values, size_t index)
{
    return type == REDUCE_F64 ? ((const double *)values)[index] : ((const float *)values)[index];
}

static int64_t integer_at(enum reduce_type type, const void *values, size_t index)
{
    return type == REDUCE_I64 ? ((const int64_t *)values)[index] : ((const int32_t *)values)[index];
}

/* Makes the bits of doubles order like their values, by mirroring the negative ones; and back. */
static int64_t mirror_negative(int64_t bits)
{
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

/* The value that should win has the greatest key, and a NaN beats all. */
static int64_t key_at(const struct reduce_plan *plan, const void *values, size_t index)
{
    int64_t key;
    if (reduce_is_real(plan->type)) {
        union word value = {real_at(plan->type, values, index)};
        if (isnan(value.real))
            return INT64_MAX;
        key = mirror_negative(value.integer);
    } else {
        key = integer_at(plan->type, values, index);
    }
    return plan->operation == REDUCE_MIN ? ~key : key;
}

static void decode_key(const struct reduce_plan *plan, int64_t key, struct reduced *result)
{
    if (plan->operation == REDUCE_MIN)
        key = ~key;
    if (reduce_is_real(plan->type))
        result->real = (union word){.integer = mirror_negative(key)}.real;
    else
        result->integer = key;
    result->state = REDUCED_VALUE;
}

/* Combines `count` words of `mine` into `all`, from the word `start` on. */
static void combine(struct reduction *reduction, size_t start, size_t count, MPI_Datatype type,
                    MPI_Op operation, int root)
{
    union word *mine = reduction->mine + start, *all = reduction->all + start;
    mpitop_begin("reduce");
    if (root == REDUCE_TO_ALL)
        MPI_Allreduce(mine, all, (int)count, type, operation, reduction->plan.comm);
    else
        MPI_Reduce(mine, all, (int)count, type, operation, root, reduction->plan.comm);
    mpitop_end("reduce");
}

static void sum_reals(struct reduction *reduction, struct reduce_rows rows, struct reduced *results)
{
    const struct reduce_plan plan = reduction->plan;
    union word *sums = reduction->mine;
    mpitop_begin("fold");
    for (size_t column = 0; column < plan.columns; column++)
        sums[column].real = 0;
    for (size_t row = 0; row < rows.count; row++)
        for (size_t column = 0; column < plan.columns; column++)
            sums[column].real += real_at(plan.type, rows.values, row * plan.columns + column);
    mpitop_end("fold");

    combine(reduction, 0, plan.columns, MPI_DOUBLE, MPI_SUM, plan.root);
    for (size_t column = 0; column < plan.columns && reduction->is_root; column++) {
        results[column].real = reduction->all[column].real;
        results[column].state = REDUCED_VALUE;
    }
}

/* A sum is high * 2^32 + low. The spare bits of each half take the carries of 2^31 ranks. */
static void sum_integers(struct reduction *reduction, struct reduce_rows rows,
                         struct reduced *results)
{
    const struct reduce_plan plan = reduction->plan;
    union word *lows = reduction->mine, *highs = lows + plan.columns;
    mpitop_begin("fold");
    for (size_t column = 0; column < plan.columns; column++)
        lows[column].integer = highs[column].integer = 0;
    for (size_t row = 0; row < rows.count; row++) {
        for (size_t column = 0; column < plan.columns; column++) {
            int64_t value = integer_at(plan.type, rows.values, row * plan.columns + column);
            int64_t low = lows[column].integer + (value & low_half);
            highs[column].integer += (value >> 32) + (low >> 32);
            lows[column].integer = low & low_half;
        }
    }
    mpitop_end("fold");

    combine(reduction, 0, 2 * plan.columns, MPI_INT64_T, MPI_SUM, plan.root);
    for (size_t column = 0; column < plan.columns && reduction->is_root; column++) {
        int64_t low = reduction->all[column].integer;
        int64_t high = reduction->all[plan.columns + column].integer + (low >> 32);
        bool fits = high >= INT32_MIN && high <= INT32_MAX;
        if (fits)
            results[column].integer = high * (low_half + 1) + (low & low_half);
        results[column].state = fits ? REDUCED_VALUE : REDUCED_OVERFLOW;
    }
}

/* Leaves the greatest key of each column in `keys`, and the first row that has it in `places`. */
static void fold_keys(const struct reduce_plan plan, struct reduce_rows rows, union word *keys,
                      union word *places)
{
    mpitop_begin("fold");
    for (size_t column = 0; column < plan.columns; column++) {
        keys[column].integer = INT64_MIN;
        places[column].integer = rows.count ? rows.first : INT64_MAX;
    }
    for (size_t row = 0; row < rows.count; row++) {
        for (size_t column = 0; column < plan.columns; column++) {
            int64_t key = key_at(&plan, rows.values, row * plan.columns + column);
            if (key > keys[column].integer) {
                keys[column].integer = key;
                places[column].integer = rows.first + (int64_t)row;
            }
        }
    }
    mpitop_end("fold");
}

static void find_extremes(struct reduction *reduction, struct reduce_rows rows,
                          struct reduced *results)
{
    const struct reduce_plan plan = reduction->plan;
    union word *mine = reduction->mine, *all = reduction->all;
    /* The keys, then a word that says whether there are rows at all, then the places. */
    size_t any_rows = plan.columns, places = plan.columns + 1;
    bool with_places = plan.operation == REDUCE_ARGMAX;
    fold_keys(plan, rows, mine, mine + places);
    mine[any_rows].integer = rows.count > 0;
    combine(reduction, 0, places, MPI_INT64_T, MPI_MAX, with_places ? REDUCE_TO_ALL : plan.root);

    /* MPI_MAXLOC would take one step, but its index is only an int. */
    if (with_places) {
        for (size_t column = 0; column < plan.columns; column++)
            if (mine[column].integer != all[column].integer)
                mine[places + column].integer = INT64_MAX;
        combine(reduction, places, plan.columns, MPI_INT64_T, MPI_MIN, plan.root);
    }

    for (size_t column = 0; column < plan.columns && reduction->is_root; column++) {
        if (!all[any_rows].integer) {
            results[column].state = REDUCED_EMPTY;
            continue;
        }
        decode_key(&plan, all[column].integer, &results[column]);
        if (with_places)
            results[column].row = all[places + column].integer;
    }
}

void reduction_run(struct reduction *reduction, struct reduce_rows rows, struct reduced *results)
{
    for (size_t column = 0; column < reduction->plan.columns; column++)
        results[column] = (struct reduced){REDUCED_ELSEWHERE, NAN, INT64_MIN, -1};
    if (reduction->plan.operation != REDUCE_SUM)
        find_extremes(reduction, rows, results);
    else if (reduce_is_real(reduction->plan.type))
        sum_reals(reduction, rows, results);
    else
        sum_integers(reduction, rows, results);
}

static bool check_plan(struct reduce_plan plan, struct failure *failure)
{
    int ranks = team_size(plan.comm);
    if (plan.root < REDUCE_TO_ALL || plan.root >= ranks)
        return failure_set(failure, "the root is %d, but the ranks are 0 to %d", plan.root,
                           ranks - 1);
    return plan.columns <= REDUCE_MOST_COLUMNS ||
           failure_set(failure, "%zu columns are more than %d", plan.columns, REDUCE_MOST_COLUMNS);
}

struct reduction *reduction_create(struct reduce_plan plan, struct failure *failure)
{
    if (!check_plan(plan, failure))
        return NULL;
    size_t words = 2 * plan.columns + 1;
    struct reduction *reduction = malloc(sizeof *reduction);
    union word *buffers = memory_allocate(2 * words, sizeof *buffers);
    bool ok = (reduction && buffers) ||
              failure_set(failure, "there is no memory for %zu columns", plan.columns);
    if (!team_agree(ok, plan.comm, failure)) {
        free(reduction);
        free(buffers);
        return NULL;
    }
    bool is_root = plan.root == REDUCE_TO_ALL || plan.root == team_rank(plan.comm);
    *reduction = (struct reduction){plan, is_root, buffers, buffers + words};
    return reduction;
}

void reduction_free(struct reduction *reduction)
{
    if (reduction)
        free(reduction->mine);
    free(reduction);
}
