#include "base/utf8.h"

#include <langinfo.h>
#include <string.h>
#include <utf8proc.h>
#include <wchar.h>

/* Besides controls: the marks that reorder or break a line, and what is no character. */
static bool unsafe(int32_t code)
{
    return code < ' ' || (code >= 0x7f && code < 0xa0) || code == 0x61c || code == 0x200e ||
           code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || (code & 0xfffe) == 0xfffe;
}

uint32_t utf8_next(const char **text)
{
    int32_t code;
    ssize_t size = utf8proc_iterate((const uint8_t *)*text, (ssize_t)strnlen(*text, 4), &code);
    /* A broken character is one '?', with all of its trailing bytes. */
    for (*text += size > 0 ? size : 1; size < 0 && (**text & 0xc0) == 0x80;)
        ++*text;
    return unsafe(code) ? '?' : (uint32_t)code;
}

size_t utf8_encode(uint32_t character, char bytes[5])
{
    size_t length = (size_t)utf8proc_encode_char((int32_t)character, (uint8_t *)bytes);
    bytes[length] = '\0';
    return length;
}

/* The C library's widths, not utf8proc's, are those that ncurses and the terminal go by. */
int utf8_width(uint32_t character)
{
    int width = character < 0x300 ? 1 : wcwidth((wchar_t)character);
    return width < 0 ? 1 : width;
}

int utf8_columns(const char *text)
{
    int columns = 0;
    while (*text)
        columns += utf8_width(utf8_next(&text));
    return columns;
}

char *utf8_clean(char *text)
{
    for (const char *next = text; *next;) {
        char *at = text + (next - text);
        if (utf8_next(&next) == '?')
            memset(at, '?', (size_t)(next - at));
    }
    return text;
}

bool utf8_locale(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}
