/* links: export compare simulate */
#include "unit.h"

#include "base/array.h"
#include "base/text.h"
#include "compare/scaling.h"
#include "profile/events.h"
#include "simulate/random_job.h"

#include <fcntl.h>
#include <locale.h>
#include <math.h>
#include <sys/ioctl.h>

static char buffer[4096];

static FILE *open_buffer(void)
{
    return fmemopen(buffer, sizeof buffer, "w");
}

TEST(markup_keeps_text_as_text)
{
    FILE *out = open_buffer();
    text_write_markup(out, "<a href=\"x\">'é'&\x1b\xff");
    fclose(out);
    assert_string_equal(buffer, "&lt;a href=&quot;x&quot;&gt;&#39;é&#39;&amp;??");
}

TEST(text_is_fitted_by_columns_and_never_within_a_character)
{
    require(setlocale(LC_CTYPE, "C.UTF-8"), "there is no C.UTF-8 locale");
    FILE *out = open_buffer();
    assert_int_equal(text_fit(out, "計算の領域の名前", 10), 9);
    assert_int_equal(text_fit(out, " solve", 10), 6);
    fclose(out);
    assert_string_equal(buffer, "計...名前 solve");

    char word[3 * TEXT_WIDTH] = "short ";
    memset(word + 6, 'x', sizeof word - 7);
    out = open_buffer();
    assert_int_equal(text_wrap(out, "1. ", word, 3), 3);
    fclose(out);
    assert_memory_equal(buffer, "1. short\n   xx", 14);
    assert_int_equal(strlen(buffer), 9 + 2 * (TEXT_WIDTH + 1));
    assert_string_equal(strchr(buffer, '\0') - 5, "x...\n");
}

TEST(text_is_wrapped_to_a_narrow_terminal_and_stays_whole)
{
    FILE *out = fdopen(posix_openpt(O_RDWR | O_NOCTTY), "w");
    require(out, "there are no terminals");
    assert_int_equal(ioctl(fileno(out), TIOCSWINSZ, &(struct winsize){.ws_col = 80}), 0);
    char word[TEXT_WIDTH] = "";
    memset(word, 'x', sizeof word - 1);
    assert_int_equal(text_wrap(out, "", word, 1), 2);
    fclose(out);
}

struct audit {
    const struct catalog *catalog;
    struct {
        uint64_t key;
        int64_t time;
        uint32_t region;
    } * threads;
    int64_t duration, wait, returned, regions;
};

static bool audit_event(void *context, const struct event *event)
{
    struct audit *audit = context;
    assert_true(event->span.begin >= 0 && event->span.end >= event->span.begin);
    if (event->kind > EVENT_CALL)
        return true;
    uint64_t key = (uint64_t)event->span.process << 16 | event->span.key.thread;
    if (hmgeti(audit->threads, key) < 0)
        hmputs(audit->threads, (typeof(*audit->threads)){.key = key});
    typeof(*audit->threads) *thread = hmgetp(audit->threads, key);
    assert_true(event->span.begin >= thread->time);
    thread->time = event->span.end;

    uint32_t parent = catalog_region(audit->catalog, event->span.key.region)->parent;
    assert_int_equal(thread->region, event->kind == EVENT_ENTER ? parent : event->span.key.region);
    thread->region = event->kind == EVENT_LEAVE ? parent : event->span.key.region;
    audit->regions += event->kind == EVENT_ENTER;
    audit->duration += event->span.end - event->span.begin;
    audit->wait += event->span.wait;
    audit->returned += event->span.returned;
    return true;
}

static bool go_on(void *context, double fraction)
{
    (void)context;
    assert_true(fraction >= 0 && fraction <= 1);
    return true;
}

TEST(events_nest_and_hold_every_recorded_call)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct random_job job;
        random_job_make(&job, seed, 30);
        struct recording *recording = recording_open(job.path, &(struct error){0});
        struct audit audit = {.catalog = recording_catalog(recording)};
        assert_true(events_stream(recording, audit_event, &audit, &(struct progress){go_on, NULL}));

        assert_true(audit.duration > 0 && audit.regions > 0);
        for (size_t i = 0; i < arrlenu(job.all.spans); i++) {
            const struct wire_span *span = &job.all.spans[i];
            if (wire_in_mpi(job.all.cells[span->cell].key.kind)) {
                audit.duration -= span->duration;
                audit.wait -= span->wait;
                audit.returned -= (span->flags & WIRE_SPAN_COUNTED) != 0;
            }
        }
        assert_int_equal(audit.duration, 0);
        assert_int_equal(audit.wait, 0);
        assert_int_equal(audit.returned, 0);
        for (ptrdiff_t i = 0; i < hmlen(audit.threads); i++)
            assert_int_equal(audit.threads[i].region, WIRE_NONE);
        hmfree(audit.threads);
        recording_close(recording);
        random_job_remove(&job);
    }
}

/* Each size has an outlier on either side, which the median must ignore. */
static struct scaling fitted(bool weak, int64_t first, double (*time_on)(double ranks))
{
    static const double noise[] = {9, 1, 0.5};
    struct scaling scaling = {.weak = weak};
    for (size_t i = 0; i < COUNT_OF(noise); i++)
        for (int64_t ranks = 64; ranks >= first; ranks /= 2)
            arrput(scaling.runs,
                   ((struct scaling_run){ranks, .time = noise[i] * time_on((double)ranks)}));
    assert_true(scaling_fit(&scaling, &(struct error){0}));
    return scaling;
}

static double amdahl(double ranks)
{
    return 1e9 * (0.05 + 0.95 / ranks);
}

static double gustafson(double ranks)
{
    return 1e9 * ranks / (0.2 + 0.8 * ranks);
}

static double superlinear(double ranks)
{
    return 1e9 / pow(ranks, 1.2);
}

static double worsening(double ranks)
{
    return 1e9 * sqrt(ranks);
}

TEST(the_fit_finds_the_serial_fraction_of_a_known_law)
{
    static const struct {
        bool weak;
        int64_t first;
        double (*time_on)(double ranks);
        double serial;
    } laws[] = {{false, 1, amdahl, 0.05},   {false, 8, amdahl, 0.05}, {true, 1, gustafson, 0.2},
                {false, 1, superlinear, 0}, {false, 1, worsening, 1}, {false, 16, worsening, 1}};
    for (size_t i = 0; i < COUNT_OF(laws); i++) {
        struct scaling scaling = fitted(laws[i].weak, laws[i].first, laws[i].time_on);
        const struct scaling_point *last = &arrlast(scaling.points);
        assert_float_equal(scaling.serial, laws[i].serial, 1e-6);
        if (laws[i].serial > 0 && laws[i].serial < 1) {
            assert_float_equal(last->serial, laws[i].serial, 1e-6);
            assert_float_equal(last->speedup, scaling_model(&scaling, laws[i].serial, 64), 1e-4);
        }
        scaling_free(&scaling);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markup_keeps_text_as_text),
        cmocka_unit_test(text_is_fitted_by_columns_and_never_within_a_character),
        cmocka_unit_test(text_is_wrapped_to_a_narrow_terminal_and_stays_whole),
        cmocka_unit_test(events_nest_and_hold_every_recorded_call),
        cmocka_unit_test(the_fit_finds_the_serial_fraction_of_a_known_law),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
