#include "diagnose/survey.h"

#include "base/array.h"

#include <math.h>
#include <string.h>

/* A loss is reported from this share of all ranks' time, and this time for each. */
#define LEAST_SHARE    0.08
#define LEAST_PER_RANK (25.0 * MILLISECOND)

/* In nanoseconds a call. Below it, ranks wait for the cost of each other's calls, not for work. */
#define LEAST_REAL_WAIT 2000.0

/* For a larger job, the queries that only explain a finding are sketches. */
enum { EXACT_RANKS = 256 };

static struct table run_query(struct survey *survey, const struct query *query)
{
    struct table table = {0};
    survey->failed = survey->failed || !query_run(survey->recording, query, &table, survey->error);
    return table;
}

struct table survey_query(struct survey *survey, struct query query)
{
    /* Cutting samples at the ends of a range is most of a query's cost. */
    int64_t first = 0, last = 0;
    efficiency_narrow(survey->recording, &first, &last);
    query.from = survey->from > first ? survey->from : survey->catalog->origin;
    query.to = survey->to < last ? survey->to : recording_end(survey->recording);
    query.sketch = survey->ranks > EXACT_RANKS;
    return run_query(survey, &query);
}

static void add_totals(struct survey_process *sum, const struct table *table, size_t row,
                       size_t column)
{
    enum wire_kind kind = (enum wire_kind)table_key(&table->columns, column, 0);
    double wait = table_value(table, STATISTIC_WAIT, row, column);
    if (table_key(&table->rows, row, 1) == WIRE_ROLE_MAIN) {
        double time = table_value(table, STATISTIC_TIME, row, column);
        sum->covered += time;
        sum->outside += wire_in_mpi(kind) ? 0 : time;
    }
    sum->waited += wait;
    sum->guessed += table_value(table, STATISTIC_GUESSED, row, column);
    sum->caused += table_value(table, STATISTIC_CAUSED, row, column);
    sum->spun += wire_in_mpi(kind) ? 0 : wait;
    if (kind == WIRE_KIND_POINT_TO_POINT || kind == WIRE_KIND_COLLECTIVE)
        sum->calls += table_value(table, STATISTIC_COUNT, row, column);
}

static void read_totals(struct survey *survey)
{
    struct query query = {.from = survey->from,
                          .to = survey->to,
                          .spec = {SPEC_AXIS(DIMENSION_PROCESS, DIMENSION_ROLE),
                                   SPEC_AXIS(DIMENSION_KIND), STATISTIC_TIME},
                          .also = WIRE_BIT(STATISTIC_COUNT) | WIRE_BIT(STATISTIC_WAIT) |
                                  WIRE_BIT(STATISTIC_GUESSED) | WIRE_BIT(STATISTIC_CAUSED)};
    struct table table = run_query(survey, &query);
    for (size_t row = 0; row < table.rows.count; row++) {
        for (size_t column = 0; column < table.columns.count; column++) {
            add_totals(&survey->processes[table_key(&table.rows, row, 0)], &table, row, column);
            add_totals(&survey->total, &table, row, column);
            if (table_key(&table.rows, row, 1) == WIRE_ROLE_MAIN)
                survey->by_kind[table_key(&table.columns, column, 0)] +=
                    table_value(&table, STATISTIC_TIME, row, column);
        }
    }
    table_free(&table);
}

void survey_read(struct survey *survey)
{
    size_t count = arrlenu(survey->catalog->processes);
    survey->processes = array_zeroed(count + 1, sizeof *survey->processes);
    if (survey->from < survey->to)
        read_totals(survey);

    double *outside = array_zeroed(count + 1, sizeof *outside);
    for (size_t id = 0; id < count; id++) {
        survey->ranks += survey->processes[id].covered > 0;
        outside[id] = survey->processes[id].covered > 0 ? survey->processes[id].outside : NAN;
    }
    survey->efficiency = efficiency_of(survey->recording, outside, survey->from, survey->to);
    free(outside);

    struct query places = {.spec = {SPEC_AXIS(DIMENSION_TYPE, DIMENSION_SITE, DIMENSION_REGION,
                                              DIMENSION_AFTER, DIMENSION_UNTIL),
                                    SPEC_AXIS(DIMENSION_AWAITS), STATISTIC_TIME},
                           .also = WIRE_BIT(STATISTIC_COUNT) | WIRE_BIT(STATISTIC_WAIT) |
                                   WIRE_BIT(STATISTIC_GUESSED) | WIRE_BIT(STATISTIC_CAUSED) |
                                   WIRE_BIT(STATISTIC_MESSAGES)};
    double in_mpi = survey->total.covered - survey->total.outside;
    if (survey_matters(survey, in_mpi + survey->total.waited))
        survey->places = survey_query(survey, places);
}

void survey_free(struct survey *survey)
{
    wire_batch_free(&survey->moment);
    for (int part = 0; part < SURVEY_PARTS; part++)
        wire_batch_free(&survey->parts[part]);
    free(survey->processes);
    table_free(&survey->places);
}

const struct wire_batch *survey_moment(struct survey *survey, int part)
{
    struct wire_batch *moment = &survey->parts[part - 1];
    if (!(survey->parts_read & WIRE_BIT(part)))
        recording_moment(survey->recording,
                         survey->from + (survey->to - survey->from) / SURVEY_PARTS * part, moment);
    survey->parts_read |= WIRE_BIT(part);
    return moment;
}

bool survey_matters(const struct survey *survey, double lost)
{
    return lost > 0 && lost >= LEAST_SHARE * survey->total.covered &&
           lost >= LEAST_PER_RANK * survey->ranks;
}

double survey_sum(const struct table *table, enum statistic statistic, size_t row, unsigned awaits)
{
    double sum = 0;
    for (size_t column = 0; column < table->columns.count; column++)
        if (awaits & WIRE_BIT(table_key(&table->columns, column, 0)))
            sum += table_value(table, statistic, row, column);
    return sum;
}

double survey_real_share(const struct survey *survey, unsigned awaits)
{
    const struct table *places = &survey->places;
    double all = 0, real = 0;
    for (size_t row = 0; row < places->rows.count; row++) {
        double wait = survey_sum(places, STATISTIC_WAIT, row, awaits);
        double calls =
            survey_sum(places, STATISTIC_COUNT, row, awaits & ~WIRE_BIT(WIRE_AWAITS_POLL));
        all += wait;
        real += wait >= LEAST_REAL_WAIT * calls ? wait : 0;
    }
    /* Waiting far beyond all the work that was done is ranks holding each other up in transfers. */
    double work = survey->total.outside - survey->total.spun + survey->by_kind[WIRE_KIND_IO];
    if (real > 2 * work * (survey->ranks - 1))
        return 0;
    return all > 0 ? real / all : 1;
}

struct survey_call survey_top(const struct survey *survey, enum statistic statistic,
                              unsigned awaits)
{
    const struct table *places = &survey->places;
    struct survey_call top = {.name = {"MPI"}};
    for (size_t row = 0; row < places->rows.count; row++) {
        double value = survey_sum(places, statistic, row, awaits);
        if (statistic == STATISTIC_TIME)
            value -= survey_sum(places, STATISTIC_WAIT, row, awaits);
        uint32_t type = (uint32_t)table_key(&places->rows, row, SURVEY_TYPE);
        uint32_t site = (uint32_t)table_key(&places->rows, row, SURVEY_SITE);
        bool starts = strncmp(catalog_type_name(survey->catalog, type), "MPI_Init", 8) == 0;
        if (value > top.most && type >= WIRE_FIRST_ID && !starts)
            top = (struct survey_call){value,
                                       survey_sum(places, STATISTIC_TIME, row, awaits),
                                       survey_sum(places, STATISTIC_COUNT, row, awaits),
                                       site,
                                       phrase_call(survey->catalog, type, site),
                                       row};
    }
    return top;
}

double survey_total(const struct survey *survey, enum statistic statistic, unsigned awaits)
{
    double sum = 0;
    for (size_t row = 0; row < survey->places.rows.count; row++)
        sum += survey_sum(&survey->places, statistic, row, awaits);
    return sum;
}

struct finding *survey_add(struct survey *survey, enum finding_kind kind, const uint32_t *processes,
                           double lost)
{
    struct finding finding = {
        .kind = kind,
        .ranks = phrase_rank_numbers(survey->catalog, processes),
        .seconds = lost / SECOND,
        .share = survey->total.covered > 0 ? MIN(1, lost / survey->total.covered) : NAN,
        .target = {FINDING_VIEW_RANKS, arrlen(processes) ? (int32_t)processes[0] : -1, WIRE_NONE,
                   survey->from, survey->to}};
    arrput(survey->findings, finding);
    return &arrlast(survey->findings);
}

uint32_t *survey_leaders(const struct survey *survey, const double *values)
{
    uint32_t top = 0, *leaders = NULL;
    for (uint32_t id = 0; id < arrlenu(survey->catalog->processes); id++)
        top = values[id] > values[top] ? id : top;
    if (values[top] <= 0)
        return NULL;
    arrput(leaders, top);
    for (uint32_t id = 0; id < arrlenu(survey->catalog->processes); id++)
        if (id != top && values[id] >= values[top] / 3)
            arrput(leaders, id);
    return leaders;
}
