/*
 * Writes a recording as an OTF2 archive, for Vampir and ViTE. This folder is built, and MPITOP_OTF2
 * defined, only where the OTF2 library is found.
 */
#pragma once

#include "profile/events.h"

/*
 * Makes NAME.otf2, NAME.def, NAME.marker and the folder NAME in `folder`. On failure the error has
 * only the cause, and what was written is for the caller to remove.
 */
bool otf2_write(const char *folder, const char *name, struct recording *recording,
                const struct progress *progress, struct error *error);
