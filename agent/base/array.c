#define STB_DS_IMPLEMENTATION
#include "base/array.h"

#include <string.h>

static void (*exhausted)(void) = abort;

void array_on_exhaustion(void (*handler)(void))
{
    exhausted = handler;
}

static void *checked(void *memory)
{
    if (!memory) {
        exhausted();
        __builtin_unreachable();
    }
    return memory;
}

void *array_resize(void *memory, size_t size)
{
    return checked(realloc(memory, size ? size : 1));
}

void *array_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

char *array_text(const char *text)
{
    return checked(strdup(text));
}
