#include "report/report.h"

#include "base/array.h"
#include "base/text.h"
#include "profile/run.h"

const struct spec report_classic[REPORT_CLASSIC_TABLES] = {
    {SPEC_AXIS(DIMENSION_BIN), SPEC_AXIS(DIMENSION_NODE), STATISTIC_TIME},
    {SPEC_AXIS(DIMENSION_NODE, DIMENSION_THREAD), SPEC_AXIS(DIMENSION_TYPE), STATISTIC_TIME},
    {SPEC_AXIS(DIMENSION_TYPE), SPEC_AXIS(DIMENSION_NODE, DIMENSION_THREAD), STATISTIC_TIME},
    {SPEC_AXIS(DIMENSION_NODE), SPEC_AXIS(DIMENSION_TYPE), STATISTIC_TIME},
    {SPEC_AXIS(DIMENSION_TYPE), SPEC_AXIS(DIMENSION_NODE), STATISTIC_TIME},
    {SPEC_AXIS(DIMENSION_NODE), SPEC_AXIS(DIMENSION_CPU), STATISTIC_TIME},
};

bool report_query(const struct report *report, struct spec spec, unsigned also, bool sketch,
                  struct table *table, struct error *error)
{
    struct query query = report->scope;
    struct filter *filters = NULL;
    bool roles_chosen = false;
    for (size_t i = 0; i < query.filter_count; i++) {
        arrput(filters, query.filters[i]);
        roles_chosen |= query.filters[i].dimension == DIMENSION_ROLE;
    }
    if (!roles_chosen)
        arrput(filters, FILTER_MPI_THREADS);
    query.spec = spec;
    query.also = also;
    query.sketch = sketch;
    query.filters = filters;
    query.filter_count = arrlenu(filters);
    bool done = query_run(report->recording, &query, table, error);
    arrfree(filters);
    return done;
}

bool report_diagnose(struct report *report, struct error *error)
{
    struct efficiency_scope range = {.from = report->scope.from, .to = report->scope.to};
    return efficiency_measure(report->recording, range, &report->efficiency, error) &&
           findings_collect(report->recording, range.from, range.to, &report->findings, error);
}

void report_free(struct report *report)
{
    findings_free(report->findings);
    report->findings = NULL;
}

char **report_caveats(const struct report *report)
{
    char **caveats = run_caveats(report->recording);
    int64_t origin = recording_catalog(report->recording)->origin;
    if (report->scope.to)
        arrput(caveats, text_format("Only the time from %s to %s is counted.",
                                    human_time((double)(report->scope.from - origin)).text,
                                    human_time((double)(report->scope.to - origin)).text));
    if (report->where)
        arrput(caveats, text_format("Tables hold only %s; efficiency and findings cover the job.",
                                    report->where));
    return caveats;
}
