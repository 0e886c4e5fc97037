/*
 * Findings and efficiencies, on recordings of a model job with faults of known size.
 *
 * links: waits diagnose simulate
 */
#include "base/array.h"
#include "base/human.h"
#include "diagnose/efficiency.h"
#include "diagnose/findings.h"
#include "simulate/model.h"
#include "simulate/simulate.h"
#include "store/writer.h"
#include "unit.h"
#include "waits/waits.h"

#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define US INT64_C(1000)
#define MS MILLISECOND

enum { RANKS = 8, RANKS_PER_NODE = 4, STEPS = 300 };

/* Changes what a job's agents report, before it is recorded. */
struct twist {
    void (*record)(struct wire_record *record);
    void (*sample)(struct wire_batch *frame, struct wire_sample *sample);
    struct writer *writer;
};

static void write_record(void *context, const struct wire_record *record)
{
    const struct twist *twist = context;
    struct wire_record copy = *record;
    if (twist->record)
        twist->record(&copy);
    assert_true(writer_record(twist->writer, &copy));
}

/* Finalizes a model, records it and frees it. */
static struct recording *record(struct model *model, struct twist twist)
{
    struct error error;
    int file = memfd_create("recording", MFD_CLOEXEC);
    twist.writer = writer_open(dup(file), &error);
    require(twist.writer, "%s", error.text);
    model_finalize(model);
    model_records(model, write_record, &twist);
    assert_true(writer_flush(twist.writer, &error));

    struct waits *waits = waits_new();
    struct wire_batch frame = {0};
    while (model_frame(model, MODEL_LONG_CALLS, &frame)) {
        for (ptrdiff_t i = 0; twist.sample && i < arrlen(frame.samples); i++)
            twist.sample(&frame, &frame.samples[i]);
        waits_fill(waits, writer_catalog(twist.writer), &frame);
        assert_true(writer_frame(twist.writer, &frame, &error));
    }
    assert_true(writer_close(twist.writer, &error));
    wire_batch_free(&frame);
    waits_free(waits);
    model_free(model);

    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    struct recording *recording = recording_open(path, &error);
    require(recording, "%s", error.text);
    close(file);
    return recording;
}

/* Checks the kinds and ranks of all findings, as in "late_sender 1; polling 0". Frees the model. */
static struct finding *expect(struct model *model, struct twist twist, const char *expected)
{
    struct recording *recording = record(model, twist);
    struct finding *findings = NULL;
    struct error error;
    require(findings_collect(recording, 0, 0, &findings, &error), "%s", error.text);
    recording_close(recording);

    char found[512] = "";
    for (ptrdiff_t i = 0; i < arrlen(findings); i++) {
        size_t used = strlen(found);
        snprintf(found + used, sizeof found - used, "%s%s %s", i ? "; " : "",
                 finding_name(findings[i].kind),
                 human_list(findings[i].ranks, arrlenu(findings[i].ranks)).text);
        assert_true(findings[i].text && findings[i].remedy && findings[i].evidence);
    }
    assert_string_equal(found, expected);
    return findings;
}

/* Likewise, and the first finding's seconds, unless NAN, and a part of its sentence. */
static void expect_first(struct model *model, struct twist twist, const char *expected,
                         double seconds, const char *part)
{
    struct finding *findings = expect(model, twist, expected);
    require(findings, "no finding");
    require(isnan(seconds) || fabs(findings->seconds - seconds) <= 0.05 * seconds,
            "%s: %f seconds, not %f", expected, findings->seconds, seconds);
    assert_contains(findings->text, part);
    findings_free(findings);
}

static const struct twist plain;

/* Every rank works about 8 ms, and those in the set `slow` 4 ms more. */
static void work(struct model *model, unsigned slow)
{
    static uint64_t random = 1;
    for (int32_t rank = 0; rank < RANKS; rank++) {
        model_work(model, rank, slow & WIRE_BIT(rank) ? 4 * MS : 0, MODEL_EXTRA);
        model_work(model, rank, 8 * MS + (int64_t)(simulate_random(&random) % 40) * US,
                   MODEL_USUAL);
    }
}

static struct model *stencil(unsigned slow)
{
    struct model *model = model_new(RANKS, RANKS_PER_NODE);
    for (int step = 0; step < STEPS; step++) {
        work(model, slow);
        model_exchange(model, 4096);
    }
    return model;
}

static struct model *lockstep(unsigned slow, bool moving)
{
    struct model *model = model_new(RANKS, RANKS_PER_NODE);
    for (int step = 0; step < STEPS; step++) {
        work(model, moving ? WIRE_BIT(step % RANKS) : slow);
        model_collective(model, MODEL_BARRIER, WIRE_PEER_NONE);
    }
    return model;
}

TEST(healthy_jobs_have_no_finding)
{
    findings_free(expect(stencil(0), plain, ""));
    findings_free(expect(lockstep(0, false), plain, ""));
    findings_free(expect(model_new(RANKS, 1), plain, ""));
}

TEST(imbalance_that_stays_is_told_from_imbalance_that_moves)
{
    expect_first(
        lockstep(WIRE_BIT(5), false), plain, "load_imbalance 5", 8.4,
        "Rank 5 (node-1) computes 1.4x the mean, in extra between the calls at model.c:90");
    expect_first(lockstep(WIRE_BIT(1) | WIRE_BIT(6), false), plain, "load_imbalance 1,6", 7.2,
                 "in MPI_Barrier at model.c:90");
    expect_first(lockstep(0, true), plain, "load_imbalance 0-7", 8.4, "keeps changing");
}

TEST(imbalance_with_no_communication_shows_at_the_end)
{
    struct model *model = model_new(2, 2);
    model_work(model, 0, 1000 * MS, WIRE_NONE);
    model_work(model, 1, 1700 * MS, WIRE_NONE);
    expect_first(model, plain, "load_imbalance 1", 0.7, "in MPI_Finalize");
}

TEST(a_slow_rank_in_a_stencil_is_named_and_its_neighbours_are_not)
{
    expect_first(stencil(WIRE_BIT(2)), plain, "late_sender 2", 8.4, "in MPI_Waitall");
}

TEST(a_slow_node_takes_the_place_of_its_ranks)
{
    expect_first(lockstep(0xf0, false), plain, "slow_node 4-7", 4.8, "on node-1 compute 1.50x");
    expect_first(stencil(0x0f), plain, "slow_node 0-3", 4.8, "node-0");
}

TEST(late_roots_and_receivers_are_named)
{
    struct model *roots = model_new(RANKS, RANKS), *receivers = model_new(RANKS, RANKS);
    for (int step = 0; step < STEPS; step++) {
        work(roots, WIRE_BIT(3));
        model_collective(roots, MODEL_BCAST, 3);
        work(receivers, WIRE_BIT(0));
        for (int32_t rank = 1; rank < RANKS; rank++)
            model_message(receivers, rank, 0, MODEL_LARGE);
    }
    expect_first(roots, plain, "late_root 3", 8.4, "in MPI_Bcast");
    expect_first(receivers, plain, "late_receiver 0", 8.4, "in MPI_Send");
}

TEST(a_finding_is_an_estimate_by_its_own_waits)
{
    struct model *model = model_new(RANKS, RANKS);
    for (int step = 0; step < 10 * STEPS; step++) {
        for (int32_t rank = 0; rank < RANKS; rank++)
            model_work(model, rank, (rank == 3 ? 900 : 500) * US, MODEL_USUAL);
        model_collective(model, MODEL_BCAST, 3);
    }
    model_work(model, 5, 2 * SECOND, MODEL_EXTRA);
    struct finding *findings = expect(model, plain, "load_imbalance 5; late_root 3");
    assert_false(findings[0].estimated);
    assert_true(findings[1].estimated);
    assert_contains(arrlast(findings[1].evidence), "100% of this waiting is estimated");
    findings_free(findings);
}

TEST(ranks_that_take_turns_are_serialized)
{
    struct model *ring = model_new(RANKS, RANKS), *turns = model_new(RANKS, RANKS);
    for (int32_t turn = 0; turn < 10 * RANKS; turn++) {
        model_work(ring, turn % RANKS, 10 * MS, MODEL_USUAL);
        model_message(ring, turn % RANKS, (turn + 1) % RANKS, 8);
        model_work(turns, turn % RANKS, 10 * MS, MODEL_USUAL);
        model_collective(turns, MODEL_BARRIER, WIRE_PEER_NONE);
    }
    expect_first(ring, plain, "serialization 0-7", 5.6, "1.0 of 8 work at a time");
    expect_first(turns, plain, "serialization 0-7", 5.6, "take turns in usual");
}

TEST(a_flood_of_small_messages_is_not_a_late_sender)
{
    struct model *model = model_new(2, 2);
    for (int i = 0; i < 200000; i++) {
        model_work(model, 1, 300, WIRE_NONE);
        model_message(model, 1, 0, 8);
    }
    expect_first(model, plain, "small_messages 1", 0.14, "Rank 1 sends 200k messages of 8 B");
}

TEST(time_in_transfers_is_told_only_when_it_is_a_large_part)
{
    struct model *heavy = model_new(2, 2), *light = model_new(2, 2);
    for (int step = 0; step < 100; step++) {
        for (int32_t rank = 0; rank < 2; rank++) {
            model_work(heavy, rank, 5 * MS, WIRE_NONE);
            model_work(light, rank, 50 * MS, WIRE_NONE);
        }
        model_message(heavy, 0, 1, 80000000);
        model_message(light, 0, 1, 80000000);
    }
    expect_first(heavy, plain, "costly_calls 0-1", 2, "above all in MPI_");
    findings_free(expect(light, plain, ""));
}

static void pin_two_together(struct wire_record *record)
{
    if (record->kind == WIRE_THREAD && record->thread.process >= 6)
        record->thread.affinity = "2";
}

static void leave_two_cpus(struct wire_record *record)
{
    if (record->kind == WIRE_THREAD)
        record->thread.affinity = "0-1";
    if (record->kind == WIRE_PROCESS)
        record->process.cpus = 2;
}

static void preempt(struct wire_batch *frame, struct wire_sample *sample)
{
    int64_t *gauges = wire_batch_gauges(frame, sample, 0);
    gauges[WIRE_CPU_TIME] /= 2;
    gauges[WIRE_PREEMPTIONS] = sample->end / (4 * MS);
}

TEST(crowding_needs_both_the_placement_and_the_scheduler_to_show_it)
{
    struct twist crowded = {leave_two_cpus, preempt, NULL};
    expect_first(lockstep(WIRE_BIT(5), false), crowded, "oversubscribed 0-7; load_imbalance 5", NAN,
                 "4 busy threads share 2 cpus");
    struct twist pinned = {pin_two_together, preempt, NULL};
    expect_first(lockstep(0, false), pinned, "oversubscribed 6-7; pinned 6-7", NAN,
                 "1 cpu on node-1");
    findings_free(expect(lockstep(0, false), (struct twist){.sample = preempt}, ""));
    findings_free(expect(lockstep(0, false), (struct twist){.record = leave_two_cpus}, ""));
}

static void leak(struct wire_batch *frame, struct wire_sample *sample)
{
    wire_batch_gauges(frame, sample, 0)[WIRE_RESIDENT] +=
        sample->process == 3 ? sample->end / 10 : 0;
}

static void allocate_once(struct wire_batch *frame, struct wire_sample *sample)
{
    wire_batch_gauges(frame, sample, 0)[WIRE_RESIDENT] += sample->end > SECOND ? 1 << 30 : 0;
}

TEST(memory_must_keep_growing)
{
    expect_first(lockstep(0, false), (struct twist){.sample = leak}, "memory_growth 3", NAN,
                 "MiB a second");
    findings_free(expect(lockstep(0, false), (struct twist){.sample = allocate_once}, ""));
}

static void widen_the_world(struct wire_record *record)
{
    if (record->kind == WIRE_PROCESS)
        record->process.size = RANKS + 3;
}

static void split_the_world(struct wire_record *record)
{
    if (record->kind == WIRE_PROCESS) {
        record->process.step = record->process.id;
        record->process.rank = 0;
        record->process.size = 1;
    }
}

TEST(a_launch_that_went_wrong_is_explained)
{
    expect_first(lockstep(0, false), (struct twist){.record = widen_the_world},
                 "missing_ranks 8-10", NAN, "3 of 11 ranks never reported");
    expect_first(model_new(3, 3), (struct twist){.record = split_the_world}, "wrong_launcher 0",
                 NAN, "3 separate worlds");
}

static void assert_efficiency(struct efficiency efficiency, double balance, double communication)
{
    assert_float_equal(efficiency.load_balance, balance, 0.005);
    assert_float_equal(efficiency.communication, communication, 0.005);
    assert_float_equal(efficiency.parallel, balance * communication, 0.005);
}

TEST(efficiencies_follow_their_definitions)
{
    /* For a second rank 0 works twice as long as rank 1, and then rank 1 four times as long. */
    struct model *model = model_new(2, 2);
    for (int step = 0; step < 200; step++) {
        model_work(model, 0, step < 100 ? 10 * MS : 2500 * US, MODEL_USUAL);
        model_work(model, 1, step < 100 ? 5 * MS : 10 * MS, step < 100 ? MODEL_USUAL : MODEL_EXTRA);
        model_collective(model, MODEL_BARRIER, WIRE_PEER_NONE);
    }
    struct recording *recording = record(model, plain);
    struct error error;
    struct efficiency efficiency, curve[4], *regions = NULL;
    assert_true(efficiency_measure(recording, (struct efficiency_scope){0}, &efficiency, &error));
    assert_efficiency(efficiency, 1.375 / 1.5, 0.75);
    assert_float_equal(efficiency.elapsed, 2e9, 1e6);

    struct efficiency_scope later = {1020 * MS, 9000 * MS, WIRE_NONE};
    assert_true(efficiency_measure(recording, later, &efficiency, &error));
    assert_efficiency(efficiency, 0.625, 1);
    assert_true(efficiency_curve(
        recording, (struct efficiency_scope){20 * MS, 4020 * MS, WIRE_NONE}, 4, curve, &error));
    assert_efficiency(curve[0], 0.75, 1);
    assert_efficiency(curve[1], 0.625, 1);
    assert_true(isnan(curve[3].parallel));

    struct efficiency_scope usual = {.region = MODEL_USUAL};
    assert_true(efficiency_measure(recording, usual, &efficiency, &error));
    assert_efficiency(efficiency, 0.875 / 1.25, 1);
    assert_true(efficiency_by_region(recording, 0, 0, &regions, &error));
    assert_efficiency(regions[MODEL_USUAL], 0.875 / 1.25, 1);
    assert_efficiency(regions[MODEL_EXTRA], 1, 1);

    assert_true(efficiency_measure(recording, (struct efficiency_scope){1, 15 * MS, WIRE_NONE},
                                   &efficiency, &error));
    assert_true(isnan(efficiency.parallel));
    arrfree(regions);
    recording_close(recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(healthy_jobs_have_no_finding),
        cmocka_unit_test(imbalance_that_stays_is_told_from_imbalance_that_moves),
        cmocka_unit_test(imbalance_with_no_communication_shows_at_the_end),
        cmocka_unit_test(a_slow_rank_in_a_stencil_is_named_and_its_neighbours_are_not),
        cmocka_unit_test(a_slow_node_takes_the_place_of_its_ranks),
        cmocka_unit_test(late_roots_and_receivers_are_named),
        cmocka_unit_test(a_finding_is_an_estimate_by_its_own_waits),
        cmocka_unit_test(ranks_that_take_turns_are_serialized),
        cmocka_unit_test(a_flood_of_small_messages_is_not_a_late_sender),
        cmocka_unit_test(time_in_transfers_is_told_only_when_it_is_a_large_part),
        cmocka_unit_test(crowding_needs_both_the_placement_and_the_scheduler_to_show_it),
        cmocka_unit_test(memory_must_keep_growing),
        cmocka_unit_test(a_launch_that_went_wrong_is_explained),
        cmocka_unit_test(efficiencies_follow_their_definitions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
