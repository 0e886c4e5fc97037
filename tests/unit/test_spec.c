/*
 * What users type and read: SPECs, filters, labels and numbers.
 *
 * links: query simulate
 */
#include "unit.h"

#include "base/array.h"
#include "base/human.h"
#include "base/utf8.h"
#include "query/spec.h"
#include "simulate/random_job.h"

#include <math.h>
#include <stdio.h>

TEST(specs_are_read_as_people_type_them)
{
    static const char *const cases[][2] = {
        {"node:thread/type/sum(duration)", "node:thread/type/sum(duration)"},
        {"bin/node/count", "Time Bin/node/count"},
        {" time_bin / Node : CPU / SUM( wait )\r\n", "Time Bin/node:cpu/sum(wait)"},
        {"etype/ALL/avg(duration)", "type/all/avg(duration)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct spec spec;
        struct error error;
        char title[SPEC_TITLE_SIZE];
        require(spec_parse(cases[i][0], &spec, &error), "%s", error.text);
        assert_string_equal(spec_title(&spec, title), cases[i][1]);
    }
}

TEST(a_wrong_spec_names_the_cause)
{
    static const char *const cases[][2] = {
        {"", "three parts"},
        {"rank/type", "three parts"},
        {"rank/type/count/count", "three parts"},
        {"ranks/type/count", "'ranks' is no dimension; did you mean 'rank'?"},
        {"rank//count", "a dimension is missing"},
        {"rank/rank/count", "'rank' is there twice"},
        {"rank/type/duration", "did you mean 'sum(duration)'?"},
        {"rank/type/sum(recieved)", "did you mean 'sum(received)'?"},
        {"rank:cpu:type:site:comm:peer:size/all/count", "at most 6"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct spec spec;
        struct error error;
        assert_false(spec_parse(cases[i][0], &spec, &error));
        assert_contains(error.text, cases[i][1]);
    }
}

TEST(filters_give_ranges_or_name_the_cause)
{
    static const char *const cases[][2] = {
        {"rank=0-3, 5", "0-3 5-5 "},
        {"rank=4-99", "4-99 "},
        {"peer=0,6", "no peer 6; the highest is 5"},
        {"step=1", "no step 1"},
        {"type = mpi_send,Running", "2-2 0-0 "},
        {"type=MPI_*", "2-4 "},
        {"region=Send", "2-3 "},
        {"region=Barrier", "3-3 "},
        {"site=a.c:3", "3-3 "},
        {"site=f", "2-4 "},
        {"size=0,1K-4MiB", "1-1 12-24 "},
        {"size=1024-2047", "12-12 "},
        {"length=1us-1s", "9-29 "},
        {"rank", "write DIM=VALUES"},
        {"rank=3-1", "'3-1' is no number or rising range"},
        {"rank=1,", "'' is no number"},
        {"type=MPI_Sned", "no type 'MPI_Sned'; the nearest is 'MPI_Send'"},
        {"bin=3", "--from"},
    };
    struct random_job job;
    random_job_make(&job, 1, 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct filter *filters = NULL;
        struct error error;
        char ranges[256] = "";
        if (filter_parse(&job.catalog, cases[i][0], &filters, &error)) {
            for (size_t j = 0; j < arrlenu(filters); j++)
                sprintf(strchr(ranges, '\0'), "%d-%d ", (int)filters[j].low, (int)filters[j].high);
            assert_string_equal(ranges, cases[i][1]);
        } else {
            assert_contains(error.text, cases[i][1]);
            assert_int_equal(arrlen(filters), 0);
        }
        arrfree(filters);
    }
    random_job_remove(&job);
}

TEST(labels_are_readable_and_clean)
{
    struct catalog catalog = {0};
    char label[DIMENSION_LABEL_SIZE];
    catalog_add(&catalog, &(struct wire_record){WIRE_REGION, .region = {2, 0, "solve"}});
    catalog_add(&catalog, &(struct wire_record){WIRE_REGION, .region = {3, 2, "a\033[2J\tb"}});
    catalog_add(&catalog,
                &(struct wire_record){WIRE_SITE,
                                      .site = {.id = 2, .module = "/lib/libx.so", .offset = 255}});
    assert_string_equal(dimension_label(&catalog, DIMENSION_REGION, 3, label), "solve/a?[2J?b");
    assert_string_equal(dimension_label(&catalog, DIMENSION_SITE, 2, label), "libx.so+0xff");
    assert_string_equal(dimension_label(&catalog, DIMENSION_SITE, WIRE_OTHER, label), "(other)");
    assert_string_equal(dimension_label(&catalog, DIMENSION_SIZE, wire_size_class(1500), label),
                        "1024-2047");
    assert_string_equal(dimension_label(&catalog, DIMENSION_SIZE, wire_size_class(0), label), "0");
    assert_string_equal(dimension_label(&catalog, DIMENSION_CPU, WIRE_CPU_UNKNOWN, label),
                        "(unknown)");
    catalog_free(&catalog);
}

#define assert_words(words, expected) assert_string_equal((words).text, expected)

TEST(numbers_have_three_digits)
{
    assert_words(human_time(840), "840 ns");
    assert_words(human_time(999.7e3), "1.00 ms");
    assert_words(human_time(4.123e9), "4.12 s");
    assert_words(human_time(187e9), "3m07s");
    assert_words(human_time(7500e9), "2h05m");
    assert_words(human_time(NAN), "-");
    assert_words(human_bytes(1536), "1.50 KiB");
    assert_words(human_count(34.5e6), "34.5M");
    assert_words(human_count(0.01), "<0.1");
    assert_words(human_integer(-1234567), "-1,234,567");
    assert_words(human_percent(0.001), "<1%");
    assert_words(human_percent(0.999), ">99%");
    assert_words(human_clock(3723400 * MILLISECOND), "1:02:03.4");
    assert_words(human_list((int32_t[]){0, 1, 2, 3, 7, 9, 10}, 7), "0-3,7,9-10");
}

TEST(times_are_read_in_the_forms_that_are_shown)
{
    static const struct {
        const char *text;
        int64_t milliseconds; /* -1 for no time */
    } cases[] = {{"12.5", 12500},   {"250 ms", 250}, {"2m", 120000},
                 {"3m07s", 187000}, {"1:30", 90000}, {"1:02:03.4", 3723400},
                 {"", -1},          {"-1", -1},      {"1,5", -1},
                 {"nan", -1},       {"1e99", -1},    {"1:2:3:4", -1},
                 {"5 parsecs", -1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t time = -MILLISECOND;
        assert_int_equal(human_parse_time(cases[i].text, &time), cases[i].milliseconds >= 0);
        assert_int_equal(time, cases[i].milliseconds * MILLISECOND);
    }
}

TEST(cleaning_keeps_only_printable_utf8)
{
    char text[] = "é漢😀 \x1b\x7f \xc2\x9b \xc0\xaf \xed\xa0\x80 \xe6\xbc";
    assert_string_equal(utf8_clean(text), "é漢😀 ?? ?? ?? ??? ??");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(specs_are_read_as_people_type_them),
        cmocka_unit_test(a_wrong_spec_names_the_cause),
        cmocka_unit_test(filters_give_ranges_or_name_the_cause),
        cmocka_unit_test(labels_are_readable_and_clean),
        cmocka_unit_test(numbers_have_three_digits),
        cmocka_unit_test(times_are_read_in_the_forms_that_are_shown),
        cmocka_unit_test(cleaning_keeps_only_printable_utf8),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
