/* links: report simulate */
#include "unit.h"

#include "base/array.h"
#include "import/fields.h"
#include "import/statistics.h"
#include "query/query.h"
#include "simulate/random_job.h"
#include "store/recording.h"

static const char clean[] = "Time Bin/node/sum(duration)\t0\t1\n"
                            "0.500000\t1.250000\t0.000021\n"
                            "1.000000\t0.000000\t3.000000\n"
                            "node:thread/type/sum(duration)\tMPI_Send\tRunning\tMPI_Wait\n"
                            "0:1\t0.125000\t2.000000\t0.000000\n";

static char *written(const struct table *tables, size_t count, char separator)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (size_t i = 0; i < count; i++)
        fields_write_table(out, &tables[i], separator);
    fclose(out);
    return text;
}

static struct table *parsed(const char *text)
{
    struct error error;
    struct table *tables = statistics_parse("f", text, strlen(text), &error);
    require(tables, "%s, in:\n%s", error.text, text);
    return tables;
}

static void assert_reads_as(const char *text, const char *expected)
{
    struct table *tables = parsed(text);
    char *again = written(tables, arrlenu(tables), '\t');
    assert_string_equal(again, expected);
    free(again);
    statistics_free(tables);
}

TEST(values_bins_and_dimensions_are_read)
{
    struct table *tables = parsed(clean);
    assert_int_equal(arrlen(tables), 2);
    assert_int_equal(tables[0].bins, 2);
    assert_int_equal(tables[0].from, 0);
    assert_int_equal(tables[0].to, SECOND);
    assert_int_equal(table_value(&tables[0], STATISTIC_TIME, 0, 1), 21000);
    assert_int_equal(tables[1].bins, 0);
    assert_int_equal(tables[1].rows.split.dimensions[1], DIMENSION_THREAD);

    struct spec spec = {SPEC_AXIS(DIMENSION_NODE, DIMENSION_THREAD), SPEC_AXIS(DIMENSION_TYPE),
                        STATISTIC_TIME};
    assert_ptr_equal(statistics_find(tables, &spec), &tables[1]);
    spec.statistic = STATISTIC_COUNT;
    assert_null(statistics_find(tables, &spec));
    statistics_free(tables);

    tables = parsed("bin/node\t0\n10.5\t1\n11\t1\n");
    assert_int_equal(tables[0].from, 10 * SECOND);
    statistics_free(tables);
}

TEST(every_way_to_save_a_file_reads_the_same)
{
    static const char *const forms[] = {
        /* UTE on Windows, and its older titles. */
        "Time Bin/node/sum(duration)\t0\t1\r\n0.5\t1.25\t0.000021\r\n1\t0\t3\r\n"
        "\fnode:thread/type/sum(duration)\tMPI_Send\tRunning\tMPI_Wait\r\n0:1\t0.125\t2\t0\r\n",
        "Time Bin/node\t0\t1\n0.5\t1.25\t0.000021\n1\t0\t3\n"
        "\fnode:thread/etype\tMPI_Send  \tRunning   \tMPI_Wait  \n0:1\t0.125\t2\t0\n\f\n",
        /* From a web page. */
        "logs/stats.txt\nСтатистика, node/type: 統計\n\n```\nTime Bin/node\t0\t1\n"
        "0.5\t1.25\t0.000021\n1\t0\t3\n"
        "node:thread/etype\tMPI_Send\xc2\xa0\tRunning\tMPI_Wait\n0:1\t0.125\t2\t0\n```",
        /* Spreadsheets. */
        "\xef\xbb\xbfTime Bin/node/sum(duration),0,1,\r0.5,1.25,2.1E-05,\r1,0,3,\r,,,\r"
        "\"\fnode:thread/type/sum(duration)\",MPI_Send,Running,MPI_Wait\r0:01,0.125,2,0",
        "Rows;5\nTIME "
        "BIN/NODE;0,0;1,0;Total\n0,5;1,250;0,000021;1,250021\n1;0;3;3\nTotal;1,25;3;4\n"
        "_x000C_node:thread/type;\"MPI_Send\";Running;MPI_Wait\n00:01:00;\"0,125\";2;0\n",
        /* An editor that turns tabs into spaces. */
        "Time Bin/node/sum(duration)  0     1\n0.5  1.25  0.000021  \n  1  0  3\n^L\n"
        "^Lnode:thread/type  MPI_Send  Running  MPI_Wait\n0:1  0.125  2  0\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_reads_as(forms[i], clean);
}

TEST(what_is_unknown_or_foreign_is_given_back_as_it_is)
{
    assert_reads_as("rank/type/count\ta\tb\tc\n0\t\t7\tnan\n",
                    "rank/type/count\ta\tb\tc\n0\tNaN\t7\tNaN\n");
    static const char *const unchanged[] = {
        "task/comm/avg(msgSize)\tx\n1\t-12.625\n",
        "rank/all/min(duration)\tall\n0\t0.000000042\n",
        "region/all/count\tall\ntotal\t4\n'node/rank\t5\n'=1+1\t6\n\"say \"\"x\"\"\"\t7\n",
        "rank/peer/count\nnode/all/count\tall\n",
    };
    for (size_t i = 0; i < COUNT_OF(unchanged); i++)
        assert_reads_as(unchanged[i], unchanged[i]);
}

TEST(a_bad_file_is_refused_with_its_line_and_cause)
{
    static const char *const cases[][2] = {
        {"node/type\ta\tb\r\n0\t1\t2\r\n\r\n1\t1\r\n", "f, line 4: row '1' has 1 value, but"},
        {"node/type\ta\n0\t1\t2\n", "line 2: row '0' has 2 values"},
        {"title\nnode/type\ta\n0\tabout 1\n", "line 3: 'about 1' is not a number"},
        {"node/type\ta\n0\tinf\n", "'inf' is not a number"},
        {"node/type\ta\n0\t1e999\n", "is not a number"},
        {"node/type\ta\n0\t1.585.513\n", "is not a number"},
        {"node/type\ta\n0\t-1\n", "line 2: '-1' is negative"},
        {"node/type\ta\n0\t1,234\n", "line 2: '1,234' may have decimals or thousands"},
        {"node/type\ta\n0\t0,5\n1\t1.234\n", "line 3: '1.234' may have"},
        {"node/type/count\ta\n0\t1.000\n", "line 2: '1.000' may have"},
        {"bin/node\t0\n2\t1\n1\t1\n", "line 3: time bin '1' is out of order"},
        {"Bins\t0\n1\t1\n2\t1\n3\t1\nnode/type\ta\n", "line 5: the rows above"},
        {"just/words, here\n", "neither a recording nor a statistics file"},
        {"", "it is empty"},
    };
    struct error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(statistics_parse("f", cases[i][0], strlen(cases[i][0]), &error));
        assert_contains(error.text, cases[i][1]);
    }
    assert_null(statistics_parse("f", "\xff\xfen\0o\0", 6, &error));
    assert_contains(error.text, "not UTF-8");
}

TEST(the_tables_of_random_jobs_come_back_from_tsv_and_csv)
{
    static const char *const specs[] = {
        "bin/node:thread/sum(duration)", "type/bin/count",        "site:region/rank/avg(duration)",
        "size/comm/sum(sent)",           "all/all/max(duration)", "process:bin/cpu/sum(wait)",
        "rank/peer/sum(received)"};
    for (uint64_t seed = 1; seed <= 8; seed++) {
        struct random_job job;
        struct error error;
        random_job_make(&job, seed, 12);
        struct recording *recording = recording_open(job.path, &error);
        struct table tables[COUNT_OF(specs)];
        for (size_t i = 0; i < COUNT_OF(specs); i++) {
            struct query query = {.bins = 7};
            require(spec_parse(specs[i], &query.spec, &error) &&
                        query_run(recording, &query, &tables[i], &error),
                    "%s", error.text);
        }
        char *tsv = written(tables, COUNT_OF(specs), '\t');
        char *csv = written(tables, COUNT_OF(specs), ',');
        assert_reads_as(tsv, tsv);
        assert_reads_as(csv, tsv);
        free(tsv);
        free(csv);
        for (size_t i = 0; i < COUNT_OF(specs); i++)
            table_free(&tables[i]);
        recording_close(recording);
        random_job_remove(&job);
    }
}

TEST(a_mangled_file_is_refused_or_survives_another_round)
{
    static const char alphabet[] = "\t\n\r\f,;.\"' :/-=e0159x\xc2\xa0";
    uint64_t random = 7;
    int accepted = 0;
    for (int trial = 0; trial < 5000; trial++) {
        char text[sizeof clean];
        memcpy(text, clean, sizeof clean);
        for (int64_t edits = 1 + random_below(&random, 3); edits; edits--)
            text[random_below(&random, sizeof clean - 1)] =
                alphabet[random_below(&random, sizeof alphabet - 1)];
        struct table *tables = statistics_parse("f", text, strlen(text), &(struct error){0});
        if (!tables)
            continue;
        accepted++;
        char *first = written(tables, arrlenu(tables), '\t');
        assert_reads_as(first, first);
        free(first);
        statistics_free(tables);
    }
    assert_in_range(accepted, 250, 4000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_bins_and_dimensions_are_read),
        cmocka_unit_test(every_way_to_save_a_file_reads_the_same),
        cmocka_unit_test(what_is_unknown_or_foreign_is_given_back_as_it_is),
        cmocka_unit_test(a_bad_file_is_refused_with_its_line_and_cause),
        cmocka_unit_test(the_tables_of_random_jobs_come_back_from_tsv_and_csv),
        cmocka_unit_test(a_mangled_file_is_refused_or_survives_another_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
