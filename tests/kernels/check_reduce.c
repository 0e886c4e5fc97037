/* Checks reductions, norms and the counter on however many ranks it is started with. */
/* links: reduce yield */
#include <math.h>

#include "check.h"
#include "common/range.h"
#include "reduce/counter.h"
#include "reduce/norm.h"
#include "reduce/reduce.h"
#include "reduce/team.h"

#define WORLD MPI_COMM_WORLD

static int rank, ranks;

/* Every rank has the whole column, and passes only its share. */
static struct reduced reduce_to(int root, enum reduce_operation operation, enum reduce_type type,
                                const void *values, size_t count)
{
    struct failure failure;
    struct reduction *reduction =
        reduction_create((struct reduce_plan){operation, type, 1, root, WORLD}, &failure);
    CHECK(reduction, "%s", failure.text);
    /* Backwards, so that the ranks without rows are the first, and low ranks have high rows. */
    struct range share = range_share(count, ranks, ranks - 1 - rank);
    size_t size = type == REDUCE_F64 || type == REDUCE_I64 ? 8 : 4;
    struct reduce_rows rows = {(const char *)values + share.begin * size, range_length(share),
                               share.begin};
    struct reduced result;
    reduction_run(reduction, rows, &result);
    reduction_free(reduction);
    return result;
}

static struct reduced reduce(enum reduce_operation operation, enum reduce_type type,
                             const void *values, size_t count)
{
    return reduce_to(REDUCE_TO_ALL, operation, type, values, count);
}

static void check_nan_on_each_rank(void)
{
    for (int place = 0; place < 7; place++) {
        double values[] = {1, -INFINITY, 3, 4, 1e300, 6, 7};
        float floats[] = {1, 2, INFINITY, 4, 5, 6, 7};
        values[place] = floats[place] = place % 2 ? NAN : -NAN;
        for (int operation = 0; operation < REDUCE_OPERATIONS; operation++) {
            struct reduced results[] = {reduce(operation, REDUCE_F64, values, 7),
                                        reduce(operation, REDUCE_F32, floats, 7)};
            for (int i = 0; i < 2; i++)
                CHECK(results[i].state == REDUCED_VALUE && isnan(results[i].real) &&
                          results[i].row == (operation == REDUCE_ARGMAX ? place : -1),
                      "operation %d, place %d", operation, place);
        }
        struct range share = range_share(7, ranks, rank);
        values[1] = place == 1 ? NAN : 2;
        struct norms norms = norm_of_block(
            &(struct norm_block){values + share.begin, .columns = range_length(share), .rows = 1},
            WORLD);
        CHECK(isnan(norms.l2) && isnan(norms.infinity), "place %d", place);
    }
}

static void check_no_data(void)
{
    double lowest[] = {-INFINITY};
    int64_t least[] = {INT64_MIN}, most[] = {INT64_MAX};
    CHECK(reduce(REDUCE_SUM, REDUCE_F64, lowest, 0).real == 0, "an empty sum");
    CHECK(reduce(REDUCE_SUM, REDUCE_I64, least, 0).integer == 0, "an empty sum");
    for (int operation = REDUCE_MAX; operation < REDUCE_OPERATIONS; operation++) {
        CHECK(reduce(operation, REDUCE_F64, lowest, 0).state == REDUCED_EMPTY, "%d", operation);
        CHECK(reduce(operation, REDUCE_F64, lowest, 1).real == -INFINITY, "%d", operation);
        CHECK(reduce(operation, REDUCE_I64, least, 1).state == REDUCED_VALUE, "%d", operation);
        CHECK(reduce(operation, REDUCE_I64, most, 1).integer == INT64_MAX, "%d", operation);
    }
    CHECK(reduce(REDUCE_ARGMAX, REDUCE_I64, least, 1).row == 0, "the least value is a value");
    struct norms norms = norm_of_block(&(struct norm_block){0}, WORLD);
    CHECK(norms.l2 == 0 && norms.infinity == 0, "%g, %g", norms.l2, norms.infinity);
}

static void check_integer_limits(void)
{
    int64_t values[] = {INT64_MAX, INT64_MAX, INT64_MIN, INT64_MIN, INT64_MIN, 2, -1};
    const int64_t sums[] = {0, INT64_MAX, 0, INT64_MAX - 1, -2, 0, INT64_MIN, 0};
    for (size_t count = 1; count <= LENGTH(values); count++) {
        struct reduced sum = reduce(REDUCE_SUM, REDUCE_I64, values, count);
        CHECK(sums[count] ? sum.state == REDUCED_VALUE && sum.integer == sums[count]
                          : sum.state == REDUCED_OVERFLOW,
              "%zu values", count);
    }
    int32_t small[] = {INT32_MAX, INT32_MAX, INT32_MAX};
    CHECK(reduce(REDUCE_SUM, REDUCE_I32, small, 3).integer == 3 * (int64_t)INT32_MAX, "32 bits");
}

/* Few distinct values, so that the maximum is tied across ranks. */
static void check_against_a_loop(void)
{
    for (size_t count = 1; count < 40; count += 3) {
        double reals[40];
        int32_t integers[40];
        int expected[] = {0, INT32_MIN, INT32_MAX, INT32_MIN}, row = 0, shift = check_random() % 12;
        for (size_t i = 0; i < count; i++) {
            int value = reals[i] = integers[i] = (int)(check_random() % 9) - shift;
            expected[REDUCE_SUM] += value;
            expected[REDUCE_MIN] = fmin(expected[REDUCE_MIN], value);
            if (value > expected[REDUCE_MAX])
                expected[REDUCE_MAX] = expected[REDUCE_ARGMAX] = value, row = i;
        }
        for (int operation = 0; operation < REDUCE_OPERATIONS; operation++) {
            int root = (int)(check_random() % (ranks + 1)) - 1;
            struct reduced real = reduce_to(root, operation, REDUCE_F64, reals, count);
            struct reduced integer = reduce_to(root, operation, REDUCE_I32, integers, count);
            if (root == rank || root == REDUCE_TO_ALL)
                CHECK(real.real == expected[operation] && integer.integer == expected[operation] &&
                          real.row == integer.row &&
                          real.row == (operation == REDUCE_ARGMAX ? row : -1),
                      "operation %d of %zu", operation, count);
            else
                CHECK(real.state == REDUCED_ELSEWHERE && isnan(real.real) &&
                          integer.state == REDUCED_ELSEWHERE && integer.integer == INT64_MIN &&
                          integer.row == -1,
                      "operation %d of %zu", operation, count);
        }
    }
}

/* 3 rows of 37 cells in a halo of NaN. Each counts 3 and -4, times a scale, and masks out NaN. */
static void check_masked_norms(void)
{
    enum { COLUMNS = 37, STRIDE = COLUMNS + 2, CELLS = 5 * STRIDE };
    static const double scales[] = {1, 0x1p1000, 0x1p-1070, 0x1p399, 0x1p-403};
    for (size_t i = 0; i < LENGTH(scales); i++) {
        double values[CELLS], scale = scales[i];
        uint8_t mask[CELLS];
        for (int cell = 0; cell < CELLS; cell++) {
            int x = cell % STRIDE - 1, y = cell / STRIDE - 1;
            bool halo = x < 0 || x == COLUMNS || y < 0 || y == 3;
            values[cell] = halo                   ? NAN
                           : x == y               ? 3 * scale
                           : x == COLUMNS - 1 - y ? -4 * scale
                                                  : NAN;
            mask[cell] = halo || !isnan(values[cell]) ? 1 + cell % 255 : 0;
        }
        /* Rank 0 has a block of its own, and all the others hold copies of a second one. */
        struct norm_block block = {
            values + STRIDE + 1,           mask + STRIDE + 1, COLUMNS, 3, STRIDE,
            .copies = rank ? ranks - 1 : 1};
        struct norms norms = norm_of_block(&block, WORLD);
        double l2 = sqrt(25 * 3 * (ranks > 1 ? 2 : 1)) * scale;
        CHECK(fabs(norms.l2 - l2) <= 1e-15 * l2 && norms.infinity == 4 * scale, "scale %a: %a, %a",
              scale, norms.l2, norms.infinity);
    }
    double value = rank == ranks - 1 ? -INFINITY : 1;
    struct norms norms =
        norm_of_block(&(struct norm_block){&value, .columns = 1, .rows = 1}, WORLD);
    CHECK(norms.l2 == INFINITY && norms.infinity == INFINITY, "%g, %g", norms.l2, norms.infinity);
}

static void check_counter(void)
{
    enum { NUMBERS = 100 };
    struct counter counter = counter_create(WORLD);
    CHECK(!counter.shared == !!getenv("MPIR_CVAR_NOLOCAL"), "the wrong kind of window");
    for (int round = 0; round < 3; round++) {
        int drawn[NUMBERS] = {0};
        for (uint64_t number; (number = counter_draw(&counter)) < NUMBERS;)
            drawn[number]++;
        counter_reset(&counter);
        MPI_Allreduce(MPI_IN_PLACE, drawn, NUMBERS, MPI_INT, MPI_SUM, WORLD);
        for (int number = 0; number < NUMBERS; number++)
            CHECK(drawn[number] == 1, "%d was drawn %d times", number, drawn[number]);
    }
    counter_free(&counter);
}

static void check_failing_together(void)
{
    struct failure failure = {""};
    bool ok = rank < ranks / 2 || failure_set(&failure, "%d", rank);
    CHECK(!team_agree(ok, WORLD, &failure) && strtol(failure.text, NULL, 10) == ranks / 2, "%s",
          failure.text);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    rank = team_rank(WORLD);
    ranks = team_size(WORLD);
    check_nan_on_each_rank();
    check_no_data();
    check_integer_limits();
    check_against_a_loop();
    check_masked_norms();
    check_counter();
    check_failing_together();
    MPI_Finalize();
    return 0;
}
