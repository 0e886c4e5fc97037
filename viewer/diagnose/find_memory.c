/* Memory that keeps growing after the job has set itself up. */
#include "diagnose/survey.h"

#include "base/array.h"
#include "base/human.h"
#include "profile/moment.h"

#include <math.h>

#define LEAST_TIME   (2 * SECOND)
#define LEAST_GROWTH (32.0 * 1024 * 1024)
#define LEAST_SHARE  0.2 /* of the size before */

/* The first part of the range is left out, and each other must show growth. */
enum { PARTS = SURVEY_PARTS };

/* The resident bytes of a process at the end of a part; NAN if unknown. */
static double resident(struct survey *survey, int part, uint32_t process)
{
    const struct wire_batch *moment = survey_moment(survey, part);
    return wire_batch_gauge(moment, moment_sample(moment, process), 0, WIRE_RESIDENT);
}

static void report_growth(struct survey *survey, const uint32_t *growing, const double *growth)
{
    uint32_t id = growing[0];
    double seconds = (double)(survey->to - survey->from) / SECOND * (PARTS - 1) / PARTS;
    struct finding *finding = survey_add(survey, FINDING_MEMORY_GROWTH, growing, NAN);
    finding->text = phrase_sentence(
        "The memory of %s keeps growing, by %s%s a second, to %s.",
        phrase_ranks(survey->catalog, growing).text, phrase_number(arrlenu(growing), "", "up to "),
        human_bytes(growth[id] / seconds).text, human_bytes(resident(survey, PARTS, id)).text);
    finding->remedy =
        array_text("Look for what each step allocates and never frees, MPI's requests, "
                   "datatypes and communicators included, or for unreceived messages.");
    for (int part = 1; part <= PARTS; part++)
        phrase_evidence(finding, "%s holds %s after %d%% of the time",
                        phrase_rank(survey->catalog, id).text,
                        human_bytes(resident(survey, part, id)).text, 100 * part / PARTS);
}

/* How much a process has grown, if that is much and steady; else 0. */
static double steady_growth(struct survey *survey, uint32_t id)
{
    double before = resident(survey, 1, id), growth = resident(survey, PARTS, id) - before;
    bool steady = growth >= LEAST_GROWTH && growth >= LEAST_SHARE * before;
    for (int part = 2; part <= PARTS && steady; part++)
        steady =
            resident(survey, part, id) - resident(survey, part - 1, id) >= growth / (PARTS - 1) / 4;
    return steady ? growth : 0;
}

void find_memory_growth(struct survey *survey)
{
    uint32_t count = (uint32_t)arrlenu(survey->catalog->processes);
    if (survey->to - survey->from < LEAST_TIME)
        return;
    double *growth = array_zeroed(count, sizeof *growth);
    for (uint32_t id = 0; id < count; id++)
        growth[id] = steady_growth(survey, id);
    uint32_t *growing = survey_leaders(survey, growth);
    if (growing)
        report_growth(survey, growing, growth);
    arrfree(growing);
    free(growth);
}
