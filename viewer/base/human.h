/*
 * Numbers and names as people read and type them, the same in every locale. The formatting
 * functions return their text by value, for use within one expression:
 *
 *     printf("%s in %s\n", human_bytes(sent).text, human_time(elapsed).text);
 *
 * NAN gives "-".
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct short_text {
    char text[64];
};

/* As printf() would, cut off where it does not fit. */
struct short_text human_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

struct short_text human_time(double nanoseconds);   /* 840 ns, 464 ms, 4.12 s, 3m07s, 2h05m */
struct short_text human_bytes(double bytes);        /* 512 B, 1.50 KiB, 310 MiB */
struct short_text human_count(double count);        /* 999, 1.20k, 34.5M */
struct short_text human_integer(int64_t value);     /* 1,023 */
struct short_text human_percent(double fraction);   /* 68%; <1% and >99% are not rounded away */
struct short_text human_clock(int64_t nanoseconds); /* 00:23.2, 1:02:03.4 */

/* A calendar time, in nanoseconds since 1970, as "2027-01-02 09:30" in the local zone. */
struct short_text human_date(double nanoseconds);

/* Ascending numbers as "0-3,7,9-12"; a list that does not fit ends in ",...". */
struct short_text human_list(const int32_t *numbers, size_t count);

/* Reads "12.5", "250ms", "2m", "1:30" or "1:02:03" as nanoseconds. A bare number is seconds. */
bool human_parse_time(const char *text, int64_t *nanoseconds);
