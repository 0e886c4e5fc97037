#include "import/numerals.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool may_separate_thousands(const char *field, const char *mark)
{
    return field[0] != '0' && mark > field && mark - field <= 3 && strlen(mark) == 4 &&
           strspn(mark + 1, "0123456789") == 3;
}

static void note_mark(struct numerals *numerals, const char *field, const char *place, bool whole,
                      size_t line)
{
    struct numerals_mark *mark = whole           ? &numerals->whole
                                 : *place == '.' ? &numerals->point
                                                 : &numerals->comma;
    if (!may_separate_thousands(field, place)) {
        mark->decimal = true;
    } else if (!mark->line) {
        mark->line = line;
        snprintf(mark->numeral, sizeof mark->numeral, "%s", field);
    }
}

bool numerals_read(struct numerals *numerals, const char *field, bool whole, size_t line,
                   double *number)
{
    char text[64], *end;
    size_t length = strlen(field);
    if (!length || length >= sizeof text || strspn(field, "0123456789.,eE+-") != length)
        return false;
    memcpy(text, field, length + 1);
    const char *mark = strpbrk(field, ".,");
    if (mark) {
        text[mark - field] = '.';
        note_mark(numerals, field, mark, whole, line);
    }
    *number = strtod(text, &end) + 0.0; /* which makes -0 plain 0 */
    return !*end && isfinite(*number);
}

const struct numerals_mark *numerals_doubt(const struct numerals *numerals)
{
    if (numerals->whole.line)
        return &numerals->whole;
    if (numerals->comma.line && (numerals->point.decimal || !numerals->comma.decimal))
        return &numerals->comma;
    return numerals->point.line && numerals->comma.decimal ? &numerals->point : NULL;
}
