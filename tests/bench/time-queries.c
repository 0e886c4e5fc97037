/*
 * Times the opening of a recording and typical queries on it: the best of a few runs each, and for
 * ranges the worst of several.
 *
 * links: query simulate
 */
#include "base/array.h"
#include "base/host.h"
#include "query/query.h"
#include "simulate/simulate.h"
#include "store/recording.h"

#include <stdio.h>

enum { REPEATS = 3, RANGES = 4 };

static const struct {
    const char *spec;
    int bins;
    bool sketch;
} queries[] = {
    {"process/kind/sum(duration)", 0, false},      {"node/type/sum(duration)", 0, false},
    {"type:site/process/max(duration)", 0, false}, {"rank:peer/all/sum(sent)", 0, false},
    {"bin/node/sum(duration)", 50, false},         {"node:kind/bin/sum(duration)", 120, true},
    {"process:kind/bin/sum(duration)", 120, true},
};

static double milliseconds(void)
{
    return (double)host_now() / MILLISECOND;
}

static _Noreturn void fail(const struct error *error)
{
    fprintf(stderr, "time-queries: %s\n", error->text);
    exit(1);
}

static double time_query(struct recording *recording, const struct query *query)
{
    double best = 1e300;
    for (int i = 0; i < REPEATS; i++) {
        struct table table;
        struct error error;
        double start = milliseconds();
        if (!query_run(recording, query, &table, &error))
            fail(&error);
        table_free(&table);
        double time = milliseconds() - start;
        best = MIN(best, time);
    }
    return best;
}

int main(int argc, char **argv)
{
    struct error error = {"usage: time-queries RECORDING"};
    double start = milliseconds();
    struct recording *recording = argc == 2 ? recording_open(argv[1], &error) : NULL;
    if (!recording)
        fail(&error);
    printf("%-42s %7.1f ms\n", "open", milliseconds() - start);

    int64_t origin = recording_catalog(recording)->origin;
    int64_t length = recording_end(recording) - origin;
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        struct query query = {.bins = queries[i].bins, .sketch = queries[i].sketch};
        if (!spec_parse(queries[i].spec, &query.spec, &error))
            fail(&error);
        double whole = time_query(recording, &query), worst = 0;
        uint64_t random = 1;
        for (int range = 0; range < RANGES; range++) {
            query.from = origin + (int64_t)(simulate_random(&random) % (uint64_t)(length / 4));
            query.to = query.from + length * 7 / 10 / (1 << 2 * range);
            double time = time_query(recording, &query);
            worst = MAX(worst, time);
        }
        printf("%-33s %-8s %7.1f ms whole, %7.1f ms a range\n", queries[i].spec,
               query.sketch ? "sketch" : "", whole, worst);
    }
    recording_close(recording);
    return 0;
}
