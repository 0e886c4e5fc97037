/* Ranks that keep others waiting: by turns, as a whole node, or each in its own way. */
#include "diagnose/survey.h"

#include "base/array.h"
#include "base/human.h"

#include <math.h>

#define AWAITS(whom) WIRE_BIT(WIRE_AWAITS_##whom)
#define MESSAGES     (AWAITS(SENDER) | AWAITS(RECEIVER) | AWAITS(BOTH) | AWAITS(POLL))
#define COLLECTIVES  (AWAITS(ALL) | AWAITS(CONTRIBUTORS) | AWAITS(NOTHING))

#define TIME_SLICES (20.0 * MILLISECOND)

static const struct pattern {
    enum finding_kind kind;
    unsigned caused, waited; /* the sets of awaits on the culprit's side, and on the waiter's */
    const char *is_late, *are_late;
    const char *remedy;
} patterns[] = {
    {FINDING_LOAD_IMBALANCE, COLLECTIVES, COLLECTIVES, "arrives last", "arrive last",
     "Move work from the late ranks to the others."},
    {FINDING_LATE_SENDER, AWAITS(SENDER), MESSAGES & ~AWAITS(RECEIVER), "sends late", "send late",
     "Even out the work before the send, or send earlier and let the receivers compute between "
     "MPI_Irecv and MPI_Wait."},
    {FINDING_LATE_RECEIVER, AWAITS(RECEIVER), MESSAGES & ~AWAITS(SENDER), "receives late",
     "receive late",
     "Post the receive earlier with MPI_Irecv, or let the senders go on with MPI_Isend."},
    {FINDING_LATE_ROOT, AWAITS(ROOT), AWAITS(ROOT), "comes late as the root", "come late as roots",
     "Share out the work that the root does before the call, or start it early with MPI_Ibcast or "
     "MPI_Iscatter."},
};

enum { PATTERNS = COUNT_OF(patterns) };

struct blame {
    struct survey *survey;
    double *caused[PATTERNS]; /* by process; without what earlier findings have explained */
    double totals[PATTERNS], total;
    double steady; /* the waiting that uneven totals of work explain */
};

static double work_of(const struct survey *survey, uint32_t process)
{
    return survey->processes[process].outside - survey->processes[process].spun;
}

static double mean_work(const struct survey *survey)
{
    return (survey->total.outside - survey->total.spun) / survey->ranks;
}

/* The pattern that makes up nearly all of the blame, or PATTERNS. */
static size_t sole_pattern(const struct survey *survey)
{
    double caused[PATTERNS] = {0}, all = 0;
    for (size_t pattern = 0; pattern < PATTERNS; pattern++)
        all += caused[pattern] = survey_total(survey, STATISTIC_CAUSED, patterns[pattern].caused);
    size_t pattern = 0;
    while (pattern < PATTERNS && caused[pattern] < 0.99 * all)
        pattern++;
    return pattern;
}

static void read_caused(struct blame *blame)
{
    struct survey *survey = blame->survey;
    size_t count = arrlenu(survey->catalog->processes), sole = sole_pattern(survey);
    for (size_t pattern = 0; pattern < PATTERNS; pattern++)
        blame->caused[pattern] = array_zeroed(count, sizeof(double));
    if (sole < PATTERNS) {
        for (size_t id = 0; id < count; id++)
            blame->caused[sole][id] = survey->processes[id].caused;
        return;
    }
    struct spec spec = {SPEC_AXIS(DIMENSION_PROCESS), SPEC_AXIS(DIMENSION_AWAITS),
                        STATISTIC_CAUSED};
    struct table table = survey_query(survey, (struct query){.spec = spec});
    for (size_t pattern = 0; pattern < PATTERNS; pattern++)
        for (size_t row = 0; row < table.rows.count; row++)
            blame->caused[pattern][table_key(&table.rows, row, 0)] =
                survey_sum(&table, STATISTIC_CAUSED, row, patterns[pattern].caused);
    table_free(&table);
}

static double caused_by(const struct blame *blame, uint32_t process)
{
    double caused = 0;
    for (size_t pattern = 0; pattern < PATTERNS; pattern++)
        caused += blame->caused[pattern][process];
    return caused;
}

static struct blame read_blame(struct survey *survey)
{
    struct blame blame = {.survey = survey};
    read_caused(&blame);

    /* Blame has no time within a sample, so the ends of a range cut it less truly than waits. */
    uint32_t count = (uint32_t)arrlenu(survey->catalog->processes);
    double all = 0;
    for (uint32_t id = 0; id < count; id++) {
        all += caused_by(&blame, id);
        blame.steady =
            fmax(blame.steady, (work_of(survey, id) - mean_work(survey)) * survey->ranks);
    }
    double scale = fmin(survey->total.waited / fmax(all, 1), 2);

    for (size_t pattern = 0; pattern < PATTERNS; pattern++) {
        double real = scale * survey_real_share(survey, patterns[pattern].waited);
        for (uint32_t id = 0; id < count; id++)
            blame.totals[pattern] += blame.caused[pattern][id] *= real;
        blame.total += blame.totals[pattern];
    }
    return blame;
}

/* A burst has no end while it lasts, so it goes by its beginning. */
struct burst_name {
    uint32_t region, after;
};

struct burst {
    struct burst_name key;
    double time, caused;
    uint32_t until;
    double until_time;
};

/* The rows of a table are as those of a survey's places. Returns a stb_ds map. */
static struct burst *list_bursts(const struct table *table)
{
    struct burst *bursts = NULL;
    for (size_t row = 0; row < table->rows.count; row++) {
        if (table_key(&table->rows, row, SURVEY_TYPE) >= WIRE_FIRST_ID)
            continue;
        struct burst_name name = {(uint32_t)table_key(&table->rows, row, SURVEY_REGION),
                                  (uint32_t)table_key(&table->rows, row, SURVEY_AFTER)};
        if (hmgeti(bursts, name) < 0)
            hmputs(bursts, (struct burst){.key = name});
        struct burst *burst = hmgetp(bursts, name);
        double time = survey_sum(table, STATISTIC_TIME, row, ~0U);
        burst->time += time;
        burst->caused += survey_sum(table, STATISTIC_CAUSED, row, ~0U);
        uint32_t until = (uint32_t)table_key(&table->rows, row, SURVEY_UNTIL);
        if (until != WIRE_NONE && time > burst->until_time) {
            burst->until = until;
            burst->until_time = time;
        }
    }
    return bursts;
}

/* The collector has charged the waiting to bursts, so the one with the most is the cause. */
static struct burst most_blamed(const struct table *table)
{
    struct burst *bursts = list_bursts(table), best = {0};
    for (ptrdiff_t i = 0; i < hmlen(bursts); i++)
        best = bursts[i].caused > best.caused ? bursts[i] : best;
    hmfree(bursts);
    return best;
}

static struct phrase describe(const struct survey *survey, struct burst burst)
{
    return phrase_burst(survey->catalog, burst.key.region, burst.key.after, burst.until);
}

/* The burst in which a process most exceeds the others, and in `usual` their mean time there. */
static struct burst culprit_burst(struct survey *survey, uint32_t process, double *usual)
{
    struct spec spec = {survey->places.rows.split, survey->places.columns.split, STATISTIC_TIME};
    struct filter filters[] = {FILTER_IS(DIMENSION_PROCESS, process), FILTER_MPI_THREADS};
    struct table table =
        survey_query(survey, (struct query){spec, WIRE_BIT(STATISTIC_CAUSED), filters,
                                            .filter_count = COUNT_OF(filters)});
    struct burst own = most_blamed(&table), *all = list_bursts(&survey->places);
    *usual = all ? (hmgets(all, own.key).time - own.time) / fmax(survey->ranks - 1, 1) : 0;
    hmfree(all);
    table_free(&table);
    return own;
}

/* Adds a finding about waiting in the set `awaits`, and writes "4.1 s in MPI_Recv at a.c:8". */
static struct finding *add_finding(struct survey *survey, enum finding_kind kind,
                                   const uint32_t *culprits, double lost, unsigned awaits,
                                   struct phrase *waiting)
{
    struct finding *finding = survey_add(survey, kind, culprits, lost);
    finding->estimated = table_is_estimate(survey_total(survey, STATISTIC_WAIT, awaits),
                                           survey_total(survey, STATISTIC_GUESSED, awaits));
    finding->target.view = FINDING_VIEW_TIMELINE;
    *waiting = phrase("a total of %s%s", finding->estimated ? "about " : "", human_time(lost).text);

    struct survey_call call = survey_top(survey, STATISTIC_WAIT, awaits);
    if (call.most <= 0)
        return finding;
    finding->target.site = call.site;
    *waiting =
        phrase("%s%s in %s", waiting->text, call.most < 0.8 * lost ? ", most" : "", call.name.text);
    phrase_evidence(finding, "%s takes %s, of which %s is waiting", call.name.text,
                    human_time(call.time).text, human_time(call.most).text);
    return finding;
}

static void add_efficiency(struct survey *survey, struct finding *finding, unsigned awaits)
{
    phrase_evidence(finding, "Load balance is %s, communication efficiency %s",
                    human_percent(survey->efficiency.load_balance).text,
                    human_percent(survey->efficiency.communication).text);
    if (finding->estimated)
        phrase_evidence(finding, "%s of this waiting is estimated from the shortest calls",
                        human_percent(survey_total(survey, STATISTIC_GUESSED, awaits) /
                                      survey_total(survey, STATISTIC_WAIT, awaits))
                            .text);
}

/* The work is even, yet most ranks are idle at any time, because each needs another's result. */
static bool find_serialization(struct blame *blame)
{
    struct survey *survey = blame->survey;
    double working = mean_work(survey) * survey->ranks / survey->efficiency.elapsed;
    bool by_messages = blame->totals[0] < blame->total * 0.6;
    if (blame->steady > blame->total / 3 || working < 0.5 ||
        !(working < 1.15 || (by_messages && working < 0.5 * survey->ranks)))
        return false;

    uint32_t *culprits = NULL;
    for (uint32_t id = 0; id < arrlenu(survey->catalog->processes); id++)
        if (work_of(survey, id) >= mean_work(survey) / 3)
            arrput(culprits, id);
    struct phrase waiting;
    struct finding *finding =
        add_finding(survey, FINDING_SERIALIZATION, culprits, blame->total, ~0U, &waiting);
    finding->text = phrase_sentence(
        "The ranks take turns%s: on average %.1f of %s work at a time, and they wait %s.",
        describe(survey, most_blamed(&survey->places)).text, working,
        human_integer((int64_t)survey->ranks).text, waiting.text);
    finding->remedy = array_text("Break the chain: send before computing, pass the work on in "
                                 "smaller pieces, or use a collective such as MPI_Scan.");
    add_efficiency(survey, finding, ~0U);
    arrfree(culprits);
    return true;
}

/* The least and the mean work of a node's ranks. */
struct node_work {
    double least, mean, caused;
    size_t ranks;
};

static struct node_work node_work(const struct blame *blame, const struct catalog_node *node)
{
    struct node_work work = {.least = INFINITY};
    for (ptrdiff_t i = 0; i < arrlen(node->processes); i++) {
        uint32_t id = node->processes[i];
        if (blame->survey->processes[id].covered <= 0)
            continue;
        work.least = fmin(work.least, work_of(blame->survey, id));
        work.mean += work_of(blame->survey, id);
        work.caused += caused_by(blame, id);
        work.ranks++;
    }
    work.mean /= (double)MAX(work.ranks, 1);
    return work;
}

static void report_slow_node(struct blame *blame, const struct catalog_node *node,
                             struct node_work work, double elsewhere)
{
    struct survey *survey = blame->survey;
    struct phrase waiting;
    struct finding *finding =
        add_finding(survey, FINDING_SLOW_NODE, node->processes, work.caused, ~0U, &waiting);
    finding->target.view = FINDING_VIEW_NODES;
    finding->text = phrase_sentence(
        "All %zu ranks on %s compute %.2fx as long as those elsewhere; the others wait %s.",
        work.ranks, node->host, work.mean / elsewhere, waiting.text);
    finding->remedy = array_text(
        "Look on that node for other processes, a lower clock or missing memory, or leave it out "
        "of the job. If the slowness follows the ranks to another node, it is their work.");
    phrase_evidence(finding, "Its ranks compute %s on average and at least %s; the others %s",
                    human_time(work.mean).text, human_time(work.least).text,
                    human_time(elsewhere).text);
    add_efficiency(survey, finding, ~0U);

    for (size_t pattern = 0; pattern < PATTERNS; pattern++) {
        for (ptrdiff_t i = 0; i < arrlen(node->processes); i++) {
            blame->totals[pattern] -= blame->caused[pattern][node->processes[i]];
            blame->caused[pattern][node->processes[i]] = 0;
        }
    }
    blame->total -= work.caused;
}

/* One node causes most of the waiting, and even its quickest rank is slow. */
static void find_slow_node(struct blame *blame)
{
    const struct survey *survey = blame->survey;
    for (ptrdiff_t i = 0; i < arrlen(survey->catalog->nodes); i++) {
        struct node_work work = node_work(blame, &survey->catalog->nodes[i]);
        double others = survey->ranks - (double)work.ranks;
        if (work.ranks < 2 || others < 1 || work.caused < blame->total / 2 ||
            !survey_matters(survey, work.caused))
            continue;
        double elsewhere =
            (mean_work(survey) * survey->ranks - work.mean * (double)work.ranks) / others;
        if (work.least >= 1.05 * elsewhere &&
            work.least - elsewhere >= (work.mean - elsewhere) / 2) {
            report_slow_node(blame, &survey->catalog->nodes[i], work, elsewhere);
            return;
        }
    }
}

static void report_steady(struct survey *survey, struct finding *finding,
                          const struct pattern *pattern, const uint32_t *culprits,
                          const char *waiting)
{
    const struct catalog *catalog = survey->catalog;
    double usual;
    struct burst burst = culprit_burst(survey, culprits[0], &usual);
    struct phrase where = describe(survey, burst);
    double ratio = work_of(survey, culprits[0]) / mean_work(survey);
    size_t count = arrlenu(culprits);
    bool overworked = ratio >= 1.05;
    for (size_t i = 0; i < count; i++)
        overworked &= work_of(survey, culprits[i]) > mean_work(survey);
    struct phrase deed =
        pattern->kind == FINDING_LOAD_IMBALANCE && overworked
            ? phrase("%s %.1fx the mean,", phrase_number(count, "computes", "compute up to"), ratio)
            : phrase("%s, held up", phrase_number(count, pattern->is_late, pattern->are_late));
    if (!*where.text)
        where = phrase(" outside MPI");
    finding->text =
        phrase_sentence("%s %s%s; the others wait %s.", phrase_ranks(catalog, culprits).text,
                        deed.text, where.text, waiting);
    finding->remedy = array_text(pattern->remedy);
    if (burst.time > 0)
        phrase_evidence(finding, "%s spends %s%s, the others %s on average",
                        phrase_rank(catalog, culprits[0]).text, human_time(burst.time).text,
                        where.text, human_time(usual).text);
}

static void report_moving(const struct survey *survey, struct finding *finding,
                          const uint32_t *culprits, const char *waiting)
{
    finding->text = phrase_sentence("The slowest rank keeps changing among %s; the others wait %s.",
                                    phrase_ranks(survey->catalog, culprits).text, waiting);
    finding->remedy =
        array_text("The totals are even, so another fixed split will not help: balance each step, "
                   "synchronize less often, or overlap the waiting with nonblocking calls.");
}

/* Ranks that share cpus make each other late in turn, by about a time slice. */
static bool is_scheduling(const struct survey *survey, const struct pattern *pattern)
{
    struct survey_call call = survey_top(survey, STATISTIC_WAIT, pattern->waited);
    return survey->shares_cpus && call.most > 0 &&
           call.most < TIME_SLICES * survey_sum(&survey->places, STATISTIC_COUNT, call.row,
                                                pattern->waited & ~AWAITS(POLL));
}

static void report_pattern(struct blame *blame, size_t index)
{
    enum { MOST_CULPRITS = 3 };
    struct survey *survey = blame->survey;
    const struct pattern *pattern = &patterns[index];
    uint32_t *culprits = survey_leaders(survey, blame->caused[index]);
    bool even = blame->steady < blame->total / 2;
    if (!culprits || (even && is_scheduling(survey, pattern))) {
        arrfree(culprits);
        return;
    }
    struct phrase waiting;
    struct finding *finding = add_finding(survey, pattern->kind, culprits, blame->totals[index],
                                          pattern->waited, &waiting);
    if (even && arrlen(culprits) > 1)
        report_moving(survey, finding, culprits, waiting.text);
    else
        report_steady(survey, finding, pattern, culprits, waiting.text);
    for (ptrdiff_t i = 0; i < MIN(arrlen(culprits), MOST_CULPRITS); i++)
        phrase_evidence(finding, "%s is the first cause of %s; it computes %s, the mean is %s",
                        phrase_rank(survey->catalog, culprits[i]).text,
                        human_time(blame->caused[index][culprits[i]]).text,
                        human_time(work_of(survey, culprits[i])).text,
                        human_time(mean_work(survey)).text);
    add_efficiency(survey, finding, pattern->waited);
    arrfree(culprits);
}

void find_waiting(struct survey *survey)
{
    if (!survey_matters(survey, survey->total.waited))
        return;
    struct blame blame = read_blame(survey);
    if (survey_matters(survey, blame.total) && !find_serialization(&blame)) {
        find_slow_node(&blame);
        for (size_t pattern = 0; pattern < PATTERNS && survey_matters(survey, blame.total);
             pattern++)
            if (blame.totals[pattern] >= blame.total / PATTERNS ||
                survey_matters(survey, blame.totals[pattern]))
                report_pattern(&blame, pattern);
    }
    for (size_t pattern = 0; pattern < PATTERNS; pattern++)
        free(blame.caused[pattern]);
}
