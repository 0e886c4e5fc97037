#include "ui/screens/diagnosis.h"

#include "base/array.h"
#include "diagnose/hang.h"

#include <math.h>

void diagnosis_free(struct diagnosis *diagnosis)
{
    findings_free(diagnosis->findings);
    arrfree(diagnosis->curve);
    arrfree(diagnosis->regions);
}

struct efficiency diagnosis_efficiency(struct diagnosis *diagnosis, const struct profile *profile,
                                       uint32_t region)
{
    struct interval range = profile->range;
    struct error error;
    if (!interval_same(diagnosis->measured, range)) {
        diagnosis->measured = range;
        arrclear(diagnosis->curve);
        arrclear(diagnosis->regions);
        efficiency_measure(profile->recording,
                           (struct efficiency_scope){range.from, range.to, WIRE_NONE},
                           &diagnosis->whole, &error);
    }
    if (region == WIRE_NONE)
        return diagnosis->whole;
    if (arrlen(diagnosis->regions) == 0)
        efficiency_by_region(profile->recording, range.from, range.to, &diagnosis->regions, &error);
    return region < arrlenu(diagnosis->regions) ? diagnosis->regions[region]
                                                : (struct efficiency){NAN, NAN, NAN, NAN};
}

const struct efficiency *diagnosis_curve(struct diagnosis *diagnosis, const struct profile *profile,
                                         int bins)
{
    struct efficiency_scope scope = {profile->range.from, profile->range.to, WIRE_NONE};
    diagnosis_efficiency(diagnosis, profile, WIRE_NONE);
    if (arrlen(diagnosis->curve) != bins) {
        arrsetlen(diagnosis->curve, bins);
        efficiency_curve(profile->recording, scope, bins, diagnosis->curve, &(struct error){0});
    }
    return diagnosis->curve;
}

const struct finding *diagnosis_findings(struct diagnosis *diagnosis, struct profile *profile)
{
    struct finding hang;
    bool stuck = !profile->selected && hang_find(profile->catalog, profile_now(profile), &hang);
    if (stuck)
        finding_free(&hang);
    if (stuck != diagnosis->stuck) /* news that must not wait for its turn */
        diagnosis->throttle = (struct throttle){0};
    diagnosis->stuck = stuck;
    diagnosis->wanted = true;
    return diagnosis->known ? diagnosis->findings : NULL;
}

bool diagnosis_due(const struct diagnosis *diagnosis, const struct playback *playback,
                   int64_t clock)
{
    if (!diagnosis->wanted || !diagnosis->known)
        return diagnosis->wanted;
    return !interval_same(diagnosis->range, playback_range(playback)) &&
           (!playback_moving(playback) ||
            throttle_due(diagnosis->throttle, playback->following, clock, SECOND, 15 * SECOND));
}

void diagnosis_renew(struct diagnosis *diagnosis, struct recording *recording,
                     struct interval range, int64_t clock, const struct recording_cancel *cancel)
{
    int64_t start = host_clock(CLOCK_THREAD_CPUTIME_ID);
    struct finding *findings = NULL;
    struct error error = {""};
    recording_cancel_when(recording, cancel);
    findings_collect(recording, range.from, range.to, &findings, &error);
    recording_cancel_when(recording, NULL);
    if (cancel && cancel->wanted(cancel->context)) {
        findings_free(findings);
        return;
    }
    findings_free(diagnosis->findings);
    diagnosis->findings = findings;
    diagnosis->range = range;
    diagnosis->known = true;
    diagnosis->error = error;
    diagnosis->throttle = (struct throttle){clock, host_clock(CLOCK_THREAD_CPUTIME_ID) - start};
}
