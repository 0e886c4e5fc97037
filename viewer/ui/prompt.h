/* Questions to the user: a line to type in place of the tabs, or what to do with a running job. */
#pragma once

#include "ui/screens/scene.h"

struct prompt {
    enum prompt_kind {
        PROMPT_NONE,
        PROMPT_SEARCH,
        PROMPT_FILTER,
        PROMPT_TABLE,
        PROMPT_JUMP,
        PROMPT_QUIT
    } kind;
    char typed[SURFACE_TEXT_SIZE];
};

struct prompt prompt_open(const struct scene *scene, enum prompt_kind kind);
void prompt_press(struct prompt *prompt, struct scene *scene, uint32_t key);

/* Draws the question on `line`, and what helps to answer it over `area`. */
void prompt_draw(const struct prompt *prompt, struct scene *scene, struct rect area,
                 struct rect line);
