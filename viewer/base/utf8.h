/*
 * Text is UTF-8 in every locale, and what comes from a job or a file may be any bytes. A character
 * is safe if it cannot control a terminal, reorder a line or break XML; all else is read as '?'.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Takes one character off a text that is not at its end. */
uint32_t utf8_next(const char **text);

/* Writes a character with a terminator, and returns its length. */
size_t utf8_encode(uint32_t character, char bytes[5]);

/* The columns that a terminal gives to a character (0, 1 or 2), and to a text. */
int utf8_width(uint32_t character);
int utf8_columns(const char *text);

/* Replaces each byte of what is not safe by '?', in place. Returns `text`. */
char *utf8_clean(char *text);

/* Whether the locale is UTF-8, so that there are block characters to draw with. */
bool utf8_locale(void);
