/* links: simulate */
#include "unit.h"

#include "base/array.h"
#include "simulate/random_job.h"
#include "store/merge.h"
#include "store/recording.h"
#include "store/writer.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

static struct recording *open_recording(const char *path)
{
    struct error error;
    struct recording *recording = recording_open(path, &error);
    require(recording, "%s", error.text);
    return recording;
}

struct sum {
    int64_t time, samples, visits;
};

static bool add_up(void *context, const struct wire_batch *batch)
{
    struct sum *sum = context;
    for (size_t i = 0; i < arrlenu(batch->cells); i++)
        sum->time += batch->cells[i].value[WIRE_TIME];
    sum->samples += arrlen(batch->samples);
    sum->visits++;
    return true;
}

static bool always(void *context, int64_t begin, int64_t end)
{
    (void)context, (void)begin, (void)end;
    return true;
}

static struct sum sum_of(struct recording *recording, bool by_summaries)
{
    struct sum sum = {0};
    recording_walk(recording, &(struct recording_walk){
                                  .to = INT64_MAX,
                                  .tables = by_summaries ? WIRE_BIT(WIRE_CELLS) : WIRE_ALL_TABLES,
                                  .totals_suffice = by_summaries ? always : NULL,
                                  .visit = add_up,
                                  .context = &sum});
    return sum;
}

static struct sum expected_sum(const struct random_job *job)
{
    struct sum sum = {0};
    add_up(&sum, &job->all);
    return sum;
}

static char *output_of(struct recording *recording)
{
    char *text = NULL;
    struct recording_output output;
    for (size_t i = 0; i < recording_output_count(recording); i++)
        if (recording_output(recording, i, &output))
            memcpy(arraddnptr(text, output.size), output.bytes, output.size);
    return text;
}

TEST(summaries_hold_what_the_frames_hold_in_few_chunks)
{
    struct random_job job;
    random_job_make(&job, 3, 341);
    struct recording *recording = open_recording(job.path);
    struct sum frames = sum_of(recording, false), summaries = sum_of(recording, true);
    assert_int_equal(frames.samples, expected_sum(&job).samples);
    assert_int_equal(frames.time, expected_sum(&job).time);
    assert_int_equal(summaries.time, frames.time);
    assert_in_range(summaries.visits, 1, 12);
    assert_null(recording_damage(recording));

    char *output = output_of(recording);
    assert_int_equal(arrlenu(output), arrlenu(job.output));
    assert_memory_equal(output, job.output, arrlenu(output));
    arrfree(output);
    recording_close(recording);
    random_job_remove(&job);
}

TEST(a_moment_has_the_last_state_of_each_process)
{
    struct random_job job;
    struct wire_batch moment = {0};
    uint64_t random = 1;
    random_job_make(&job, 5, 45);
    struct recording *recording = open_recording(job.path);
    for (int trial = 0; trial < 200; trial++) {
        int64_t time = random_below(&random, recording_end(recording) * 11 / 10), last[8] = {0};
        for (size_t i = 0; i < arrlenu(job.all.samples); i++)
            if (job.all.samples[i].end <= time)
                last[job.all.samples[i].process] = job.all.samples[i].end;
        recording_moment(recording, time, &moment);
        for (size_t i = 0; i < arrlenu(moment.samples); i++) {
            const struct wire_sample *sample = &moment.samples[i];
            const struct wire_state *third = &moment.states[sample->states.first + 2];
            assert_int_equal(third->since, last[sample->process] - 2);
            assert_int_equal(moment.pending[third->pending.first + 1].bytes, last[sample->process]);
            last[sample->process] = 0;
        }
        assert_memory_equal(last, (int64_t[8]){0}, sizeof last);
    }
    wire_batch_free(&moment);
    recording_close(recording);
    random_job_remove(&job);
}

TEST(merging_keeps_spans_with_their_cells_and_legs)
{
    struct random_job job;
    struct wire_batch merged = {0};
    random_job_make(&job, 9, 12);
    merge_samples(&merged, &job.all);
    assert_int_equal(arrlenu(merged.samples), arrlenu(job.catalog.processes));
    assert_int_equal(arrlenu(merged.spans), arrlenu(job.all.spans));
    for (size_t i = 0; i < arrlenu(merged.samples); i++) {
        int64_t last_end = 0, last_thread = 0;
        for (uint32_t j = 0; j < merged.samples[i].spans.count; j++) {
            const struct wire_span *span = &merged.spans[merged.samples[i].spans.first + j];
            const struct wire_key *key = &merged.cells[span->cell].key;
            assert_int_equal(merged.legs[span->legs.first].bytes, span->begin);
            assert_int_equal(merged.legs[span->legs.first].peer, key->peer);
            assert_true(key->thread > last_thread ||
                        (key->thread == last_thread && span->begin >= last_end));
            last_end = span->begin + span->duration;
            last_thread = key->thread;
        }
    }
    wire_batch_free(&merged);
    random_job_remove(&job);
}

static uint8_t *bytes_of(const char *path)
{
    uint8_t *bytes = NULL;
    FILE *file = fopen(path, "rb");
    require(file, "cannot open %s", path);
    for (int byte; (byte = getc(file)) != EOF;)
        arrput(bytes, (uint8_t)byte);
    fclose(file);
    return bytes;
}

/* Lets a file grow byte by byte. A follower and a fresh reader agree, and never lose anything. */
TEST(a_recording_cut_at_any_byte_opens_up_to_the_cut)
{
    enum { SIGNATURE = 12 };
    struct random_job job;
    random_job_make(&job, 4, 6);
    uint8_t *bytes = bytes_of(job.path);
    int file = open(job.path, O_WRONLY | O_TRUNC);
    assert_int_equal(write(file, bytes, SIGNATURE), SIGNATURE);
    struct recording *follower = open_recording(job.path);

    struct sum seen = {0};
    int growths = 0;
    for (size_t size = SIGNATURE; size < arrlenu(bytes); size++) {
        assert_int_equal(write(file, bytes + size, 1), 1);
        if (recording_follow(follower)) {
            struct sum now = sum_of(follower, false);
            assert_true(now.time >= seen.time);
            growths += now.time > seen.time;
            seen = now;
        }
        struct recording *fresh = open_recording(job.path);
        assert_int_equal(recording_end(fresh), recording_end(follower));
        if (size % 16 == 0)
            assert_int_equal(sum_of(fresh, true).time, seen.time);
        if (!(recording_catalog(fresh)->job.flags & WIRE_JOB_CLOSED))
            assert_contains(recording_damage(fresh), "cut short");
        recording_close(fresh);
    }
    assert_int_equal(growths, seen.visits);
    assert_int_equal(seen.time, expected_sum(&job).time);
    assert_null(recording_damage(follower));
    close(file);
    recording_close(follower);
    arrfree(bytes);
    random_job_remove(&job);
}

TEST(a_damaged_byte_costs_at_most_one_frame_and_is_reported)
{
    enum { FRAMES = 11 };
    struct random_job job;
    random_job_make(&job, 2, FRAMES);
    uint8_t *bytes = bytes_of(job.path);
    struct sum whole = expected_sum(&job);
    int file = open(job.path, O_WRONLY), losses = 0;
    for (off_t offset = 12; offset < arrlen(bytes); offset += 29) {
        assert_int_equal(pwrite(file, &(uint8_t){bytes[offset] ^ 0x10}, 1, offset), 1);
        struct recording *recording = open_recording(job.path);
        struct sum frames = sum_of(recording, false);
        char *output = output_of(recording);
        assert_in_range(frames.visits, FRAMES - 1, FRAMES);
        assert_in_range(sum_of(recording, true).time, frames.time, whole.time);
        assert_int_equal(arrlenu(recording_catalog(recording)->processes),
                         arrlenu(job.catalog.processes));
        assert_true(frames.visits < FRAMES || frames.time == whole.time);
        if (frames.time != whole.time || arrlenu(output) != arrlenu(job.output)) {
            assert_contains(recording_damage(recording), "1 damaged chunk");
            losses++;
        }
        arrfree(output);
        recording_close(recording);
        assert_int_equal(pwrite(file, bytes + offset, 1, offset), 1);
    }
    assert_true(losses > FRAMES);
    close(file);
    arrfree(bytes);
    random_job_remove(&job);
}

static struct writer *open_writer(char *path)
{
    struct error error;
    struct writer *writer = writer_open(mkstemp(path), &error);
    require(writer, "%s", error.text);
    return writer;
}

TEST(a_recording_is_live_while_its_writer_is_open)
{
    char path[] = P_tmpdir "/mpitop-live-XXXXXX";
    struct error error;
    struct writer *writer = open_writer(path);
    struct recording *recording = open_recording(path);
    for (uint32_t line = 1; line <= 600; line++) {
        writer_record(writer,
                      &(struct wire_record){WIRE_SITE, .site = {.id = 2 + line % 7, .line = line}});
        assert_true(writer_flush(writer, &error));
    }
    assert_true(recording_follow(recording));
    assert_false(recording_follow(recording));
    assert_int_equal(catalog_site(recording_catalog(recording), 2 + 600 % 7)->line, 600);
    assert_true(recording_live(recording));
    assert_null(recording_damage(recording));
    assert_true(writer_close(writer, &error));
    assert_true(recording_follow(recording));
    assert_false(recording_live(recording));
    assert_null(recording_damage(recording));
    recording_close(recording);
    unlink(path);
}

TEST(a_full_disk_leaves_what_was_written)
{
    char path[] = P_tmpdir "/mpitop-full-XXXXXX";
    struct error error;
    struct rlimit usual;
    struct writer *writer = open_writer(path);
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    size_t written = 0;
    while (written < 1000 && writer_output(writer, 1, 1, "text", 4, &error))
        written++;
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(writer_close(writer, &error));
    assert_contains(error.text, "File too large");

    struct recording *recording = open_recording(path);
    assert_in_range(written, 10, 100);
    assert_int_equal(recording_output_count(recording), written);
    assert_contains(recording_damage(recording), "cut short");
    recording_close(recording);
    unlink(path);
}

TEST(other_files_are_refused_with_the_cause)
{
    char path[] = P_tmpdir "/mpitop-other-XXXXXX";
    struct error error;
    int file = mkstemp(path);
    assert_null(recording_open(path, &error));
    assert_contains(error.text, "is empty");
    assert_int_equal(pwrite(file, "\x89MPITOP\n\x63\0\0\0", 12, 0), 12);
    assert_null(recording_open(path, &error));
    assert_contains(error.text, "format version 99");
    assert_int_equal(pwrite(file, "#", 1, 0), 1);
    assert_null(recording_open(path, &error));
    assert_contains(error.text, "not an mpitop recording");
    assert_null(recording_open(P_tmpdir, &error));
    assert_contains(error.text, "is a folder");
    close(file);
    unlink(path);
    assert_null(recording_open(path, &error));
    assert_contains(error.text, "No such file");
}

TEST(members_are_read_in_order)
{
    int32_t *members = catalog_members("0-4:2,7,3-1");
    assert_int_equal(arrlen(members), 7);
    assert_memory_equal(members, ((int32_t[]){0, 2, 4, 7, 3, 2, 1}), 7 * sizeof *members);
    arrfree(members);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summaries_hold_what_the_frames_hold_in_few_chunks),
        cmocka_unit_test(a_moment_has_the_last_state_of_each_process),
        cmocka_unit_test(merging_keeps_spans_with_their_cells_and_legs),
        cmocka_unit_test(a_recording_cut_at_any_byte_opens_up_to_the_cut),
        cmocka_unit_test(a_damaged_byte_costs_at_most_one_frame_and_is_reported),
        cmocka_unit_test(a_recording_is_live_while_its_writer_is_open),
        cmocka_unit_test(a_full_disk_leaves_what_was_written),
        cmocka_unit_test(other_files_are_refused_with_the_cause),
        cmocka_unit_test(members_are_read_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
