/* The one list of what keys do. Input, the hints on panels, help and `snapshot --keys` read it. */
#pragma once

#include "base/human.h"

#include <stddef.h>
#include <stdint.h>

/* A key is a Unicode character, or one of these. */
enum {
    PRESS_TAB = '\t',
    PRESS_ENTER = '\r',
    PRESS_ESCAPE = 27,
    PRESS_BACKSPACE = 127,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_BACK_TAB,
    PRESS_CLICK,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
    PRESS_F0, /* F1 is one more, and so on */
};

#define PRESS_CONTROL(letter) ((letter)&0x1f)

struct press {
    uint32_t key;
    int x, y; /* of the mouse */
};

/* Each action, with the heading that it starts in help, its own help, and its keys. */
/* clang-format off */
#define KEYMAP_EACH_ACTION(X) \
    X(SCREEN,         "Move",   "change screen",           '1', '2', '3', '4', '5', '6', '7') \
    X(UP,             NULL,     "up",                      PRESS_UP, 'k') \
    X(DOWN,           NULL,     "down",                    PRESS_DOWN, 'j') \
    X(LEFT,           NULL,     "left",                    PRESS_LEFT, 'h') \
    X(RIGHT,          NULL,     "right",                   PRESS_RIGHT, 'l') \
    X(PAGE_UP,        NULL,     "a page back",             PRESS_PAGE_UP, PRESS_CONTROL('b')) \
    X(PAGE_DOWN,      NULL,     "a page on",               PRESS_PAGE_DOWN, PRESS_CONTROL('f')) \
    X(FIRST,          NULL,     "to the first",            PRESS_HOME, 'g') \
    X(LAST,           NULL,     "to the last",             PRESS_END, 'G') \
    X(OPEN,           NULL,     "drill down",              PRESS_ENTER) \
    X(BACK,           NULL,     "go back",                 PRESS_ESCAPE, PRESS_BACKSPACE) \
    X(NEXT_PART,      NULL,     "next panel",              PRESS_TAB) \
    X(PREVIOUS_PART,  NULL,     "previous panel",          PRESS_BACK_TAB) \
    \
    X(PAUSE,          "Time",   "pause or play",           ' ') \
    X(STEP_BACK,      NULL,     "a sample back",           ',') \
    X(STEP,           NULL,     "a sample on",             '.') \
    X(REWIND,         NULL,     "seek back",               '[') \
    X(FORWARD,        NULL,     "seek on",                 ']') \
    X(SLOWER,         NULL,     "slower, to 0.1x",         's') \
    X(FASTER,         NULL,     "faster, to 100x",         'f') \
    X(JUMP,           NULL,     "jump to a time or range", '@') \
    X(START,          NULL,     "to the start",            '0') \
    X(NOW,            NULL,     "to now, or the end",      '$') \
    X(MARK,           NULL,     "mark an end of a range",  'v') \
    X(UNMARK,         NULL,     "drop the range",          'x') \
    \
    X(SEARCH,         "Look",   "search",                  '/', PRESS_F0 + 3) \
    X(NEXT_MATCH,     NULL,     "next match",              'n') \
    X(PREVIOUS_MATCH, NULL,     "previous match",          'N') \
    X(FILTER,         NULL,     "filter rows",             '\\', PRESS_F0 + 4) \
    X(SORT_NEXT,      NULL,     "sort by the next column", '>', PRESS_F0 + 6) \
    X(SORT_PREVIOUS,  NULL,     "sort by the one before",  '<') \
    X(INVERT,         NULL,     "invert the order",        'I') \
    X(ZOOM_IN,        NULL,     "zoom in",                 '+', '=') \
    X(ZOOM_OUT,       NULL,     "zoom out",                '-') \
    X(GROUP,          NULL,     "by rank, node or thread", 'b') \
    X(MEASURE,        NULL,     "another measure or form", 'm') \
    X(TRANSPOSE,      NULL,     "transpose a table",       't') \
    X(TABLE,          NULL,     "any table, by its SPEC",  ':') \
    \
    X(THEME,          "Viewer", "next theme",              'T', PRESS_F0 + 2) \
    X(PATTERNS,       NULL,     "patterns on or off",      'P') \
    X(MOUSE,          NULL,     "mouse on or off",         'M') \
    X(REDRAW,         NULL,     "redraw",                  PRESS_CONTROL('l')) \
    X(SUSPEND,        NULL,     "suspend the viewer",      PRESS_CONTROL('z')) \
    X(HELP,           NULL,     "this help",               '?', PRESS_F0 + 1) \
    X(QUIT,           NULL,     "quit",                    'q', PRESS_F0 + 10, PRESS_CONTROL('c'))

#define ACTION_ENUMERATE(id, ...) ACTION_##id,
enum action {
    ACTION_NONE,
    KEYMAP_EACH_ACTION(ACTION_ENUMERATE) /* the argument of ACTION_SCREEN is its index */

    /* Only the mouse does these; the argument says where. */
    ACTION_PICK_ROW,
    ACTION_PICK_COLUMN,
    ACTION_PICK_PART,
    ACTION_SORT_BY,
    ACTION_SEEK,
    ACTION_ANSWER,
};
/* clang-format on */

enum { KEYMAP_MAX_KEYS = 7 };

struct binding {
    enum action action;
    uint32_t keys[KEYMAP_MAX_KEYS]; /* the usual one first */
    const char *help;
    const char *group; /* the heading in help, on the first of a group */
};

/* Ends with ACTION_NONE. */
extern const struct binding keymap[];

/* What a key does. `place` is its position among the keys that do so. */
enum action keymap_action(uint32_t key, int *place);

/* The usual key for an action, and all the keys of a binding. */
struct short_text keymap_key(enum action action);
struct short_text keymap_keys(const struct binding *binding);

/*
 * Reads keys as in "2 + + Down Enter": each word is the name of a key, "Click:X,Y", or else
 * characters to type. Returns a stb_ds array.
 */
struct press *keymap_parse(const char *text);
