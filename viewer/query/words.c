#include "query/words.h"

#include "wire/array.h"
#include "wire/sample.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 1, 2))) static struct words words(const char *format, ...)
{
    struct words result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

/* Three digits in the first of `units`, each `step` times the last, that needs no more. */
static struct words scaled(double value, double step, const char *const *units)
{
    if (!isfinite(value))
        return words("-");
    int unit = 0;
    for (; fabs(value) >= 999.5 && units[unit + 1]; unit++)
        value /= step;
    int decimals = unit == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    return words("%.*f%s", decimals, value, units[unit]);
}

struct words words_time(double nanoseconds)
{
    double seconds = round(nanoseconds / 1e9), minutes = round(seconds / 60);
    if (nanoseconds == 0)
        return words("0 s");
    if (!isfinite(seconds) || seconds < 100)
        return scaled(nanoseconds, 1000, (const char *[]){" ns", " us", " ms", " s", NULL});
    if (seconds < 3600)
        return words("%.0fm%02.0fs", floor(seconds / 60), fmod(seconds, 60));
    if (minutes < 6000)
        return words("%.0fh%02.0fm", floor(minutes / 60), fmod(minutes, 60));
    return words("%.0f h", minutes / 60);
}

struct words words_bytes(double bytes)
{
    return scaled(bytes, 1024,
                  (const char *[]){" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB", NULL});
}

struct words words_count(double count)
{
    if (count > 0 && count < 9.95 && count != round(count))
        return count < 0.05 ? words("<0.1") : words("%.1f", count);
    return scaled(count, 1000, (const char *[]){"", "k", "M", "G", "T", "P", NULL});
}

struct words words_integer(int64_t value)
{
    struct words digits = words("%lld", (long long)value), grouped = {{0}};
    char *to = grouped.text;
    for (const char *digit = digits.text; *digit; digit++) {
        *to++ = *digit;
        if (*digit != '-' && digit[1] && strlen(digit + 1) % 3 == 0)
            *to++ = ',';
    }
    return grouped;
}

struct words words_percent(double fraction)
{
    if (!isfinite(fraction))
        return words("-");
    if (fraction > 0 && fraction <= 0.005)
        return words("<1%%");
    if (fraction >= 0.995 && fraction < 1 - 1e-9)
        return words(">99%%");
    return words("%.0f%%", 100 * fraction);
}

struct words words_clock(int64_t nanoseconds)
{
    long long tenths = MAX(nanoseconds, 0) / (WIRE_SECOND / 10), seconds = tenths / 10;
    struct words clock = words("%02lld:%02lld.%lld", seconds / 60 % 60, seconds % 60, tenths % 10);
    return seconds < 3600 ? clock : words("%lld:%s", seconds / 3600, clock.text);
}

struct words words_list(const int32_t *numbers, size_t count)
{
    static const char more[] = ",...";
    struct words list = {{0}};
    for (size_t first = 0, last; first < count; first = last + 1) {
        for (last = first; last + 1 < count && numbers[last + 1] - 1 == numbers[last];)
            last++;
        struct words run = words("%s%d", first ? "," : "", numbers[first]);
        if (last > first)
            run = words("%s-%d", run.text, numbers[last]);
        if (strlen(list.text) + strlen(run.text) + sizeof more > sizeof list.text)
            return words("%s%s", list.text, more);
        list = words("%s%s", list.text, run.text);
    }
    return list;
}

static const struct {
    const char *name;
    double nanoseconds;
} time_units[] = {{"ns", 1},     {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6},
                  {"min", 60e9}, {"s", 1e9},  {"m", 60e9}, {"h", 3600e9}};

/* Takes a unit off the text, and returns it in nanoseconds; 0 if there is none. */
static double take_unit(const char **text)
{
    *text += strspn(*text, " ");
    for (size_t i = 0; i < COUNT_OF(time_units); i++) {
        size_t length = strlen(time_units[i].name);
        if (strncasecmp(*text, time_units[i].name, length) == 0) {
            *text += length;
            *text += strspn(*text, " ");
            return time_units[i].nanoseconds;
        }
    }
    return 0;
}

bool words_parse_time(const char *text, int64_t *nanoseconds)
{
    double total = 0, clock = 0;
    text += strspn(text, " ");
    for (int colons = 0;;) {
        char *end;
        double number = strtod(text, &end);
        if (end == text || !(isdigit((unsigned char)*text) || *text == '.'))
            return false;
        text = end;
        if (*text == ':' && total == 0 && ++colons <= 2) {
            clock = (clock + number) * 60;
            text++;
            continue;
        }
        double unit = colons ? 0 : take_unit(&text);
        total += (clock + number) * (unit ? unit : 1e9);
        if (!unit || !*text)
            break;
    }
    if (*text || !(total < (double)WIRE_MAX_VALUE))
        return false;
    *nanoseconds = llround(total);
    return true;
}

/* The length of the character at `text` if it is valid UTF-8 and safe to show, or else 0. */
static int printable_length(const unsigned char *text)
{
    static const uint32_t least[] = {0, ' ', 0xa0, 0x800, 0x10000};
    int length = *text < 0x80 ? 1 : *text < 0xc0 ? 0 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    if (length == 0 || *text > 0xf4)
        return 0;
    uint32_t code = length == 1 ? *text : *text & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool no_character =
        (code >= 0xd800 && code < 0xe000) || code > 0x10ffff || (code & 0xfffe) == 0xfffe;
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code < least[length] || code == 0x7f || no_character || reorders ? 0 : length;
}

char *words_clean(char *text)
{
    for (char *at = text; *at;) {
        int length = printable_length((unsigned char *)at);
        if (length)
            at += length;
        else
            *at++ = '?';
    }
    return text;
}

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

void words_offer(struct words_nearest *nearest, const char *candidate)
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
