/*
 * Screens name what a thing is, its role, and a theme says how that looks. Themes are INI files;
 * the dark one is also built in, and gives the roles that another leaves out.
 */
#pragma once

#include "base/error.h"
#include "ui/term/colour.h"

#include <stddef.h>

enum role {
    ROLE_TEXT,
    ROLE_STRONG,
    ROLE_DIM,
    ROLE_TRACK,
    ROLE_ACCENT,
    ROLE_BORDER,
    ROLE_FOCUS,
    ROLE_HEADING,
    ROLE_SELECTED,
    ROLE_BAR,
    ROLE_TAB,
    ROLE_KEY,
    ROLE_MATCH,
    ROLE_GOOD,
    ROLE_WARNING,
    ROLE_BAD,
    ROLE_COMPUTE,
    ROLE_P2P,
    ROLE_COLLECTIVE,
    ROLE_WAIT,
    ROLE_IO,
    ROLE_OTHER,
    ROLE_HEAT_LOW,
    ROLE_HEAT_MID,
    ROLE_HEAT_HIGH,
    ROLES
};

enum { STYLE_BOLD = 1, STYLE_DIM = 2, STYLE_UNDERLINE = 4, STYLE_REVERSE = 8 };

struct style {
    uint32_t foreground, background;
    uint32_t attributes;
};

enum { THEME_NAME_SIZE = 256 };

struct theme {
    char name[THEME_NAME_SIZE];
    struct style styles[ROLES];
    bool patterns; /* each state and each degree of heat gets a character of its own */
};

/* `name` is for messages. On failure these leave the theme as it was. */
bool theme_parse(const char *name, const void *bytes, size_t size, struct theme *theme,
                 struct error *error);

/* Takes a path, or the name of a theme of the user's or in the folder `installed`. */
bool theme_load(const char *name, const char *installed, struct theme *theme, struct error *error);

struct theme theme_default(void);

/* The name after `current` among the themes that there are, going round. The caller frees it. */
char *theme_after(const char *current, const char *installed);

/* The theme as a terminal of that depth can show it, with no meaning lost. */
struct theme theme_for_depth(const struct theme *theme, enum depth depth);
