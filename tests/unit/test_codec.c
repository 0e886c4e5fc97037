/* links: simulate */
#include "unit.h"

#include "base/array.h"
#include "simulate/random_job.h"
#include "wire/codec.h"

static void assert_same_batch(const struct wire_batch *a, const struct wire_batch *b)
{
    for (int table = 0; table < WIRE_TABLES; table++)
        assert_int_equal(wire_batch_rows(a, table).count, wire_batch_rows(b, table).count);
    assert_memory_equal(a->cells, b->cells, arrlenu(a->cells) * sizeof *a->cells);
    assert_memory_equal(a->readings, b->readings, arrlenu(a->readings) * sizeof *a->readings);
    for (size_t i = 0; i < arrlenu(a->samples); i++)
        assert_memory_equal(&a->samples[i].begin, &b->samples[i].begin,
                            sizeof(struct wire_sample) - offsetof(struct wire_sample, begin));
    for (size_t i = 0; i < arrlenu(a->spans); i++)
        assert_memory_equal(&a->spans[i], &b->spans[i], offsetof(struct wire_span, flags) + 1);
    for (size_t i = 0; i < arrlenu(a->legs); i++)
        assert_memory_equal(&a->legs[i], &b->legs[i], offsetof(struct wire_leg, flags) + 1);
    for (size_t i = 0; i < arrlenu(a->states); i++)
        assert_memory_equal(&a->states[i], &b->states[i], offsetof(struct wire_state, flags) + 1);
}

TEST(batches_come_back_the_same)
{
    struct wire_batch decoded = {0};
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct random_job job;
        uint8_t *bytes = NULL;
        random_job_make(&job, seed, 1 + (int)seed * 3);
        wire_batch_encode(&bytes, &job.all);
        struct wire_reader reader = wire_reader_of(bytes, arrlenu(bytes));
        assert_true(wire_batch_decode(&reader, &decoded));
        assert_int_equal(wire_left(&reader), 0);
        assert_same_batch(&job.all, &decoded);
        arrfree(bytes);
        random_job_remove(&job);
    }
    wire_batch_free(&decoded);
}

TEST(a_batch_cut_anywhere_is_refused)
{
    struct random_job job;
    struct wire_batch decoded = {0};
    uint8_t *bytes = NULL;
    random_job_make(&job, 7, 1);
    wire_batch_encode(&bytes, &job.all);
    for (size_t size = 0; size < arrlenu(bytes); size++) {
        struct wire_reader reader = wire_reader_of(bytes, size);
        assert_false(wire_batch_decode(&reader, &decoded));
        assert_int_equal(arrlenu(decoded.samples), 0);
    }
    wire_batch_free(&decoded);
    arrfree(bytes);
    random_job_remove(&job);
}

TEST(a_few_bytes_cannot_claim_many_rows)
{
    struct wire_batch decoded = {0};
    uint8_t *bytes = NULL;
    wire_put(&bytes, WIRE_MAX_ROWS);
    wire_put_bytes(&bytes, (uint8_t[64]){0}, 64);
    struct wire_reader reader = wire_reader_of(bytes, arrlenu(bytes));
    assert_false(wire_batch_decode(&reader, &decoded));
    assert_int_equal(arrcap(decoded.samples), 0);
    arrfree(bytes);
}

TEST(records_come_back_the_same)
{
    uint8_t *bytes = NULL;
    wire_record_encode(&bytes,
                       &(struct wire_record){WIRE_PROCESS, .process = {.id = 70000,
                                                                       .rank = -1,
                                                                       .code = INT32_MIN,
                                                                       .end = WIRE_MAX_VALUE,
                                                                       .host = "n\033[1m"}});
    wire_record_encode(&bytes, &(struct wire_record){
                                   WIRE_COMM, .comm = {.identity = INT64_MIN, .remote = "1-7:2"}});
    struct wire_reader reader = wire_reader_of(bytes, arrlenu(bytes));
    struct wire_record record;
    assert_true(wire_record_decode(&reader, &record));
    assert_int_equal(record.kind, WIRE_PROCESS);
    assert_int_equal(record.process.id, 70000);
    assert_int_equal(record.process.rank, -1);
    assert_int_equal(record.process.code, INT32_MIN);
    assert_int_equal(record.process.end, WIRE_MAX_VALUE);
    assert_string_equal(record.process.host, "n\033[1m");
    assert_string_equal(record.process.clock, "");
    assert_true(wire_record_decode(&reader, &record));
    assert_true(record.comm.identity == INT64_MIN);
    assert_string_equal(record.comm.remote, "1-7:2");
    assert_false(wire_record_decode(&reader, &record));
    arrfree(bytes);
}

TEST(fields_that_a_writer_did_not_know_are_empty)
{
    static const uint8_t only_an_id[] = {WIRE_SITE, 1, 10};
    struct wire_reader reader = wire_reader_of(only_an_id, sizeof only_an_id);
    struct wire_record record;
    assert_true(wire_record_decode(&reader, &record));
    assert_int_equal(record.site.id, 5);
    assert_int_equal(record.site.line, 0);
    assert_string_equal(record.site.file, "");
}

TEST(classes_are_powers_of_two)
{
    assert_int_equal(wire_size_class(0), WIRE_SIZE_EMPTY);
    assert_int_equal(wire_size_class(1), WIRE_SIZE_ONE_BYTE);
    assert_int_equal(wire_size_class(1023), WIRE_SIZE_ONE_BYTE + 9);
    assert_int_equal(wire_size_class(1024), WIRE_SIZE_ONE_BYTE + 10);
    assert_int_equal(wire_length_class(0), 0);
    assert_int_equal(wire_length_class(1024), 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_come_back_the_same),
        cmocka_unit_test(a_batch_cut_anywhere_is_refused),
        cmocka_unit_test(a_few_bytes_cannot_claim_many_rows),
        cmocka_unit_test(records_come_back_the_same),
        cmocka_unit_test(fields_that_a_writer_did_not_know_are_empty),
        cmocka_unit_test(classes_are_powers_of_two),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
