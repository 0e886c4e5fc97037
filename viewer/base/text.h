/* Lays out UTF-8 text in lines of limited width. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum { TEXT_WIDTH = 100 };

/* Clean text (utf8_clean) that the caller frees. */
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Appends copies of the words of a text, which may be NULL, to a stb_ds array. */
void text_add_words(char ***words, const char *text);

/* Cuts any of `gaps` off both ends of a text, and returns its new start. */
char *text_trim(char *text, const char *gaps);

/* Frees a stb_ds array of texts. */
void text_free_all(char **texts);

/* The ending of a regular noun after a number. */
static inline const char *text_plural(long long count)
{
    return count == 1 ? "" : "s";
}

/* Writes at most `width` columns, with "..." for the middle of a longer text. Returns how many. */
int text_fit(FILE *out, const char *text, int width);

/*
 * Writes a paragraph after `lead`, with later lines indented as far. What does not fit in `lines`
 * becomes "...". A narrow terminal gets shorter lines, and more of them. Returns the number of
 * lines written.
 */
int text_wrap(FILE *out, const char *lead, const char *text, int lines);

/* The same for a text from text_format(), which it frees. */
int text_say(FILE *out, const char *lead, char *text, int lines);
