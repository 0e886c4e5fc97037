/* links: measure */
#include "unit/unit.h"

#include "base/array.h"
#include "measure/harvest.h"
#include "measure/process.h"
#include "measure/region.h"
#include "measure/table.h"
#include "measure/text.h"

#include <pthread.h>

static uint64_t draw(uint64_t *seed)
{
    return *seed = hash_add(*seed, 1);
}

static struct key call_key(uint32_t site, uint32_t cpu)
{
    return key_make(WIRE_FIRST_ID, WIRE_KIND_POINT_TO_POINT, site, WIRE_NONE, cpu);
}

TEST(ranges_are_as_short_as_their_numbers_allow)
{
    static const int32_t numbers[] = {0, 1, 2, 3, -1, 8, 10, 12, 7, 5, 20, 30};
    char *plain = text_ranges(numbers, COUNT_OF(numbers), false);
    char *strided = text_ranges(numbers, COUNT_OF(numbers), true);
    assert_string_equal(plain, "0-3,8,10,12,7,5,20,30");
    assert_string_equal(strided, "0-3,8-12:2,7,5,20,30");
    arrfree(plain);
    arrfree(strided);
}

TEST(a_table_agrees_with_an_array)
{
    enum { KEYS = 20000 };
    static struct table table = {.entry_size = sizeof(uint64_t)};
    static uint64_t values[KEYS];
    uint64_t seed = 1, stored = 0, position = 0;
    for (int step = 0; step < 10 * KEYS; step++) {
        uint64_t index = draw(&seed) % KEYS, key = 64 * index + 1;
        const uint64_t *entry = table_find(&table, key).entry;
        assert_int_equal(entry ? *entry : 0, values[index]);
        stored += entry ? -1 : 1;
        values[index] = entry ? 0 : seed | 1;
        if (entry)
            table_remove(table_find(&table, key));
        else
            assert_non_null(table_put(&table, key, &values[index], NEED_TOTALS));
    }
    while (table_next(&table, &position).key)
        stored--;
    assert_int_equal(stored, 0);
}

TEST(a_thread_that_wanders_over_many_cpus_keeps_its_sites)
{
    enum { CPUS = 128, SITES = 500 };
    struct totals totals;
    assert_true(totals_create(&totals));
    for (uint32_t cpu = 0; cpu < CPUS; cpu++)
        for (uint32_t site = 0; site < SITES; site++)
            totals_count(&totals, totals_cell(&totals, call_key(WIRE_FIRST_ID + site, cpu)), 100);
    uint64_t calls[WIRE_FIRST_ID + SITES] = {0};
    for (uint32_t i = 1; i < totals.count; i++)
        calls[key_get(totals.cells[i].key, KEY_SITE)] += totals.cells[i].count;
    for (uint32_t site = 0; site < SITES; site++)
        assert_int_equal(calls[WIRE_FIRST_ID + site], CPUS);
    totals_destroy(&totals);
}

TEST(a_journal_keeps_the_weightiest_in_order_with_their_legs)
{
    enum { ENTRIES = 50000, QUOTA = 16, EVERY = ENTRIES / QUOTA };
    struct journal journal = {0};
    journal_reset(&journal, false, QUOTA, 0);
    uint64_t seed = 2;
    for (uint32_t i = 0; i < ENTRIES; i++) {
        for (uint32_t leg = 0; leg < i % 3; leg++)
            journal_add_leg(&journal, &(struct leg){.sequence = i}, 0);
        uint64_t ticks = i % EVERY == 7 ? 1000000 : draw(&seed) % 100000;
        journal_add(&journal, (struct entry){.since = i, .weight = journal_weight(ticks)});
    }
    assert_in_range(journal.capacity, QUOTA, 4 * QUOTA);
    journal_thin(&journal, QUOTA);
    assert_int_equal(journal.count, QUOTA);
    const struct leg *leg = journal.legs;
    for (uint32_t i = 0; i < QUOTA; i++) {
        const struct entry *entry = &journal.entries[i];
        assert_int_equal(entry->since, i * EVERY + 7);
        assert_int_equal(entry->legs, entry->since % 3);
        for (uint32_t k = 0; k < entry->legs; k++)
            assert_int_equal(leg++->sequence, entry->since);
    }
    budget_give(journal.entries, journal.capacity * sizeof *journal.entries);
    budget_give(journal.legs, journal.leg_capacity * sizeof *journal.legs);
}

enum { CALLERS = 3, HARVESTS = 100 };

static atomic_bool harvests_over;

/* Does what a wrapper does, until told to stop, and leaves the number of calls in `argument`. */
static void *call_on(void *argument)
{
    int64_t *calls = argument;
    struct meter *meter = meter_attach();
    for (uint64_t seed = (uintptr_t)argument; !PEEK(harvests_over); ++*calls) {
        (draw(&seed) % 8 ? meter_end_region : meter_begin_region)("region");
        struct key key = call_key(WIRE_NONE, 0);
        key_set(&key, KEY_PEER, (uint32_t)(seed % 100));
        meter_end_burst(meter, meter_open(meter), WIRE_NONE, 0);
        meter->now.frame = 1;
        meter->now.call = key;
        meter->now.has_called = true;
        meter_close(meter);
        if (seed % 512 == 1)
            nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        meter_end_call(meter, meter_open(meter), key, 3, 0, 1);
        meter_close(meter);
    }
    return NULL;
}

/* Harvests once, adds to the totals, and returns how many threads had all of the sample's time. */
static int harvest_into(int64_t *calls, int64_t *bytes)
{
    static int64_t last_end;
    struct wire_batch batch = {0};
    uint8_t *records = NULL;
    harvest_take(&batch, &records);
    const struct wire_sample *sample = batch.samples;
    assert_int_equal(sample->begin, last_end ? last_end : process.start.time);
    last_end = sample->end;

    int64_t times[16] = {0};
    for (const struct wire_cell *cell = batch.cells; cell < batch.cells + arrlen(batch.cells);
         cell++) {
        require(cell->key.thread < COUNT_OF(times) && cell->value[WIRE_TIME] >= 0, "a bad cell");
        times[cell->key.thread] += cell->value[WIRE_TIME];
        *calls += wire_in_mpi(cell->key.kind) ? cell->value[WIRE_COUNT] : 0;
        *bytes += cell->value[WIRE_SENT];
    }
    int whole = 0;
    for (size_t thread = 0; thread < COUNT_OF(times); thread++) {
        assert_true(times[thread] <= sample->end - sample->begin);
        whole += times[thread] == sample->end - sample->begin;
    }
    wire_batch_free(&batch);
    arrfree(records);
    return whole;
}

TEST(harvests_that_race_with_calls_lose_and_double_nothing)
{
    static const char *const types[] = {"", "", "MPI_Send"};
    process.types = types;
    process.type_count = COUNT_OF(types);
    assert_true(process_start(false));
    harvest_pace(MILLISECOND);
    pthread_t threads[CALLERS];
    int64_t made[CALLERS] = {0}, calls = 0, bytes = 0;
    for (int i = 0; i < CALLERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, call_on, &made[i]), 0);

    while (harvest_into(&calls, &bytes) < 1 + CALLERS)
        continue;
    for (int i = 0; i < HARVESTS; i++)
        assert_int_equal(harvest_into(&calls, &bytes), 1 + CALLERS);
    STORE(harvests_over, true);
    for (int i = 0; i < CALLERS; i++)
        pthread_join(threads[i], NULL);
    harvest_into(&calls, &bytes);
    assert_int_equal(calls, made[0] + made[1] + made[2]);
    assert_int_equal(bytes, 3 * calls);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_are_as_short_as_their_numbers_allow),
        cmocka_unit_test(a_table_agrees_with_an_array),
        cmocka_unit_test(a_thread_that_wanders_over_many_cpus_keeps_its_sites),
        cmocka_unit_test(a_journal_keeps_the_weightiest_in_order_with_their_legs),
        cmocka_unit_test(harvests_that_race_with_calls_lose_and_double_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
