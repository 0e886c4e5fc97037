/* What a late rank was doing that the others were not. */
#pragma once

#include "diagnose/phrase.h"
#include "diagnose/survey.h"

struct culprit_stretch {
    struct phrase where; /* as from phrase_stretch(); empty if unknown */
    double time, usual;  /* spent there by the rank, and by another on average */
};

/* The stretch of code in which a process most exceeds the others. Takes a query. */
struct culprit_stretch culprit_stretch(struct survey *survey, uint32_t process);

/* The stretch, on whatever rank, that caused the most waiting of the set `awaits`. */
struct phrase culprit_common_stretch(const struct survey *survey, unsigned awaits);
