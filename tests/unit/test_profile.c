/* links: profile report simulate */
#include "unit.h"

#include "base/array.h"
#include "profile/calls.h"
#include "profile/moment.h"
#include "report/digest.h"
#include "simulate/random_job.h"

static uint16_t thread_that_stands_for(const struct wire_state *states, uint32_t count)
{
    struct wire_batch moment = {.states = (struct wire_state *)states};
    return moment_rank_state(&moment, &(struct wire_sample){.states = {0, count}})->key.thread;
}

TEST(the_thread_longest_in_mpi_stands_for_its_rank)
{
    struct wire_state states[] = {
        {{.thread = 2}, .since = 1}, {{.thread = 0}, .since = 9}, {{.thread = 1}, .since = 5}};
    assert_int_equal(thread_that_stands_for(states, 1), 2);
    assert_int_equal(thread_that_stands_for(states, 3), 0);
    states[1].key.kind = WIRE_KIND_COLLECTIVE;
    assert_int_equal(thread_that_stands_for(states, 3), 0);
    states[2].key.kind = WIRE_KIND_POINT_TO_POINT;
    assert_int_equal(thread_that_stands_for(states, 3), 1);
}

static void assert_has(const struct calls *calls, const struct call *wanted)
{
    const struct call *call = calls->rows, *end = call + calls->count;
    while (call < end &&
           (call->id != wanted->id || (call->by == CALLS_SITES && call->site != wanted->site)))
        call++;
    require(call < end, "the report lacks %u", wanted->id);
    assert_true(call->totals.time == wanted->totals.time && call->count == wanted->count);
    assert_true(call->totals.wait == wanted->totals.wait && call->bytes == wanted->bytes);
}

TEST(screens_and_reports_agree_on_functions_sites_and_regions)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct random_job job;
        struct error error;
        random_job_make(&job, seed, 12);
        struct recording *recording = recording_open(job.path, &error);
        require(recording, "%s", error.text);
        struct profile profile = {recording, .catalog = recording_catalog(recording)};
        profile.scope = scope_with(profile.scope, FILTER_MPI_THREADS); /* here, workers call MPI */
        struct digest digest;
        require(digest_gather(&digest, &(struct report){.recording = recording}, &error), "%s",
                error.text);
        for (enum calls_by by = 0; by < CALLS_LISTS; by++) {
            const struct calls *calls = calls_get(&profile, by);
            assert_true(calls->count > 0);
            assert_int_equal(calls->count, digest.parts[by]->count);
            for (size_t i = 0; i < calls->count; i++)
                assert_has(digest.parts[by], &calls->rows[i]);
        }
        digest_free(&digest);
        profile_forget(&profile);
        recording_close(recording);
        random_job_remove(&job);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_thread_longest_in_mpi_stands_for_its_rank),
        cmocka_unit_test(screens_and_reports_agree_on_functions_sites_and_regions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
