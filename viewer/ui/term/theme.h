/*
 * Screens name what a thing is, its role, and a theme says how that looks. Themes are INI files;
 * the dark one is also built in, and gives the roles that another leaves out.
 */
#pragma once

#include "base/error.h"
#include "ui/term/colour.h"

#include <stddef.h>

/* Each role, with its name in a theme file. */
/* clang-format off */
#define THEME_EACH_ROLE(X) \
    X(TEXT,       "text") \
    X(STRONG,     "strong") \
    X(DIM,        "dim") \
    X(TRACK,      "track") \
    X(ACCENT,     "accent") \
    X(BORDER,     "border") \
    X(FOCUS,      "focus") \
    X(HEADING,    "heading") \
    X(SELECTED,   "selected") \
    X(BAR,        "bar") \
    X(TAB,        "tab") \
    X(KEY,        "key") \
    X(MATCH,      "match") \
    X(GOOD,       "good") \
    X(WARNING,    "warning") \
    X(BAD,        "bad") \
    X(COMPUTE,    "compute") \
    X(P2P,        "p2p") \
    X(COLLECTIVE, "collective") \
    X(WAIT,       "wait") \
    X(IO,         "io") \
    X(OTHER,      "other") \
    X(HEAT_LOW,   "heat-low") \
    X(HEAT_MID,   "heat-mid") \
    X(HEAT_HIGH,  "heat-high")

#define ROLE_ENUMERATE(id, name) ROLE_##id,
enum role { THEME_EACH_ROLE(ROLE_ENUMERATE) ROLES };
/* clang-format on */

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
