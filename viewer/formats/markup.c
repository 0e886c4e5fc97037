#include "formats/markup.h"

#include "query/words.h"
#include "wire/array.h"

#include <limits.h>

void markup_text(FILE *out, const char *text)
{
    static const char *const entities[UCHAR_MAX + 1] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;",
    };
    char *clean = words_clean(array_text(text));
    for (const char *at = clean; *at; at++) {
        const char *entity = entities[(unsigned char)*at];
        if (entity)
            fputs(entity, out);
        else
            fputc(*at, out);
    }
    free(clean);
}
