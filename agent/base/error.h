/*
 * A failure as a sentence for the user. Functions that can fail take a `struct error *` last and
 * return false or NULL; only viewer/cli prints it.
 */
#pragma once

#include <stdbool.h>

struct error {
    char text[1024];
};

void error_write(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Sets the text and yields false, for `return error_set(...)`. */
#define error_set(...) (error_write(__VA_ARGS__), false)
