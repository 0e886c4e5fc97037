#include "formats/text.h"

#include "query/words.h"
#include "wire/array.h"

#include <langinfo.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <wchar.h>

static const char ellipsis[] = "...";
enum { ELLIPSIS_WIDTH = sizeof ellipsis - 1 };

char *text_format(const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = array_zeroed(size, 1);
    vsnprintf(text, size, format, again);
    va_end(again);
    va_end(arguments);
    words_clean(text);
    return text;
}

void text_free_all(char **texts)
{
    for (size_t i = 0; i < arrlenu(texts); i++)
        free(texts[i]);
    arrfree(texts);
}

bool text_has_blocks(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

/* Steps over one character and returns its width, which is 1 if the locale does not know it. */
static int step(const char **at)
{
    size_t size = 1;
    while (((*at)[size] & 0xc0) == 0x80)
        size++;
    wchar_t character;
    bool known = size > 1 && mbrtowc(&character, *at, size, &(mbstate_t){0}) == size;
    *at += size;
    return known && wcwidth(character) >= 0 ? wcwidth(character) : 1;
}

int text_width(const char *text)
{
    int width = 0;
    while (*text)
        width += step(&text);
    return width;
}

/* The end of the longest start of `text` that fits in `*room`, which is reduced by its width. */
static const char *take(const char *text, int *room)
{
    for (const char *next = text; *text; text = next) {
        int width = step(&next);
        if (width > *room)
            break;
        *room -= width;
    }
    return text;
}

int text_fit(FILE *out, const char *text, int width)
{
    int whole = text_width(text);
    if (whole <= width) {
        fputs(text, out);
        return whole;
    }
    int head = (width - ELLIPSIS_WIDTH) / 2, unused = head;
    const char *tail = take(text, &unused);
    fprintf(out, "%.*s%s", (int)(tail - text), text, ellipsis);
    head -= unused;
    int rest = whole - head;
    while (*tail && head + ELLIPSIS_WIDTH + rest > width)
        rest -= step(&tail);
    fputs(tail, out);
    return head + ELLIPSIS_WIDTH + rest;
}

/* Less than TEXT_WIDTH on a narrower terminal, which would break each line again. */
static int width_of(FILE *out)
{
    struct winsize size;
    bool narrow = ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col < TEXT_WIDTH;
    return narrow && size.ws_col > TEXT_WIDTH / 2 ? size.ws_col : TEXT_WIDTH;
}

int text_wrap(FILE *out, const char *lead, const char *text, int lines)
{
    int width = width_of(out), indent = text_width(lead), written = 0;
    if (width < TEXT_WIDTH && lines < INT_MAX / 2)
        lines *= 2;
    do {
        bool last = ++written >= lines;
        int room = width - indent;
        const char *end = take(text, &room);
        if (*end) {
            room = width - indent - (last ? ELLIPSIS_WIDTH : 0);
            end = take(text, &room);
            const char *space = memrchr(text, ' ', (size_t)(end - text) + 1);
            end = space && space > text ? space : end;
        }
        fprintf(out, "%*s%.*s%s\n", written > 1 ? indent : 0, written > 1 ? "" : lead,
                (int)(end - text), text, last && *end ? ellipsis : "");
        text = end + strspn(end, " ");
    } while (*text && written < lines);
    return written;
}

int text_say(FILE *out, const char *lead, char *text, int lines)
{
    lines = text_wrap(out, lead, text, lines);
    free(text);
    return lines;
}
