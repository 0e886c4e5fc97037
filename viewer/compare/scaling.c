#include "compare/scaling.h"

#include "base/array.h"
#include "base/text.h"
#include "diagnose/efficiency.h"
#include "profile/run.h"
#include "query/dimension.h"

#include <math.h>
#include <string.h>

/* A path names one region. A bare name does too, unless several have it. */
static bool find_region(const struct scaling *scaling, struct recording *recording, uint32_t *found,
                        struct error *error)
{
    const struct catalog *catalog = recording_catalog(recording);
    int namesakes = 0;
    for (uint32_t id = WIRE_FIRST_ID; id < arrlenu(catalog->regions); id++) {
        char path[DIMENSION_LABEL_SIZE];
        bool exact = !strcmp(dimension_label(catalog, DIMENSION_REGION, id, path), scaling->region);
        if (exact || strcmp(catalog_region(catalog, id)->name, scaling->region) == 0) {
            *found = id;
            namesakes++;
        }
        if (exact)
            return true;
    }
    return namesakes == 1 ||
           error_set(error, "%s has %s region '%s'; 'mpitop report' lists their paths",
                     recording_path(recording), namesakes ? "more than one" : "no",
                     scaling->region);
}

static bool is_crowded(const struct catalog *catalog)
{
    for (size_t node = 0; node < arrlenu(catalog->nodes); node++) {
        const uint32_t *processes = catalog->nodes[node].processes;
        int32_t cpus = arrlen(processes) ? catalog_process(catalog, processes[0])->record.cpus : 0;
        if (cpus > 0 && arrlen(processes) > cpus)
            return true;
    }
    return false;
}

static void add_notes(struct scaling *scaling, char **notes)
{
    for (size_t i = 0; i < arrlenu(notes); i++) {
        bool known = false;
        for (size_t j = 0; j < arrlenu(scaling->notes); j++)
            known |= strcmp(scaling->notes[j], notes[i]) == 0;
        if (!known)
            arrput(scaling->notes, array_text(notes[i]));
    }
    text_free_all(notes);
}

static bool check_run(struct recording *recording, struct error *error)
{
    const struct catalog *catalog = recording_catalog(recording);
    if (arrlen(catalog->steps) != 1)
        return error_set(error,
                         "%s holds %d MPI worlds, and a study needs one in each run; see 'mpitop "
                         "report' on it, in case the launcher is of another MPI",
                         recording_path(recording), (int)arrlen(catalog->steps));
    return run_succeeded(catalog) ||
           error_set(error, "%s is not a whole, successful run (%s), so its time says nothing",
                     recording_path(recording), run_outcome(recording).text);
}

bool scaling_add(struct scaling *scaling, struct recording *recording, struct error *error)
{
    const struct catalog *catalog = recording_catalog(recording);
    struct efficiency_scope scope = {0};
    struct efficiency efficiency;
    if (!check_run(recording, error) ||
        (scaling->region && !find_region(scaling, recording, &scope.region, error)) ||
        !efficiency_measure(recording, scope, &efficiency, error))
        return false;
    struct scaling_run run = {catalog_ranks(catalog),
                              scaling->region ? efficiency.elapsed : (double)run_elapsed(recording),
                              efficiency.load_balance, efficiency.communication,
                              is_crowded(catalog)};
    if (!(run.time > 0) || run.ranks < 1)
        return error_set(error, "%s holds no time to compare", recording_path(recording));
    arrput(scaling->runs, run);
    add_notes(scaling, run_caveats(recording));
    return true;
}

static int by_ranks_and_time(const void *left, const void *right)
{
    const struct scaling_run *a = left, *b = right;
    return a->ranks != b->ranks ? COMPARE(a->ranks, b->ranks) : COMPARE(a->time, b->time);
}

/* The runs are sorted by time. */
static struct scaling_point summarise(const struct scaling_run *runs, size_t count)
{
    const struct scaling_run *low = &runs[(count - 1) / 2], *high = &runs[count / 2];
    struct scaling_run median = {
        low->ranks, (low->time + high->time) / 2, (low->load_balance + high->load_balance) / 2,
        (low->communication + high->communication) / 2, low->crowded || high->crowded};
    return (struct scaling_point){median, count, runs[0].time, .longest = runs[count - 1].time};
}

/*
 * Amdahl's law: time = a + b / ranks, and the serial fraction is a / (a + b). The least squares are
 * of relative errors, or the longest runs alone would decide.
 */
static double fit_strong(const struct scaling_point *points, size_t count)
{
    double uu = 0, uv = 0, vv = 0, su = 0, sv = 0;
    for (size_t i = 0; i < count; i++) {
        double u = points[i].speedup, v = u / (double)points[i].median.ranks;
        uu += u * u, uv += u * v, vv += v * v, su += u, sv += v;
    }
    double a = su * vv - sv * uv, b = sv * uu - su * uv;
    if (a + b <= 0) /* no time on one rank: the runs are far from the law */
        return b < 0 ? 1 : 0;
    return a / (a + b);
}

/* Gustafson's law: speed-up = growth - serial * (growth - 1). Errors are relative to the growth. */
static double fit_weak(const struct scaling_point *points, size_t count)
{
    double xx = 0, xy = 0;
    for (size_t i = 1; i < count; i++) {
        double x = 1 - (double)points[0].median.ranks / (double)points[i].median.ranks;
        xx += x * x;
        xy += x * (1 - points[i].efficiency);
    }
    return xy / xx;
}

static double fit(const struct scaling *scaling, const struct scaling_point *points, size_t count)
{
    return scaling->weak ? fit_weak(points, count) : fit_strong(points, count);
}

static void relate(const struct scaling *scaling, struct scaling_point *point)
{
    const struct scaling_point *base = &scaling->points[0];
    double growth = (double)point->median.ranks / (double)base->median.ranks;
    point->speedup = base->median.time / point->median.time * (scaling->weak ? growth : 1);
    point->efficiency = point->speedup / growth;
    point->serial = point == base ? NAN : fit(scaling, (struct scaling_point[]){*base, *point}, 2);
}

bool scaling_fit(struct scaling *scaling, struct error *error)
{
    struct scaling_run *runs = scaling->runs;
    size_t count = arrlenu(runs);
    if (count)
        qsort(runs, count, sizeof *runs, by_ranks_and_time);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && runs[end].ranks == runs[first].ranks)
            end++;
        arrput(scaling->points, summarise(runs + first, end - first));
        relate(scaling, &arrlast(scaling->points));
    }
    if (arrlen(scaling->points) < 2)
        return error_set(error, "a study needs runs with two or more different numbers of ranks; "
                                "'mpitop diff' compares runs of one size");
    scaling->serial = fmin(fmax(fit(scaling, scaling->points, arrlenu(scaling->points)), 0), 1);
    for (size_t i = 0; i < arrlenu(scaling->points); i++)
        if (scaling->points[i].median.crowded) {
            arrput(scaling->notes,
                   text_format("At %s ranks a node had more ranks than cpus, so the result shows "
                               "the limit of the machine as well as of the program.",
                               human_integer(scaling->points[i].median.ranks).text));
            break;
        }
    return true;
}

double scaling_model(const struct scaling *scaling, double serial, double ranks)
{
    double base = (double)scaling->points[0].median.ranks;
    if (scaling->weak)
        return ranks / base - serial * (ranks / base - 1);
    return (serial + (1 - serial) / base) / (serial + (1 - serial) / ranks);
}

void scaling_free(struct scaling *scaling)
{
    arrfree(scaling->runs);
    arrfree(scaling->points);
    text_free_all(scaling->notes);
}
