#include "ui/term/keymap.h"

#include "base/array.h"
#include "base/utf8.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

const struct binding keymap[] = {
    {ACTION_SCREEN, {'1', '2', '3', '4', '5', '6', '7'}, "change screen", "Move"},
    {ACTION_UP, {PRESS_UP, 'k'}, "up", NULL},
    {ACTION_DOWN, {PRESS_DOWN, 'j'}, "down", NULL},
    {ACTION_LEFT, {PRESS_LEFT, 'h'}, "left", NULL},
    {ACTION_RIGHT, {PRESS_RIGHT, 'l'}, "right", NULL},
    {ACTION_PAGE_UP, {PRESS_PAGE_UP, PRESS_CONTROL('b')}, "a page back", NULL},
    {ACTION_PAGE_DOWN, {PRESS_PAGE_DOWN, PRESS_CONTROL('f')}, "a page on", NULL},
    {ACTION_FIRST, {PRESS_HOME, 'g'}, "to the first", NULL},
    {ACTION_LAST, {PRESS_END, 'G'}, "to the last", NULL},
    {ACTION_OPEN, {PRESS_ENTER}, "drill down", NULL},
    {ACTION_BACK, {PRESS_ESCAPE, PRESS_BACKSPACE}, "go back", NULL},
    {ACTION_NEXT_PART, {PRESS_TAB}, "next panel", NULL},
    {ACTION_PREVIOUS_PART, {PRESS_BACK_TAB}, "previous panel", NULL},

    {ACTION_PAUSE, {' '}, "pause or play", "Time"},
    {ACTION_STEP_BACK, {','}, "a sample back", NULL},
    {ACTION_STEP, {'.'}, "a sample on", NULL},
    {ACTION_REWIND, {'['}, "seek back", NULL},
    {ACTION_FORWARD, {']'}, "seek on", NULL},
    {ACTION_SLOWER, {'s'}, "slower, to 0.1x", NULL},
    {ACTION_FASTER, {'f'}, "faster, to 100x", NULL},
    {ACTION_JUMP, {'@'}, "jump to a time or range", NULL},
    {ACTION_START, {'0'}, "to the start", NULL},
    {ACTION_NOW, {'$'}, "to now, or the end", NULL},
    {ACTION_MARK, {'v'}, "mark an end of a range", NULL},
    {ACTION_UNMARK, {'x'}, "drop the range", NULL},

    {ACTION_SEARCH, {'/', PRESS_F0 + 3}, "search", "Look"},
    {ACTION_NEXT_MATCH, {'n'}, "next match", NULL},
    {ACTION_PREVIOUS_MATCH, {'N'}, "previous match", NULL},
    {ACTION_FILTER, {'\\', PRESS_F0 + 4}, "filter rows", NULL},
    {ACTION_SORT_NEXT, {'>', PRESS_F0 + 6}, "sort by the next column", NULL},
    {ACTION_SORT_PREVIOUS, {'<'}, "sort by the one before", NULL},
    {ACTION_INVERT, {'I'}, "invert the order", NULL},
    {ACTION_ZOOM_IN, {'+', '='}, "zoom in", NULL},
    {ACTION_ZOOM_OUT, {'-'}, "zoom out", NULL},
    {ACTION_GROUP, {'b'}, "by rank, node or thread", NULL},
    {ACTION_MEASURE, {'m'}, "another measure or form", NULL},
    {ACTION_TRANSPOSE, {'t'}, "transpose a table", NULL},
    {ACTION_TABLE, {':'}, "any table, by its SPEC", NULL},

    {ACTION_THEME, {'T', PRESS_F0 + 2}, "next theme", "Viewer"},
    {ACTION_PATTERNS, {'P'}, "patterns on or off", NULL},
    {ACTION_MOUSE, {'M'}, "mouse on or off", NULL},
    {ACTION_REDRAW, {PRESS_CONTROL('l')}, "redraw", NULL},
    {ACTION_SUSPEND, {PRESS_CONTROL('z')}, "suspend the viewer", NULL},
    {ACTION_HELP, {'?', PRESS_F0 + 1}, "this help", NULL},
    {ACTION_QUIT, {'q', PRESS_F0 + 10, PRESS_CONTROL('c')}, "quit", NULL},
    {ACTION_NONE, {0}, NULL, NULL},
};

static const struct named_key {
    uint32_t key;
    const char *name;
} named_keys[] = {
    {' ', "Space"},
    {PRESS_TAB, "Tab"},
    {PRESS_ENTER, "Enter"},
    {PRESS_ESCAPE, "Esc"},
    {PRESS_BACKSPACE, "Bksp"},
    {PRESS_UP, "Up"},
    {PRESS_DOWN, "Down"},
    {PRESS_LEFT, "Left"},
    {PRESS_RIGHT, "Right"},
    {PRESS_PAGE_UP, "PgUp"},
    {PRESS_PAGE_DOWN, "PgDn"},
    {PRESS_HOME, "Home"},
    {PRESS_END, "End"},
    {PRESS_BACK_TAB, "Shift-Tab"},
};

enum action keymap_action(uint32_t key, int *place)
{
    for (const struct binding *binding = keymap; binding->action; binding++)
        for (*place = 0; *place < KEYMAP_MAX_KEYS && binding->keys[*place]; ++*place)
            if (binding->keys[*place] == key)
                return binding->action;
    return ACTION_NONE;
}

static void append_name(struct key_name *name, const char *gap, uint32_t key)
{
    size_t length = strlen(name->text), room = sizeof name->text - length;
    char *end = name->text + length;
    for (size_t i = 0; i < COUNT_OF(named_keys); i++)
        if (named_keys[i].key == key) {
            snprintf(end, room, "%s%s", gap, named_keys[i].name);
            return;
        }
    if (key > PRESS_F0)
        snprintf(end, room, "%sF%u", gap, key - PRESS_F0);
    else
        snprintf(end, room, key < ' ' ? "%s^%c" : "%s%c", gap, (char)(key < ' ' ? key + '@' : key));
}

struct key_name keymap_key(enum action action)
{
    struct key_name name = {""};
    for (const struct binding *binding = keymap; binding->action; binding++)
        if (binding->action == action)
            append_name(&name, "", binding->keys[0]);
    return name;
}

struct key_name keymap_keys(const struct binding *binding)
{
    struct key_name name = {""};
    append_name(&name, "", binding->keys[0]);
    if (binding->keys[KEYMAP_MAX_KEYS - 1])
        append_name(&name, "-", binding->keys[KEYMAP_MAX_KEYS - 1]);
    else
        for (int i = 1; binding->keys[i]; i++)
            append_name(&name, " ", binding->keys[i]);
    return name;
}

static bool parse_name(const char *word, struct press *press)
{
    static const char click[] = "Click:";
    for (size_t i = 0; i < COUNT_OF(named_keys); i++)
        if (strcasecmp(word, named_keys[i].name) == 0) {
            *press = (struct press){.key = named_keys[i].key};
            return true;
        }
    if (strncasecmp(word, click, strlen(click)) != 0)
        return false;
    char *comma;
    *press = (struct press){.key = PRESS_CLICK, .x = (int)strtol(word + strlen(click), &comma, 10)};
    press->y = *comma ? (int)strtol(comma + 1, NULL, 10) : 0;
    return true;
}

struct press *keymap_parse(const char *text)
{
    struct press *presses = NULL, press;
    char *words = array_text(text), *rest;
    for (const char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (parse_name(word, &press))
            arrput(presses, press);
        else
            while (*word)
                arrput(presses, ((struct press){.key = utf8_next(&word)}));
    }
    free(words);
    return presses;
}
