/*
 * Any bytes as a theme.
 *
 * links: term
 */
#include "fuzz/fuzz.h"

#include "ui/term/theme.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct theme theme = theme_default();
    theme_parse("fuzz.ini", bytes, size, &theme, &(struct error){0});
    return 0;
}
