#include "base/human.h"

#include "base/array.h"
#include "wire/sample.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

struct short_text human_format(const char *format, ...)
{
    struct short_text result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

/* Three digits in the first of `units`, each `step` times the last, that needs no more. */
static struct short_text scaled(double value, double step, const char *const *units)
{
    if (!isfinite(value))
        return human_format("-");
    int unit = 0;
    for (; fabs(value) >= 999.5 && units[unit + 1]; unit++)
        value /= step;
    int decimals = unit == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    return human_format("%.*f%s", decimals, value, units[unit]);
}

struct short_text human_time(double nanoseconds)
{
    double seconds = round(nanoseconds / 1e9), minutes = round(seconds / 60);
    if (nanoseconds == 0)
        return human_format("0 s");
    if (!isfinite(seconds) || seconds < 100)
        return scaled(nanoseconds, 1000, (const char *[]){" ns", " us", " ms", " s", NULL});
    if (seconds < 3600)
        return human_format("%.0fm%02.0fs", floor(seconds / 60), fmod(seconds, 60));
    if (minutes < 6000)
        return human_format("%.0fh%02.0fm", floor(minutes / 60), fmod(minutes, 60));
    return human_format("%.0f h", minutes / 60);
}

struct short_text human_bytes(double bytes)
{
    return scaled(bytes, 1024,
                  (const char *[]){" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB", NULL});
}

struct short_text human_count(double count)
{
    if (count > 0 && count < 9.95 && count != round(count))
        return count < 0.05 ? human_format("<0.1") : human_format("%.1f", count);
    return scaled(count, 1000, (const char *[]){"", "k", "M", "G", "T", "P", NULL});
}

struct short_text human_integer(int64_t value)
{
    struct short_text digits = human_format("%lld", (long long)value), grouped = {{0}};
    char *to = grouped.text;
    for (const char *digit = digits.text; *digit; digit++) {
        *to++ = *digit;
        if (*digit != '-' && digit[1] && strlen(digit + 1) % 3 == 0)
            *to++ = ',';
    }
    return grouped;
}

struct short_text human_percent(double fraction)
{
    if (!isfinite(fraction))
        return human_format("-");
    if (fraction > 0 && fraction <= 0.005)
        return human_format("<1%%");
    if (fraction >= 0.995 && fraction < 1 - 1e-9)
        return human_format(">99%%");
    return human_format("%.0f%%", 100 * fraction);
}

struct short_text human_clock(int64_t nanoseconds)
{
    long long tenths = MAX(nanoseconds, 0) / (SECOND / 10), seconds = tenths / 10;
    struct short_text clock =
        human_format("%02lld:%02lld.%lld", seconds / 60 % 60, seconds % 60, tenths % 10);
    return seconds < 3600 ? clock : human_format("%lld:%s", seconds / 3600, clock.text);
}

struct short_text human_date(double nanoseconds)
{
    struct short_text date = {"-"};
    struct tm local;
    if (localtime_r(&(time_t){(time_t)(nanoseconds / SECOND)}, &local))
        strftime(date.text, sizeof date.text, "%Y-%m-%d %H:%M", &local);
    return date;
}

struct short_text human_list(const int32_t *numbers, size_t count)
{
    static const char more[] = ",...";
    struct short_text list = {{0}};
    for (size_t first = 0, last; first < count; first = last + 1) {
        for (last = first; last + 1 < count && numbers[last + 1] - 1 == numbers[last];)
            last++;
        struct short_text run = human_format("%s%d", first ? "," : "", numbers[first]);
        if (last > first)
            run = human_format("%s-%d", run.text, numbers[last]);
        if (strlen(list.text) + strlen(run.text) + sizeof more > sizeof list.text)
            return human_format("%s%s", list.text, more);
        list = human_format("%s%s", list.text, run.text);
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

bool human_parse_time(const char *text, int64_t *nanoseconds)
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
