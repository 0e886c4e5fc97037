/* Lists of numbers, as records hold them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Writes numbers as "0-3,8", and with `strides` also as "0-1022:2". Negative ones are left out.
 * The caller frees the result with arrfree.
 */
char *text_ranges(const int32_t *numbers, size_t count, bool strides);
