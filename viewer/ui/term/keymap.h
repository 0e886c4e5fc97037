/* The one list of what keys do. Input, the hints on panels, help and `snapshot --keys` read it. */
#pragma once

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

enum action {
    ACTION_NONE,

    ACTION_UP,
    ACTION_DOWN,
    ACTION_LEFT,
    ACTION_RIGHT,
    ACTION_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_FIRST,
    ACTION_LAST,
    ACTION_OPEN,
    ACTION_BACK,
    ACTION_NEXT_PART,
    ACTION_PREVIOUS_PART,
    ACTION_SCREEN, /* the argument is its index */

    ACTION_PAUSE,
    ACTION_STEP_BACK,
    ACTION_STEP,
    ACTION_REWIND,
    ACTION_FORWARD,
    ACTION_SLOWER,
    ACTION_FASTER,
    ACTION_JUMP,
    ACTION_START,
    ACTION_NOW,
    ACTION_MARK,
    ACTION_UNMARK,

    ACTION_SEARCH,
    ACTION_NEXT_MATCH,
    ACTION_PREVIOUS_MATCH,
    ACTION_FILTER,
    ACTION_SORT_NEXT,
    ACTION_SORT_PREVIOUS,
    ACTION_INVERT,
    ACTION_ZOOM_IN,
    ACTION_ZOOM_OUT,
    ACTION_GROUP,
    ACTION_MEASURE,
    ACTION_TRANSPOSE,
    ACTION_TABLE,

    ACTION_THEME,
    ACTION_PATTERNS,
    ACTION_MOUSE,
    ACTION_REDRAW,
    ACTION_SUSPEND,
    ACTION_HELP,
    ACTION_QUIT,

    /* Only the mouse does these; the argument says where. */
    ACTION_PICK_ROW,
    ACTION_PICK_COLUMN,
    ACTION_PICK_PART,
    ACTION_SORT_BY,
    ACTION_SEEK,
    ACTION_ANSWER,
    ACTIONS
};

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

struct key_name {
    char text[48];
};

/* The usual key for an action, and all the keys of a binding. */
struct key_name keymap_key(enum action action);
struct key_name keymap_keys(const struct binding *binding);

/*
 * Reads keys as in "2 + + Down Enter": each word is the name of a key, "Click:X,Y", or else
 * characters to type. Returns a stb_ds array.
 */
struct press *keymap_parse(const char *text);
