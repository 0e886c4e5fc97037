#include "base/markup.h"

#include "base/array.h"
#include "base/utf8.h"

#include <limits.h>

void markup_text(FILE *out, const char *text)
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
