#include "base/spelling.h"

#include "base/array.h"

#include <ctype.h>
#include <string.h>

/* The edit distance between the starts of two words, whatever their letter case. */
static int distance(const char *a, const char *b)
{
    enum { LONGEST = 64 };
    int row[LONGEST + 1], columns = (int)strnlen(b, LONGEST);
    for (int j = 0; j <= columns; j++)
        row[j] = j;
    for (int i = 0; a[i] && i < LONGEST; i++) {
        int diagonal = row[0]++;
        for (int j = 0; j < columns; j++) {
            int replace = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            int insert_or_delete = MIN(row[j], row[j + 1]) + 1;
            diagonal = row[j + 1];
            row[j + 1] = MIN(replace, insert_or_delete);
        }
    }
    return row[columns];
}

void spelling_offer(struct spelling *nearest, const char *candidate)
{
    int apart = 2 * distance(nearest->typed, candidate);
    /* A part of a word, as "duration" is of "sum(duration)", is nearer than two slips. */
    if (strlen(nearest->typed) > 2 && strcasestr(candidate, nearest->typed))
        apart = MIN(apart, 3);
    if (!nearest->best || apart < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = apart;
    }
}
