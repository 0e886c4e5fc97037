#include "ui/term/keymap.h"

#include "base/array.h"
#include "base/utf8.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define ACTION_BIND(id, group, help, ...) {ACTION_##id, {__VA_ARGS__}, help, group},
const struct binding keymap[] = {KEYMAP_EACH_ACTION(ACTION_BIND){0}};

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

static void append_name(struct short_text *name, const char *gap, uint32_t key)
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

struct short_text keymap_key(enum action action)
{
    struct short_text name = {""};
    for (const struct binding *binding = keymap; binding->action; binding++)
        if (binding->action == action)
            append_name(&name, "", binding->keys[0]);
    return name;
}

struct short_text keymap_keys(const struct binding *binding)
{
    struct short_text name = {""};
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
