#include "diagnose/findings.h"

#include "base/array.h"
#include "diagnose/hang.h"
#include "diagnose/survey.h"

static void (*const detectors[])(struct survey *survey) = {
    find_ending,         find_wrong_launcher, find_missing_ranks, find_crowding,      find_waiting,
    find_small_messages, find_polling,        find_costly_calls,  find_memory_growth,
};

bool findings_collect(struct recording *recording, int64_t from, int64_t to,
                      struct finding **findings, struct error *error)
{
    int64_t end = from || to ? MIN(to, recording_end(recording)) : recording_end(recording);
    struct survey survey = {recording,
                            recording_catalog(recording),
                            from,
                            to,
                            .at_end = end == recording_end(recording),
                            .error = error};
    efficiency_narrow(recording, &survey.from, &survey.to);
    recording_moment(recording, end, &survey.moment);

    /* The waiting in a hang, or after a rank has failed, would drown all else. */
    struct finding hang;
    if (hang_find(survey.catalog, &survey.moment, &hang)) {
        arrput(survey.findings, hang);
        survey.to = CLAMP(hang.target.from, survey.from, survey.to);
    }
    for (ptrdiff_t id = 0; id < arrlen(survey.catalog->processes); id++) {
        const struct wire_process *process = &survey.catalog->processes[id].record;
        if (process->ending > WIRE_ENDING_FINALIZED && arrlen(survey.catalog->steps) == 1)
            survey.to = CLAMP(process->end, survey.from, survey.to);
    }
    survey_read(&survey);
    for (size_t i = 0; i < COUNT_OF(detectors); i++)
        detectors[i](&survey);
    findings_sort(survey.findings);

    findings_free(*findings);
    *findings = survey.findings;
    survey_free(&survey);
    return !survey.failed;
}
