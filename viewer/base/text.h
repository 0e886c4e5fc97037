/* Builds, splits and writes UTF-8 text. What these build is clean (utf8_clean). */
#pragma once

#include <stdarg.h>
#include <stdio.h>

enum { TEXT_WIDTH = 100 };

/* The caller frees the text. */
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *text_vformat(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* Lengthens a text by `joint` and `more`. One that is NULL becomes `more` alone. */
void text_append(char **text, const char *joint, const char *more);

/* The lines of a text, which may be NULL, as a stb_ds array. */
char **text_lines(const char *text);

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

/* The same for a text as from text_format(). */
int text_print(FILE *out, const char *lead, int lines, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Cleans and escapes a text for an element or a quoted attribute of HTML, XML or SVG. */
void text_write_markup(FILE *out, const char *text);
