/* What the viewer remembers between runs, in settings.ini in the user's folder (base/config.h). */
#pragma once

#include "ui/term/theme.h"

struct settings {
    char theme[THEME_NAME_SIZE];
    bool patterns; /* whatever the theme says */
    bool mouse;
};

extern const struct settings settings_default;

/* Gives the defaults if there is no file, and also when it fails. */
bool settings_load(struct settings *settings, struct error *error);

/* Replaces the file at once or not at all. Refuses to replace one that has a mistake in it. */
bool settings_save(const struct settings *settings, struct error *error);
