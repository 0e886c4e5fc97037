/* Time spent in the calls themselves: for small messages, to poll, or for any other reason. */
#include "diagnose/survey.h"

#include "base/array.h"
#include "base/human.h"

enum {
    SMALL_BYTES = 1024, /* the largest class of small messages starts here */
    SMALL_RATE = 5000,  /* calls a second, on the busiest rank */
};

#define COSTLY_PER_RANK (250.0 * MILLISECOND)

#define POLLS    WIRE_BIT(WIRE_AWAITS_POLL)
#define BLOCKING (~(POLLS | WIRE_BIT(WIRE_AWAITS_NOTHING)))

static bool busy_with_calls(const struct survey *survey, double calls)
{
    return calls * SECOND >= SMALL_RATE * survey->efficiency.elapsed;
}

/* Points a finding at the call with the most of a statistic, and names that call. */
static struct phrase aim_at_call(const struct survey *survey, struct finding *finding,
                                 enum statistic statistic, unsigned awaits)
{
    struct survey_call call = survey_top(survey, statistic, awaits);
    if (call.most > 0) {
        finding->target.view = FINDING_VIEW_CALLS;
        finding->target.site = call.site;
        phrase_evidence(finding, "%s: %s calls of %s on average", call.name.text,
                        human_integer((int64_t)call.count).text,
                        human_time(call.time / MAX(call.count, 1)).text);
    }
    return call.name;
}

/* survey_leaders() of a statistic, in a table with a row for each process. */
static uint32_t *leaders_in(const struct survey *survey, const struct table *table,
                            enum statistic statistic)
{
    double *values = array_zeroed(arrlenu(survey->catalog->processes), sizeof *values);
    for (size_t row = 0; row < table->rows.count; row++)
        values[table_key(&table->rows, row, 0)] = table_value(table, statistic, row, 0);
    uint32_t *leaders = survey_leaders(survey, values);
    free(values);
    return leaders;
}

struct traffic {
    struct table table; /* by process */
    double calls, time, wait, messages, sent;
    double busiest; /* the most calls of one rank */
};

static struct traffic read_small_traffic(struct survey *survey)
{
    struct filter filters[] = {{DIMENSION_SIZE, WIRE_SIZE_EMPTY, wire_size_class(SMALL_BYTES)},
                               {DIMENSION_KIND, WIRE_KIND_POINT_TO_POINT, WIRE_KIND_COLLECTIVE},
                               {DIMENSION_AWAITS, WIRE_AWAITS_NOTHING, WIRE_AWAITS_POLL - 1}};
    struct query query = {.spec = {SPEC_AXIS(DIMENSION_PROCESS), .statistic = STATISTIC_TIME},
                          .also = WIRE_BIT(STATISTIC_COUNT) | WIRE_BIT(STATISTIC_WAIT) |
                                  WIRE_BIT(STATISTIC_MESSAGES) | WIRE_BIT(STATISTIC_SENT),
                          .filters = filters,
                          .filter_count = COUNT_OF(filters)};
    struct table table = survey_query(survey, query);
    struct traffic traffic = {.table = table};
    for (size_t row = 0; row < table.rows.count; row++) {
        traffic.calls += table_value(&table, STATISTIC_COUNT, row, 0);
        traffic.messages += table_value(&table, STATISTIC_MESSAGES, row, 0);
        traffic.time += table_value(&table, STATISTIC_TIME, row, 0);
        traffic.wait += table_value(&table, STATISTIC_WAIT, row, 0);
        traffic.sent += table_value(&table, STATISTIC_SENT, row, 0);
        traffic.busiest = MAX(traffic.busiest, table_value(&table, STATISTIC_COUNT, row, 0));
    }
    return traffic;
}

static void report_small_messages(struct survey *survey, const struct traffic *traffic, double lost)
{
    bool messages = traffic->messages >= traffic->calls / 8;
    uint32_t *causes =
        leaders_in(survey, &traffic->table, messages ? STATISTIC_MESSAGES : STATISTIC_COUNT);
    struct finding *finding = survey_add(survey, FINDING_SMALL_MESSAGES, causes, lost);
    struct phrase call = messages ? aim_at_call(survey, finding, STATISTIC_MESSAGES, ~POLLS)
                                  : aim_at_call(survey, finding, STATISTIC_COUNT, BLOCKING);
    double count = messages ? traffic->messages : traffic->calls;
    finding->text =
        phrase_sentence("%s %s %s %s of %s on average, which cost %s, as in %s.",
                        phrase_ranks(survey->catalog, causes).text,
                        messages ? phrase_number(arrlenu(causes), "sends", "send")
                                 : phrase_number(arrlenu(causes), "makes", "make"),
                        human_count(count).text, messages ? "messages" : "collective calls",
                        human_bytes(traffic->sent / count).text, human_time(lost).text, call.text);
    finding->remedy = array_text("Each call costs about the same whatever it carries: pack many "
                                 "values into one message or one collective.");
    phrase_evidence(finding, "The busiest rank makes %s calls a second with under %s each",
                    human_count(traffic->busiest * SECOND / survey->efficiency.elapsed).text,
                    human_bytes(2 * SMALL_BYTES).text);
    arrfree(causes);
}

void find_small_messages(struct survey *survey)
{
    double busiest = 0;
    for (ptrdiff_t id = 0; id < arrlen(survey->catalog->processes); id++)
        busiest = MAX(busiest, survey->processes[id].calls);
    double real = survey_real_share(survey, ~0U);
    if (!survey->places.rows.count || !busy_with_calls(survey, busiest))
        return;

    /* Waiting for another rank's work is not the messages' fault. */
    struct traffic traffic = read_small_traffic(survey);
    double lost = traffic.time - traffic.wait * real;
    if (busy_with_calls(survey, traffic.busiest) && survey_matters(survey, lost))
        report_small_messages(survey, &traffic, lost);
    table_free(&traffic.table);
}

static uint32_t *read_pollers(struct survey *survey)
{
    struct filter polls = FILTER_IS(DIMENSION_AWAITS, WIRE_AWAITS_POLL);
    struct spec spec = {SPEC_AXIS(DIMENSION_PROCESS), .statistic = STATISTIC_TIME};
    struct table table =
        survey_query(survey, (struct query){spec, .filters = &polls, .filter_count = 1});
    uint32_t *pollers = leaders_in(survey, &table, STATISTIC_TIME);
    table_free(&table);
    return pollers;
}

void find_polling(struct survey *survey)
{
    double lost = survey->total.spun + survey_total(survey, STATISTIC_TIME, POLLS);
    double waited = survey->total.spun + survey_total(survey, STATISTIC_WAIT, POLLS);
    if (!survey_matters(survey, lost))
        return;

    uint32_t *pollers = read_pollers(survey);
    struct finding *finding = survey_add(survey, FINDING_POLLING, pollers, lost);
    struct phrase call = aim_at_call(survey, finding, STATISTIC_COUNT, POLLS);
    finding->estimated = table_is_estimate(lost, survey->total.spun);
    finding->text = phrase_sentence("%s %s a total of %s on polls that find nothing, as in %s.",
                                    phrase_ranks(survey->catalog, pollers).text,
                                    phrase_number(arrlenu(pollers), "spends", "spend"),
                                    human_time(lost).text, call.text);
    finding->remedy = array_text("Do more work between the polls, or, if there is none to do, "
                                 "block in MPI_Wait or MPI_Probe.");
    if (waited > lost / 10)
        phrase_evidence(finding, "%s of it is a spin, and also counts as waiting for a late rank",
                        human_time(waited).text);
    arrfree(pollers);
}

static const char *const kind_remedies[WIRE_KINDS] = {
    [WIRE_KIND_POINT_TO_POINT] = "Send less, overlap the transfers with work, or place ranks that "
                                 "exchange much on one node.",
    [WIRE_KIND_COLLECTIVE] =
        "Call it less often or with less data, or overlap it with work by its nonblocking form.",
    [WIRE_KIND_ONE_SIDED] = "One-sided calls may wait until the target enters MPI: let it do so "
                            "more often, or turn on the library's asynchronous progress.",
    [WIRE_KIND_IO] = "Write less or less often, use collective I/O with large pieces, and check "
                     "the file's striping.",
    [WIRE_KIND_MANAGEMENT] = "Make communicators, datatypes and windows once, outside the loop.",
};

/* Much of the time is in MPI, and no other finding says why. */
void find_costly_calls(struct survey *survey)
{
    double lost = 0, most = 0;
    enum wire_kind top = WIRE_KIND_POINT_TO_POINT;
    for (enum wire_kind kind = top; kind < WIRE_KIND_LIFECYCLE; kind++) {
        lost += survey->by_kind[kind];
        if (survey->by_kind[kind] > most)
            most = survey->by_kind[top = kind];
    }
    double explained = 0;
    for (ptrdiff_t i = 0; i < arrlen(survey->findings); i++) {
        if (survey->findings[i].kind == FINDING_OVERSUBSCRIBED)
            return;
        if (survey->findings[i].kind >= FINDING_SLOW_NODE)
            explained += survey->findings[i].seconds * SECOND;
    }
    lost -= explained;
    if (lost < survey->total.covered / 3 || lost <= COSTLY_PER_RANK * survey->ranks)
        return;

    size_t count = arrlenu(survey->catalog->processes);
    double *times = array_zeroed(count, sizeof *times);
    for (size_t id = 0; id < count; id++)
        times[id] = survey->processes[id].covered - survey->processes[id].outside -
                    (explained > 0 ? survey->processes[id].waited : 0);
    uint32_t *callers = survey_leaders(survey, times);
    struct finding *finding = survey_add(survey, FINDING_COSTLY_CALLS, callers, lost);
    struct phrase call = aim_at_call(survey, finding, STATISTIC_TIME, ~0U);
    finding->text = phrase_sentence(
        "%s %s a total of %s in MPI that no late rank accounts for, above all in %s.",
        phrase_ranks(survey->catalog, callers).text,
        phrase_number(arrlenu(callers), "spends", "spend"), human_time(lost).text, call.text);
    finding->remedy = array_text(kind_remedies[top]);
    arrfree(callers);
    free(times);
}
