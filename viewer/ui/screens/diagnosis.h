/* The efficiencies and findings on screen, kept for as long as the range stays. */
#pragma once

#include "diagnose/efficiency.h"
#include "diagnose/findings.h"
#include "profile/profile.h"
#include "ui/screens/playback.h"
#include "ui/screens/throttle.h"

/* All zero knows nothing. */
struct diagnosis {
    struct finding *findings;
    struct interval range;
    bool known;  /* the findings are for the range shown, or for one a little shorter */
    bool wanted; /* by the last draw */
    bool stuck;  /* there was a hang at the end of the range */
    struct error error;
    struct throttle throttle;

    struct interval measured; /* the range of the efficiencies */
    struct efficiency whole, *curve, *regions;
};

void diagnosis_free(struct diagnosis *diagnosis);

/* Over a profile's range, for the whole job. `region` may be WIRE_NONE. */
struct efficiency diagnosis_efficiency(struct diagnosis *diagnosis, const struct profile *profile,
                                       uint32_t region);
const struct efficiency *diagnosis_curve(struct diagnosis *diagnosis, const struct profile *profile,
                                         int bins);

/* Asks for the findings. They are NULL until they are known. */
const struct finding *diagnosis_findings(struct diagnosis *diagnosis, struct profile *profile);

/* Whether they should be renewed, which may take longer than a key may. */
bool diagnosis_due(const struct diagnosis *diagnosis, const struct playback *playback,
                   int64_t clock);

/* If it is cancelled, they stay as they were, and due. `cancel` may be NULL. */
void diagnosis_renew(struct diagnosis *diagnosis, struct recording *recording,
                     struct interval range, int64_t clock, const struct recording_cancel *cancel);
