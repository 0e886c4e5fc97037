/* Memory that keeps growing after the job has set itself up. */
#include "diagnose/phrase.h"
#include "diagnose/survey.h"

#include "base/array.h"
#include "base/human.h"

#include <math.h>

#define LEAST_TIME   (2 * SECOND)
#define LEAST_GROWTH (32.0 * 1024 * 1024)
#define LEAST_SHARE  0.2 /* of the size before */

/* The first part of the range is left out, and each other must show growth. */
enum { PARTS = SURVEY_PARTS };

/* The resident bytes of each process at the end of a part; NAN where unknown. */
static double *resident_after(struct survey *survey, int part)
{
    size_t count = arrlenu(survey->catalog->processes);
    double *resident = array_zeroed(count + 1, sizeof *resident);
    for (size_t id = 0; id < count; id++)
        resident[id] = NAN;
    const struct wire_batch *moment = survey_moment(survey, part);
    for (ptrdiff_t i = 0; i < arrlen(moment->samples); i++)
        resident[moment->samples[i].process] =
            wire_batch_gauge(moment, &moment->samples[i], 0, WIRE_RESIDENT);
    return resident;
}

static void tell_growth(struct survey *survey, const uint32_t *growing, double *const *resident)
{
    uint32_t id = growing[0];
    double seconds = (double)(survey->to - survey->from) / SECOND * (PARTS - 1) / PARTS;
    struct finding *finding = survey_add(survey, FINDING_MEMORY_GROWTH, growing, NAN);
    finding->text = phrase_sentence(
        "The memory of %s keeps growing, by %s%s a second, to %s.",
        phrase_ranks(survey->catalog, growing).text, phrase_number(arrlenu(growing), "", "up to "),
        human_bytes((resident[PARTS][id] - resident[1][id]) / seconds).text,
        human_bytes(resident[PARTS][id]).text);
    finding->remedy =
        array_text("Look for what each step allocates and never frees, MPI's requests, "
                   "datatypes and communicators included, or for unreceived messages.");
    for (int part = 1; part <= PARTS; part++)
        phrase_evidence(finding, "%s holds %s after %d%% of the time",
                        phrase_rank(survey->catalog, id).text, human_bytes(resident[part][id]).text,
                        100 * part / PARTS);
}

static bool grew(double before, double after)
{
    return after - before >= LEAST_GROWTH && after - before >= LEAST_SHARE * before;
}

static double steady_growth(double *const *resident, size_t id)
{
    double growth = resident[PARTS][id] - resident[1][id];
    bool steady = grew(resident[1][id], resident[PARTS][id]);
    for (int part = 2; part <= PARTS; part++)
        steady &= resident[part][id] - resident[part - 1][id] >= growth / (PARTS - 1) / 4;
    return steady ? growth : 0;
}

static void find_steady_growth(struct survey *survey, double **resident)
{
    size_t count = arrlenu(survey->catalog->processes);
    double *growth = array_zeroed(count + 1, sizeof *growth);
    for (int part = 2; part < PARTS; part++)
        resident[part] = resident_after(survey, part);
    for (size_t id = 0; id < count; id++)
        growth[id] = steady_growth(resident, id);
    uint32_t *growing = survey_leaders(survey, growth);
    if (growing)
        tell_growth(survey, growing, resident);
    arrfree(growing);
    free(growth);
}

void find_memory_growth(struct survey *survey)
{
    if (survey->to - survey->from < LEAST_TIME)
        return;
    double *resident[PARTS + 1] = {
        [1] = resident_after(survey, 1), [PARTS] = resident_after(survey, PARTS)};
    bool any = false;
    for (ptrdiff_t id = 0; id < arrlen(survey->catalog->processes); id++)
        any |= grew(resident[1][id], resident[PARTS][id]);
    if (any)
        find_steady_growth(survey, resident);
    for (int part = 1; part <= PARTS; part++)
        free(resident[part]);
}
