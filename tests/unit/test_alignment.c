/* links: collect simulate */
#include "unit.h"

#include "base/array.h"
#include "collect/retime.h"
#include "simulate/reports.h"

#define INTERVAL (100 * MILLISECOND)

/* A host whose clock is hours off and runs fast or slow, on a network with long tails. */
struct host {
    int64_t ahead;
    double drift;
    uint64_t random;
    struct clock clock;
    struct clock_exchange last;
};

static int64_t shown(const struct host *host, int64_t time)
{
    return time + host->ahead + (int64_t)(host->drift * (double)time);
}

static int64_t latency(struct host *host)
{
    uint64_t dice = simulate_random(&host->random);
    return 30000 + (int64_t)((dice >> 8) % (dice % 4 ? 200000 : 20 * MILLISECOND));
}

/* Returns the time at which the answer is back. */
static int64_t exchange(struct host *host, int64_t time)
{
    host->last.message_sent = shown(host, time);
    host->last.message_heard = time += latency(host);
    clock_observe(&host->clock, &host->last);
    host->last.answer_sent = time;
    host->last.answer_heard = shown(host, time += latency(host));
    return time;
}

static struct host connected_host(uint64_t seed)
{
    struct host host = {.random = seed};
    host.ahead = (int64_t)(simulate_random(&host.random) % (100 * 3600 * SECOND));
    host.drift = ((double)(simulate_random(&host.random) % 201) - 100) * 1e-6;
    int64_t time = 1;
    do
        time = exchange(&host, time);
    while (clock_wants_probe(&host.clock, shown(&host, time)));
    return host;
}

static int64_t miss(const struct host *host, int64_t time)
{
    int64_t local = shown(host, time);
    return llabs(local + clock_estimate(&host->clock, local).offset - time);
}

TEST(the_offset_is_within_its_stated_error_and_a_millisecond)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct host host = connected_host(seed);
        for (int64_t time = SECOND; time < 120 * SECOND; time += INTERVAL) {
            exchange(&host, time);
            int64_t error = clock_estimate(&host.clock, shown(&host, time)).error;
            require(miss(&host, time) <= error && error < MILLISECOND,
                    "seed %d: off by %lld, stated %lld", (int)seed, (long long)miss(&host, time),
                    (long long)error);
        }
        /* Without the drift, a minute of silence could cost 6 ms. */
        assert_in_range(miss(&host, 180 * SECOND), 0, MILLISECOND / 2);
    }
}

TEST(a_clock_that_jumps_is_found_again)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        struct host host = connected_host(5);
        for (int64_t time = SECOND; time < 40 * SECOND; time += INTERVAL) {
            host.ahead += time == 20 * SECOND ? sign * SECOND : 0;
            exchange(&host, time);
            if (time > 22 * SECOND)
                assert_in_range(miss(&host, time), 0, MILLISECOND);
        }
    }
}

static void check_sums(const struct wire_batch *batch)
{
    const struct wire_sample *sample = batch->samples;
    int64_t main_thread = 0, at = sample->begin;
    for (size_t i = 0; i < arrlenu(batch->cells); i++) {
        int64_t spanned = 0;
        for (size_t j = 0; j < arrlenu(batch->spans); j++)
            spanned += batch->spans[j].cell == i ? batch->spans[j].duration : 0;
        assert_in_range(spanned, 0, batch->cells[i].value[WIRE_TIME]);
        main_thread += batch->cells[i].key.thread == 0 ? batch->cells[i].value[WIRE_TIME] : 0;
    }
    assert_int_equal(main_thread, sample->end - sample->begin);
    for (size_t i = 0; i < arrlenu(batch->spans); i++) {
        assert_in_range(batch->spans[i].begin, at, sample->end);
        at = batch->spans[i].begin + batch->spans[i].duration;
    }
    assert_in_range(at, sample->begin, sample->end);
}

TEST(moved_samples_follow_each_other_and_still_add_up)
{
    struct simulation simulation = {.ranks = 4, .ranks_per_node = 4, .duration = 60 * SECOND};
    for (uint64_t seed = 0; seed < 8; seed++) {
        struct host host = connected_host(seed);
        struct reports reports = {.simulation = &simulation};
        struct retime retime = {0};
        int64_t end = 0, stretched = 0;
        for (int64_t index = 0; reports_make(&reports, 1, index, host.ahead); index++) {
            struct wire_batch *batch = &reports.report.batch;
            struct wire_sample before = batch->samples[0];
            int64_t truth = (int64_t)((double)(before.end - host.ahead) / (1 + host.drift));
            exchange(&host, truth + MILLISECOND);
            assert_true(retime_sample(&retime, &host.clock, batch, INT64_MAX));

            check_sums(batch);
            assert_true(!end || batch->samples[0].begin == end);
            end = batch->samples[0].end;
            stretched += end - batch->samples[0].begin != before.end - before.begin;
            assert_in_range(llabs(end - truth), 0, retime.error);
        }
        assert_in_range(retime.error, 1, MILLISECOND);
        assert_true(stretched > 0);
        retime_free(&retime);
        reports_free(&reports);
    }
}

TEST(the_start_of_a_long_call_stays_put_while_the_offset_moves)
{
    struct clock clock = {.exact = true};
    struct retime retime = {0};
    struct wire_batch batch = {0};
    for (int64_t index = 1; index < 10; index++) {
        clock.high.offset = 1000 * index;
        wire_batch_clear(&batch);
        arrput(batch.samples,
               ((struct wire_sample){.begin = index * INTERVAL, .end = (index + 1) * INTERVAL}));
        arrput(batch.states, ((struct wire_state){.since = INTERVAL + 5}));
        assert_true(retime_sample(&retime, &clock, &batch, INT64_MAX));
        assert_int_equal(batch.states[0].since, INTERVAL + 1005);
    }
    batch.samples[0] = (struct wire_sample){.begin = INTERVAL, .end = 20 * INTERVAL};
    assert_false(retime_sample(&retime, &clock, &batch, INT64_MAX));
    wire_batch_free(&batch);
    retime_free(&retime);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_offset_is_within_its_stated_error_and_a_millisecond),
        cmocka_unit_test(a_clock_that_jumps_is_found_again),
        cmocka_unit_test(moved_samples_follow_each_other_and_still_add_up),
        cmocka_unit_test(the_start_of_a_long_call_stays_put_while_the_offset_moves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
