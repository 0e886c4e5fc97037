#include "base/text.h"

#include "base/array.h"
#include "base/utf8.h"

#include <limits.h>
#include <string.h>
#include <sys/ioctl.h>

static const char ellipsis[] = "...";
enum { ELLIPSIS_WIDTH = sizeof ellipsis - 1 };

char *text_vformat(const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = array_zeroed(size, 1);
    vsnprintf(text, size, format, arguments);
    return utf8_clean(text);
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void text_append(char **text, const char *joint, const char *more)
{
    char *before = *text;
    *text = text_format("%s%s%s", before ? before : "", before ? joint : "", more);
    free(before);
}

char *text_trim(char *text, const char *gaps)
{
    text += strspn(text, gaps);
    for (size_t length = strlen(text); length && strchr(gaps, text[length - 1]);)
        text[--length] = '\0';
    return text;
}

void text_free_all(char **texts)
{
    for (size_t i = 0; i < arrlenu(texts); i++)
        free(texts[i]);
    arrfree(texts);
}

void text_add_words(char ***words, const char *text)
{
    for (const char *at = text; at && *(at += strspn(at, " \t")); at += strcspn(at, " \t"))
        arrput(*words, text_format("%.*s", (int)strcspn(at, " \t"), at));
}

char **text_lines(const char *text)
{
    char **lines = NULL;
    for (const char *at = text; at && *at; at += *at == '\n') {
        int length = (int)strcspn(at, "\n");
        arrput(lines, text_format("%.*s", length, at));
        at += length;
    }
    return lines;
}

/* The end of the longest start of `text` that fits in `*room`, which is reduced by its width. */
static const char *take(const char *text, int *room)
{
    for (const char *next = text; *text; text = next) {
        int width = utf8_width(utf8_next(&next));
        if (width > *room)
            break;
        *room -= width;
    }
    return text;
}

int text_fit(FILE *out, const char *text, int width)
{
    int whole = utf8_columns(text);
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
        rest -= utf8_width(utf8_next(&tail));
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
    int width = width_of(out), indent = utf8_columns(lead), written = 0;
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

int text_print(FILE *out, const char *lead, int lines, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    lines = text_wrap(out, lead, text, lines);
    free(text);
    return lines;
}

void text_write_markup(FILE *out, const char *text)
{
    static const char *const entities[UCHAR_MAX + 1] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;",
    };
    char *clean = utf8_clean(array_text(text));
    for (const char *at = clean; *at; at++) {
        const char *entity = entities[(unsigned char)*at];
        if (entity)
            fputs(entity, out);
        else
            fputc(*at, out);
    }
    free(clean);
}
