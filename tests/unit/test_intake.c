/* links: collect simulate */
#include "unit.h"

#include "base/array.h"
#include "collect/intake.h"
#include "simulate/reports.h"
#include "store/recording.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define INTERVAL (100 * MILLISECOND)

enum { AGENTS = 8, CLOCK = 77 };

/* An intake, with agents on the collector's own clock. */
static struct {
    int file;
    struct writer *writer;
    struct intake *intake;
    const struct catalog *catalog;
    int64_t now;
    struct agent {
        uint64_t world, sequence;
        int64_t end;
        uint8_t *records;
    } agents[AGENTS];
} bench;

static int open_bench(void **state __attribute__((unused)))
{
    memset(&bench, 0, sizeof bench);
    bench.file = memfd_create("recording", 0);
    bench.writer = writer_open(dup(bench.file), &(struct error){0});
    bench.catalog = writer_catalog(bench.writer);
    bench.intake = intake_new(&(struct intake_setup){bench.writer, {.socket = -1}, CLOCK, 0});
    bench.now = SECOND;
    return 0;
}

static int close_bench(void **state __attribute__((unused)))
{
    for (int i = 0; i < AGENTS; i++)
        arrfree(bench.agents[i].records);
    intake_free(bench.intake);
    close(bench.file);
    return !writer_close(bench.writer, &(struct error){0});
}

static uint8_t *encoded(int agent, uint64_t sequence, const struct wire_report *report)
{
    uint8_t *bytes = NULL;
    wire_message_encode(&bytes, &(struct wire_message){.sender = 1000 + (uint64_t)agent,
                                                       .clock = CLOCK,
                                                       .world = bench.agents[agent].world,
                                                       .kind = WIRE_LAST_PART,
                                                       .sequence = sequence,
                                                       .sent = bench.now});
    wire_report_encode(&bytes, report);
    return bytes;
}

/* Returns what the collector has taken. */
static uint64_t deliver(int agent, uint64_t sequence, const struct wire_report *report)
{
    uint8_t *bytes = encoded(agent, sequence, report);
    struct wire_ack ack;
    assert_true(
        intake_message(bench.intake, wire_reader_of(bytes, arrlenu(bytes)), bench.now, &ack));
    arrfree(bytes);
    return ack.taken;
}

#define DEFINE(agent, record_kind, ...)                                                            \
    wire_record_encode(&bench.agents[agent].records,                                               \
                       &(struct wire_record){record_kind, __VA_ARGS__})

/* Sends the records defined so far, with a sample that has one call under `key`. */
static void report(int index, struct wire_key key)
{
    struct agent *agent = &bench.agents[index];
    bench.now += MILLISECOND;
    struct wire_report report = {.records =
                                     wire_reader_of(agent->records, arrlenu(agent->records))};
    struct wire_sample sample = {.begin = agent->end ? agent->end : bench.now - INTERVAL,
                                 .end = bench.now,
                                 .cells.count = 1};
    arrput(report.batch.samples, sample);
    arrput(report.batch.cells, ((struct wire_cell){key, {1, sample.end - sample.begin}}));
    deliver(index, ++agent->sequence, &report);
    agent->end = sample.end;
    arrclear(agent->records);
    wire_batch_free(&report.batch);
}

static void join(int agent, uint64_t world, int32_t rank, int32_t size)
{
    bench.agents[agent].world = world;
    DEFINE(agent, WIRE_PROCESS, .process = {.rank = rank, .size = size, .init_entry = bench.now});
    report(agent, WIRE_EMPTY_KEY);
}

static bool append_all(void *all, const struct wire_batch *batch)
{
    for (size_t i = 0; i < arrlenu(batch->samples); i++)
        wire_batch_append(all, batch, &batch->samples[i], WIRE_ALL_TABLES);
    return true;
}

static struct wire_batch written(void)
{
    struct error error;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", bench.file);
    intake_await_lines(bench.intake);
    require(intake_write(bench.intake, &error), "%s", error.text);
    struct recording *recording = recording_open(path, &error);
    require(recording, "%s", error.text);
    struct wire_batch all = {0};
    recording_walk(recording, &(struct recording_walk){.to = INT64_MAX,
                                                       .tables = WIRE_ALL_TABLES,
                                                       .visit = append_all,
                                                       .context = &all});
    assert_null(recording_damage(recording));
    recording_close(recording);
    return all;
}

TEST(agents_that_number_things_differently_get_the_same_ids)
{
    for (int agent = 0; agent < 2; agent++) {
        uint32_t a = agent ? 9 : 2, b = agent ? 20 : 3;
        join(agent, 1, agent, 2);
        DEFINE(agent, WIRE_TYPE, .type = {a, "MPI_Send"});
        DEFINE(agent, WIRE_REGION, .region = {a, WIRE_NONE, "solve"});
        DEFINE(agent, WIRE_REGION, .region = {b, a, "solve"});
        DEFINE(agent, WIRE_SITE,
               .site = {.id = a, .line = 7, .offset = 100 + agent, .function = "f", .file = "a.c"});
        DEFINE(agent, WIRE_COMM,
               .comm = {.id = b, .size = 2, .identity = -5, .members = agent ? "0-1" : ""});
        report(agent, (struct wire_key){.type = a,
                                        .site = a,
                                        .region = b,
                                        .comm = b,
                                        .until = 999,
                                        .kind = WIRE_KIND_POINT_TO_POINT});
    }
    struct wire_batch all = written();
    int calls = 0;
    for (size_t i = 0; i < arrlenu(all.cells); i++) {
        const struct wire_key *key = &all.cells[i].key;
        if (!wire_in_mpi(key->kind))
            continue;
        calls++;
        assert_true(key->type == WIRE_FIRST_ID && key->site == WIRE_FIRST_ID &&
                    key->comm == WIRE_FIRST_ID);
        assert_true(key->region == WIRE_FIRST_ID + 1 && key->until == WIRE_OTHER);
    }
    assert_int_equal(calls, 2);
    assert_int_equal(arrlen(bench.catalog->sites), WIRE_FIRST_ID + 1);
    assert_string_equal(catalog_comm(bench.catalog, WIRE_FIRST_ID)->members, "0-1");
    assert_int_equal(arrlen(bench.catalog->notes), 0);
    wire_batch_free(&all);
}

TEST(launches_become_steps_also_when_they_overlap_or_look_alike)
{
    static const struct {
        uint64_t world;
        int32_t rank, size;
        uint32_t step;
    } ranks[AGENTS] = {{1, 0, 2, 0}, {2, 1, 2, 1}, {2, 0, 2, 1}, {1, 1, 2, 0},
                       {3, 0, 1, 2}, {3, 0, 1, 3}, {1, 1, 2, 4}, {1, 0, 2, 4}};
    for (int i = 0; i < AGENTS; i++) {
        join(i, ranks[i].world, -1, -1);
        join(i, ranks[i].world, ranks[i].rank, ranks[i].size);
        assert_int_equal(catalog_process(bench.catalog, i)->record.step, ranks[i].step);
    }
}

TEST(ranks_that_their_launcher_misnamed_leave_no_step_behind)
{
    join(0, 1, 0, 3);
    join(0, 1, 0, 1);
    join(1, 1, 1, 3);
    join(2, 1, 2, 3);
    join(1, 1, 0, 1);
    join(2, 1, 0, 1);
    assert_true(intake_write(bench.intake, &(struct error){0}));
    assert_int_equal(arrlen(bench.catalog->steps), 3);
    assert_int_equal(catalog_ranks(bench.catalog), 3);
}

TEST(a_silent_rank_vanishes_and_comes_back_with_a_gap)
{
    join(0, 1, 0, 2);
    join(1, 1, 1, 2);
    int64_t last_heard = bench.now;
    bench.now += INTERVAL;
    report(0, WIRE_EMPTY_KEY);
    assert_false(intake_reported(bench.intake, bench.now));

    bench.now += 10 * SECOND;
    report(0, WIRE_EMPTY_KEY);
    assert_true(intake_reported(bench.intake, bench.now));
    intake_give_up(bench.intake, bench.now - SECOND);
    assert_int_equal(catalog_process(bench.catalog, 0)->record.ending, WIRE_ENDING_NONE);
    assert_int_equal(catalog_process(bench.catalog, 1)->record.ending, WIRE_ENDING_VANISHED);
    assert_int_equal(catalog_process(bench.catalog, 1)->record.end, last_heard);

    report(1, WIRE_EMPTY_KEY);
    assert_int_equal(catalog_process(bench.catalog, 1)->record.ending, WIRE_ENDING_NONE);
    const struct wire_note *gap = &arrlast(bench.catalog->notes);
    assert_true(gap->kind == WIRE_NOTE_GAP && gap->process == 1);
    assert_true(gap->begin == last_heard && gap->end == bench.now);
}

static const struct simulation simulation = {AGENTS, 4, 3 * SECOND, 1};

TEST(repeated_and_skipped_messages_leave_totals_exact)
{
    struct reports reports = {.simulation = &simulation};
    uint64_t random = 3;
    int64_t calls = 0;
    bench.now = 2 * simulation.duration;
    for (int agent = 0; agent < AGENTS; agent++) {
        for (uint64_t taken = 0; reports_make(&reports, agent, (int64_t)taken, 0);) {
            uint64_t index = MAX(taken + simulate_random(&random) % 5, 2) - 2;
            const struct wire_report *report = reports_make(&reports, agent, (int64_t)index, 0);
            if (!report)
                continue;
            calls += index == taken ? reports_calls(&report->batch) : 0;
            taken += index == taken;
            assert_int_equal(deliver(agent, index + 1, report), taken);
        }
    }
    struct wire_batch all = written();
    assert_int_equal(reports_calls(&all), calls);
    assert_int_equal(intake_status(bench.intake).running, 0);
    assert_int_equal(arrlen(bench.catalog->notes), 0);
    wire_batch_free(&all);
    reports_free(&reports);
}

TEST(damaged_messages_harm_neither_the_recording_nor_other_ranks)
{
    struct reports reports = {.simulation = &simulation};
    uint64_t random = 4;
    int64_t calls = 0;
    for (int64_t index = 0; reports_make(&reports, 0, index, 0); index++) {
        bench.now = reports.report.batch.samples[0].end;
        calls += reports_calls(&reports.report.batch);
        deliver(0, (uint64_t)index + 1, &reports.report);
        for (int i = 0; i < 100; i++) {
            uint8_t *bytes = encoded(1, 1, reports_make(&reports, 1, 0, 0));
            bytes[4] = (uint8_t)(0x80 | index), bytes[5] = (uint8_t)(8 + i); /* a new sender */
            for (uint64_t flips = 1 + simulate_random(&random) % 3; flips--;)
                bytes[6 + simulate_random(&random) % (arrlenu(bytes) - 6)] =
                    (uint8_t)simulate_random(&random);
            intake_message(bench.intake, wire_reader_of(bytes, arrlenu(bytes) - (i % 9 == 0)),
                           bench.now, &(struct wire_ack){0});
            arrfree(bytes);
        }
    }
    struct wire_batch all = written(), own = {0};
    for (size_t i = 0; i < arrlenu(all.samples); i++)
        if (all.samples[i].process == 0)
            wire_batch_append(&own, &all, &all.samples[i], WIRE_ALL_TABLES);
    assert_int_equal(reports_calls(&own), calls);
    assert_contains(bench.catalog->notes[0].text, "Malformed");
    wire_batch_free(&all);
    wire_batch_free(&own);
    reports_free(&reports);
}

#define ON_BENCH(test) cmocka_unit_test_setup_teardown(test, open_bench, close_bench)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BENCH(agents_that_number_things_differently_get_the_same_ids),
        ON_BENCH(launches_become_steps_also_when_they_overlap_or_look_alike),
        ON_BENCH(ranks_that_their_launcher_misnamed_leave_no_step_behind),
        ON_BENCH(a_silent_rank_vanishes_and_comes_back_with_a_gap),
        ON_BENCH(repeated_and_skipped_messages_leave_totals_exact),
        ON_BENCH(damaged_messages_harm_neither_the_recording_nor_other_ranks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
