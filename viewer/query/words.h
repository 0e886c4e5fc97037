/*
 * Numbers and names as people read and type them, the same in every locale. The formatting
 * functions return their text by value, for use within one expression:
 *
 *     printf("%s in %s\n", words_bytes(sent).text, words_time(elapsed).text);
 *
 * NAN gives "-".
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct words {
    char text[64];
};

struct words words_time(double nanoseconds);   /* 840 ns, 12.5 us, 464 ms, 4.12 s, 3m07s, 2h05m */
struct words words_bytes(double bytes);        /* 512 B, 1.50 KiB, 310 MiB */
struct words words_count(double count);        /* 999, 1.20k, 34.5M */
struct words words_integer(int64_t value);     /* 1,023 */
struct words words_percent(double fraction);   /* 68%; <1% and >99% are not rounded away */
struct words words_clock(int64_t nanoseconds); /* 00:23.2, 1:02:03.4 */

/* Ascending numbers as "0-3,7,9-12"; a list that does not fit ends in ",...". */
struct words words_list(const int32_t *numbers, size_t count);

/* Reads "12.5", "250ms", "2m", "1:30" or "1:02:03" as nanoseconds. A bare number is seconds. */
bool words_parse_time(const char *text, int64_t *nanoseconds);

/* Replaces control characters and whatever is not UTF-8 by '?', in place. Returns `text`. */
char *words_clean(char *text);

/* Finds the word that a mistyped one most resembles: offer each, then read `best`. */
struct words_nearest {
    const char *typed;
    const char *best; /* NULL until one was offered */
    int distance;
};

void words_offer(struct words_nearest *nearest, const char *candidate);
