/*
 * Arrays as text files of numbers.
 *
 * A line of input holds any count of numbers as C writes them, also "inf" and "nan", with blanks,
 * commas or semicolons between them. "# " starts a comment. Output has one number to a line, with
 * enough digits to read back exactly. Failures name the file and the line.
 */
#pragma once

#include "common/failure.h"
#include "powerdiff/element.h"

struct numbers {
    void *values; /* the caller frees them, also after a failure */
    size_t count;
    size_t last_line; /* where the last number stands, for messages about the count */
};

/* Rounds each number to `type`. One that is too large for the type is a failure. */
bool numbers_read(const char *path, enum element_type type, struct numbers *numbers,
                  struct failure *failure);

/* Finds out before a long run whether its results can be written. Changes no file. */
bool numbers_can_write(const char *path, struct failure *failure);

bool numbers_write(const char *path, enum element_type type, const void *values, size_t count,
                   struct failure *failure);
