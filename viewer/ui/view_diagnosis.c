/* A view's efficiencies and findings, kept for as long as its range stays. */
#include "ui/view.h"

#include "diagnose/hang.h"
#include "ui/present.h"

#include <math.h>

static const struct efficiency unknown_efficiency = {NAN, NAN, NAN, NAN};

static struct efficiency_scope efficiency_scope(const struct view *view)
{
    return (struct efficiency_scope){view->range.from, view->range.to, WIRE_NONE};
}

struct efficiency view_efficiency(struct view *view)
{
    struct error error;
    if (interval_same(view->efficiency.range, view->range))
        return view->efficiency.whole;
    view->efficiency.range = view->range;
    arrclear(view->efficiency.curve);
    arrclear(view->efficiency.regions);
    if (!efficiency_measure(view->recording, efficiency_scope(view), &view->efficiency.whole,
                            &error))
        view->efficiency.whole = unknown_efficiency;
    return view->efficiency.whole;
}

struct efficiency view_efficiency_in(struct view *view, uint32_t region)
{
    struct error error;
    view_efficiency(view);
    if (arrlen(view->efficiency.regions) == 0)
        efficiency_by_region(view->recording, view->range.from, view->range.to,
                             &view->efficiency.regions, &error);
    return region < arrlenu(view->efficiency.regions) ? view->efficiency.regions[region]
                                                      : unknown_efficiency;
}

const struct efficiency *view_efficiency_curve(struct view *view, int bins)
{
    struct error error;
    view_efficiency(view);
    if (arrlen(view->efficiency.curve) == bins)
        return view->efficiency.curve;
    arrsetlen(view->efficiency.curve, bins);
    if (!efficiency_curve(view->recording, efficiency_scope(view), bins, view->efficiency.curve,
                          &error))
        for (int bin = 0; bin < bins; bin++)
            view->efficiency.curve[bin] = unknown_efficiency;
    return view->efficiency.curve;
}

static bool stuck_now(struct view *view)
{
    struct finding hang;
    if (playback_has_selection(&view->playback) ||
        !hang_find(view->catalog, present_moment(view), &hang))
        return false;
    finding_free(&hang);
    return true;
}

const struct diagnosis *view_diagnosis(struct view *view)
{
    struct diagnosis *diagnosis = &view->diagnosis;
    bool stuck = stuck_now(view);
    if (stuck != diagnosis->stuck) /* news that must not wait for its turn */
        diagnosis->pace = (struct pace){0};
    diagnosis->stuck = stuck;
    diagnosis->wanted = true;
    return diagnosis->known ? diagnosis : NULL;
}

bool view_diagnosis_due(const struct view *view)
{
    const struct diagnosis *diagnosis = &view->diagnosis;
    if (!diagnosis->wanted || !diagnosis->known)
        return diagnosis->wanted;
    return !interval_same(diagnosis->range, playback_range(&view->playback)) &&
           (!playback_moving(&view->playback) ||
            pace_due(diagnosis->pace, view->playback.following, view->clock, SECOND, 15 * SECOND));
}

void view_diagnose(struct view *view, const struct recording_cancel *cancel)
{
    int64_t start = pace_cpu_time();
    struct diagnosis fresh = {.range = playback_range(&view->playback),
                              .known = true,
                              .wanted = true,
                              .stuck = view->diagnosis.stuck};
    recording_cancel_when(view->recording, cancel);
    findings_collect(view->recording, fresh.range.from, fresh.range.to, &fresh.findings,
                     &fresh.error);
    recording_cancel_when(view->recording, NULL);
    if (cancel && cancel->wanted(cancel->context)) {
        findings_free(fresh.findings);
        return;
    }
    fresh.pace = (struct pace){view->clock, pace_cpu_time() - start};
    findings_free(view->diagnosis.findings);
    view->diagnosis = fresh;
}
