/*
 * Wait states and blame, against a model job whose true waits are known.
 *
 * links: waits simulate
 */
#include "base/array.h"
#include "simulate/model.h"
#include "simulate/random_job.h"
#include "unit.h"
#include "waits/waits.h"

#include <math.h>

#define US INT64_C(1000)
#define MS MILLISECOND

enum { RANKS = 6 };

struct totals {
    double wait[RANKS], truth[RANKS], caused[RANKS];
    double by_sort[WIRE_AWAITS_COUNT], by_region[MODEL_EXTRA + 1];
    double all_wait, all_guessed, all_caused;
};

static void add_record(void *catalog, const struct wire_record *record)
{
    assert_true(catalog_add(catalog, record));
}

static void add_sample(struct totals *totals, const struct wire_batch *frame,
                       const struct wire_sample *sample)
{
    for (uint32_t i = 0; i < sample->cells.count; i++) {
        const struct wire_cell *cell = &frame->cells[sample->cells.first + i];
        const int64_t *value = cell->value;
        assert_in_range(value[WIRE_WAIT], 0, value[WIRE_TIME]);
        assert_in_range(value[WIRE_GUESSED], 0, value[WIRE_WAIT]);
        assert_false(value[WIRE_CAUSED] && wire_in_mpi(cell->key.kind));
        totals->wait[sample->process] += (double)value[WIRE_WAIT];
        totals->caused[sample->process] += (double)value[WIRE_CAUSED];
        totals->by_sort[cell->key.awaits] += (double)value[WIRE_CAUSED];
        totals->by_region[cell->key.region] += (double)value[WIRE_CAUSED];
        totals->all_wait += (double)value[WIRE_WAIT];
        totals->all_guessed += (double)value[WIRE_GUESSED];
        totals->all_caused += (double)value[WIRE_CAUSED];
    }
    for (uint32_t i = 0; i < sample->spans.count; i++) {
        const struct wire_span *span = &frame->spans[sample->spans.first + i];
        assert_in_range(span->cell - sample->cells.first, 0, sample->cells.count - 1);
        assert_in_range(span->wait, 0,
                        MIN(span->duration, frame->cells[span->cell].value[WIRE_WAIT]));
    }
}

/* Loses some samples of a frame, and makes nonsense of some legs and keys. */
static void garble(struct wire_batch *frame, uint64_t *random)
{
    for (ptrdiff_t i = 0; i < arrlen(frame->legs); i += 1 + random_below(random, 9))
        frame->legs[i] = (struct wire_leg){0,
                                           random_below(random, 9),
                                           random_below(random, 4),
                                           random_below(random, RANKS + 5) - 3,
                                           0,
                                           random_below(random, 4),
                                           random_below(random, 8)};
    for (ptrdiff_t i = 0; i < arrlen(frame->cells); i += 1 + random_below(random, 9)) {
        frame->cells[i].key.awaits = (uint8_t)random_below(random, WIRE_AWAITS_COUNT);
        frame->cells[i].key.peer = (int32_t)random_below(random, RANKS + 5) - 3;
        frame->cells[i].key.size = (uint8_t)random_below(random, 256);
        frame->cells[i].key.comm = (uint32_t)random_below(random, 4);
    }
    struct wire_batch kept = {0};
    for (ptrdiff_t i = 0; i < arrlen(frame->samples); i++)
        if (random_below(random, 4))
            wire_batch_append(&kept, frame, &frame->samples[i], WIRE_ALL_TABLES);
    wire_batch_free(frame);
    *frame = kept;
}

/* Finalizes a model, passes it through the collector's analysis, and frees it. */
static struct totals analyse_garbled(struct model *model, enum model_detail detail,
                                     uint64_t *random)
{
    model_finalize(model);
    struct catalog catalog = {0};
    model_records(model, add_record, &catalog);
    catalog_derive(&catalog);

    struct totals totals = {0};
    struct waits *waits = waits_new();
    struct wire_batch frame = {0};
    for (bool more = true; more;) {
        more = model_frame(model, detail, &frame);
        if (random)
            garble(&frame, random);
        (detail == MODEL_LONG_CALLS ? waits_fill : waits_fill_late)(waits, &catalog, &frame);
        for (ptrdiff_t i = 0; i < arrlen(frame.samples); i++)
            add_sample(&totals, &frame, &frame.samples[i]);
    }
    for (int32_t rank = 0; rank < arrlen(catalog.processes); rank++)
        totals.truth[rank] = (double)model_waited(model, rank);
    wire_batch_free(&frame);
    waits_free(waits);
    catalog_free(&catalog);
    model_free(model);
    return totals;
}

static struct totals analyse(struct model *model, enum model_detail detail)
{
    return analyse_garbled(model, detail, NULL);
}

#define assert_near(value, expected, slack) check_near(#value, value, expected, slack)

static void check_near(const char *name, double value, double expected, double slack)
{
    require(fabs(value - expected) <= slack, "%s is %.0f, not %.0f", name, value, expected);
}

static void work(struct model *model, int32_t ranks, int64_t usual, int32_t slow, int64_t extra)
{
    for (int32_t rank = 0; rank < ranks; rank++) {
        model_work(model, rank, rank == slow ? extra : 0, MODEL_EXTRA);
        model_work(model, rank, usual, MODEL_USUAL);
    }
}

static void late_sender(struct model *model, int64_t unit)
{
    work(model, 2, unit, 1, unit);
    model_message(model, 1, 0, 8);
}

static void late_receiver(struct model *model, int64_t unit)
{
    work(model, 2, unit, 1, unit);
    model_message(model, 0, 1, MODEL_LARGE);
}

static void late_to_barrier(struct model *model, int64_t unit)
{
    work(model, RANKS, unit, 4, unit);
    model_collective(model, MODEL_BARRIER, WIRE_PEER_NONE);
}

static void late_root(struct model *model, int64_t unit)
{
    work(model, RANKS, unit, 2, unit);
    model_collective(model, MODEL_BCAST, 2);
}

static void early_root(struct model *model, int64_t unit)
{
    work(model, RANKS, unit, 3, unit);
    model_collective(model, MODEL_REDUCE, 0);
    model_collective(model, MODEL_BARRIER, WIRE_PEER_NONE);
}

static void slow_neighbour(struct model *model, int64_t unit)
{
    work(model, RANKS, unit, 2, unit);
    model_exchange(model, 4096);
}

/* Each rank is late for the next only because it waited for the one before. */
static void chain(struct model *model, int64_t unit)
{
    work(model, RANKS, unit, 0, unit);
    for (int32_t rank = 1; rank < RANKS; rank++)
        model_message(model, rank - 1, rank, 8);
}

static const struct fault {
    const char *name;
    void (*step)(struct model *model, int64_t unit);
    int32_t ranks, culprit;
    enum wire_awaits sort;
    double share; /* of the blame that is of this sort, at least */
} faults[] = {
    {"late sender", late_sender, 2, 1, WIRE_AWAITS_SENDER, 0.99},
    {"late receiver", late_receiver, 2, 1, WIRE_AWAITS_RECEIVER, 0.99},
    {"barrier", late_to_barrier, RANKS, 4, WIRE_AWAITS_ALL, 0.99},
    {"late root", late_root, RANKS, 2, WIRE_AWAITS_ROOT, 0.99},
    {"early root", early_root, RANKS, 3, WIRE_AWAITS_CONTRIBUTORS, 0.19},
    {"halo", slow_neighbour, RANKS, 2, WIRE_AWAITS_SENDER, 0.75},
    {"chain", chain, RANKS, 0, WIRE_AWAITS_SENDER, 0.99},
};

static void check_fault(const struct fault *fault, int64_t unit, enum model_detail detail)
{
    struct model *model = model_new(fault->ranks, RANKS);
    for (int64_t step = 0; step < MAX(8, 300 * MS / unit); step++)
        fault->step(model, unit);
    struct totals totals = analyse(model, detail);
    for (int32_t rank = 0; rank < fault->ranks; rank++)
        require(fabs(totals.wait[rank] - totals.truth[rank]) <= 0.05 * totals.truth[rank] + MS,
                "%s, %lld ns: rank %d waits %.0f, not %.0f", fault->name, (long long)unit, rank,
                totals.wait[rank], totals.truth[rank]);
    require(totals.caused[fault->culprit] >=
                    (unit < MODEL_INTERVAL ? 0.9 : 0.8) * totals.all_wait &&
                totals.by_sort[fault->sort] >= fault->share * totals.all_wait,
            "%s, %lld ns, detail %d: of %.0f, the culprit has %.0f and the sort %.0f", fault->name,
            (long long)unit, detail, totals.all_wait, totals.caused[fault->culprit],
            totals.by_sort[fault->sort]);
    if (unit < MODEL_INTERVAL / 10)
        require(totals.by_region[MODEL_EXTRA] >= 0.9 * totals.all_wait,
                "%s, %lld ns: the extra work has %.0f of %.0f", fault->name, (long long)unit,
                totals.by_region[MODEL_EXTRA], totals.all_wait);
}

TEST(faults_are_measured_and_blamed_at_any_scale_of_time)
{
    static const int64_t units[] = {60 * US, 700 * US, 7 * MS, 37 * MS, 430 * MS};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        for (size_t j = 0; j < COUNT_OF(units); j++) {
            check_fault(&faults[i], units[j], MODEL_TRACE);
            check_fault(&faults[i], units[j], MODEL_LONG_CALLS);
        }
    }
}

static struct model *random_model(uint64_t seed)
{
    struct model *model = model_new(RANKS, 3);
    for (int step = 0; step < 400; step++) {
        int32_t rank = (int32_t)(random_below(&seed, RANKS));
        int32_t other = (rank + 1 + (int32_t)(random_below(&seed, RANKS - 1))) % RANKS;
        int64_t choice = random_below(&seed, 12);
        if (choice < 6)
            model_work(model, rank, US << random_below(&seed, 19), MODEL_USUAL);
        else if (choice < 9)
            model_message(model, rank, other, INT64_C(8) << random_below(&seed, 20));
        else if (choice == 9)
            model_exchange(model, 1024);
        else
            model_collective(model, choice == 10 ? MODEL_BARRIER : MODEL_BCAST + (rank & 1),
                             choice == 10 ? WIRE_PEER_NONE : other);
    }
    return model;
}

TEST(traces_of_random_jobs_are_exact)
{
    for (uint64_t seed = 1; seed <= 100; seed++) {
        struct totals totals =
            analyse(random_model(seed), seed % 2 ? MODEL_TRACE : MODEL_SKEWED_TRACE);
        for (int32_t rank = 0; rank < RANKS; rank++)
            assert_near(totals.wait[rank], totals.truth[rank], 0);
        assert_near(totals.all_guessed, 0, 0);

        /* Blame is lost where the culprit has sent its last sample a frame earlier. */
        assert_near(totals.all_caused, totals.all_wait, seed % 2 ? US : totals.all_wait / 20);
    }
}

TEST(estimates_for_random_jobs_are_close)
{
    for (uint64_t seed = 1; seed <= 100; seed++) {
        struct totals totals = analyse(random_model(seed), MODEL_LONG_CALLS);
        for (int32_t rank = 0; rank < RANKS; rank++)
            assert_near(totals.wait[rank], totals.truth[rank], 0.01 * totals.truth[rank]);
        assert_true(totals.all_guessed > 0);
        assert_near(totals.all_caused, totals.all_wait, US);
    }
}

TEST(garbled_frames_keep_their_bounds)
{
    for (uint64_t seed = 1, random = 1; seed <= 100; seed++) {
        struct totals totals = analyse_garbled(random_model(seed), seed % 3, &random);
        assert_true(totals.all_caused > 0 && totals.all_caused <= totals.all_wait + US);
    }
}

TEST(a_long_transfer_is_not_waiting)
{
    for (enum model_detail detail = MODEL_TRACE; detail <= MODEL_LONG_CALLS; detail++) {
        struct model *model = model_new(2, 2);
        for (int64_t bytes = MODEL_LARGE; bytes < INT64_C(1) << 33; bytes += bytes / 3) {
            model_message(model, 0, 1, bytes);
            model_exchange(model, bytes);
        }
        assert_near(analyse(model, detail).all_wait, 0, MS);
    }
}

TEST(a_rank_that_waited_before_it_worked_is_not_the_culprit)
{
    struct model *model = model_new(3, 3);
    model_work(model, 2, SECOND, MODEL_EXTRA);
    model_message(model, 2, 1, 8);
    work(model, 3, SECOND, -1, 0);
    model_message(model, 1, 0, 8);
    struct totals totals = analyse(model, MODEL_LONG_CALLS);
    assert_near(totals.all_wait, 2.0 * SECOND, MS);
    assert_near(totals.caused[2], totals.all_wait, 0.05 * totals.all_wait);
}

TEST(a_rank_that_keeps_waiting_is_not_blamed_by_one_that_has_finished)
{
    struct model *model = model_new(3, 3);
    for (int step = 0; step < 40; step++) {
        work(model, 3, 20 * MS, 1, 80 * MS);
        model_message(model, 1, 0, 8);
    }
    struct totals totals = analyse(model, MODEL_LONG_CALLS);
    assert_near(totals.caused[1], totals.all_wait, 0.12 * totals.all_wait);
}

TEST(a_wait_that_all_shared_excuses_nobody)
{
    struct model *model = model_new(2, 2);
    model_work(model, 0, SECOND, MODEL_EXTRA);
    model_collective(model, MODEL_BCAST, 0);
    work(model, 2, 200 * MS, 1, 500 * MS);
    model_collective(model, MODEL_BARRIER, WIRE_PEER_NONE);
    struct totals totals = analyse(model, MODEL_LONG_CALLS);
    assert_near(totals.caused[0], 1000.0 * MS, 10 * MS);
    assert_near(totals.caused[1], 500.0 * MS, 10 * MS);
}

TEST(two_slow_ranks_in_a_chain_share_the_blame)
{
    struct model *model = model_new(3, 3);
    for (int step = 0; step < 200; step++) {
        work(model, 3, MS, 0, 2 * MS);
        model_message(model, 0, 1, 8);
        model_work(model, 1, MS, MODEL_EXTRA);
        model_message(model, 1, 2, 8);
        model_collective(model, MODEL_BARRIER, WIRE_PEER_NONE);
    }
    /* Rank 0 costs the other two 2 ms each, and rank 1 costs the other two 1 ms each. */
    struct totals totals = analyse(model, MODEL_LONG_CALLS);
    assert_near(totals.caused[0], 800.0 * MS, 60 * MS);
    assert_near(totals.caused[1], 400.0 * MS, 60 * MS);
}

/* The waiting in one sample of 1,000 failed polls of 100 ns, with `gap` between them. */
static double wait_in_polls(int64_t gap, int64_t messages)
{
    struct model *model = model_new(1, 1);
    struct catalog catalog = {0};
    model_records(model, add_record, &catalog);
    catalog_derive(&catalog);

    struct wire_cell poll = {WIRE_EMPTY_KEY, {[WIRE_COUNT] = 1000, [WIRE_TIME] = 100 * US}};
    struct wire_cell between = {WIRE_EMPTY_KEY, {[WIRE_TIME] = 1000 * gap}};
    poll.value[WIRE_MESSAGES] = messages;
    poll.key.kind = WIRE_KIND_POINT_TO_POINT, poll.key.awaits = WIRE_AWAITS_POLL;
    poll.key.site = between.key.site = between.key.until = MODEL_WAITALL;
    struct wire_batch frame = {0};
    arrput(frame.cells, poll);
    arrput(frame.cells, between);
    arrput(frame.samples, ((struct wire_sample){.end = 100 * US + 1000 * gap, .cells = {0, 2}}));

    struct waits *waits = waits_new();
    waits_fill(waits, &catalog, &frame);
    struct totals totals = {0};
    add_sample(&totals, &frame, &frame.samples[0]);
    waits_free(waits);
    wire_batch_free(&frame);
    catalog_free(&catalog);
    model_free(model);
    return totals.all_wait;
}

TEST(polls_are_waiting_only_with_no_work_in_the_loop)
{
    assert_near(wait_in_polls(50, 0), 150.0 * US, 0);
    assert_near(wait_in_polls(50, 9), 0, 0);
    assert_near(wait_in_polls(20 * US, 0), 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_are_measured_and_blamed_at_any_scale_of_time),
        cmocka_unit_test(traces_of_random_jobs_are_exact),
        cmocka_unit_test(estimates_for_random_jobs_are_close),
        cmocka_unit_test(garbled_frames_keep_their_bounds),
        cmocka_unit_test(a_long_transfer_is_not_waiting),
        cmocka_unit_test(a_rank_that_waited_before_it_worked_is_not_the_culprit),
        cmocka_unit_test(a_rank_that_keeps_waiting_is_not_blamed_by_one_that_has_finished),
        cmocka_unit_test(a_wait_that_all_shared_excuses_nobody),
        cmocka_unit_test(two_slow_ranks_in_a_chain_share_the_blame),
        cmocka_unit_test(polls_are_waiting_only_with_no_work_in_the_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
