/*
 * The numbers of one file, as spreadsheets save them: with a decimal point or comma. Whether
 * "1,234" has decimals or thousands follows from the file's other numbers, and is never guessed.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* All zero at the start of a file. */
struct numerals {
    struct numerals_mark {
        bool decimal;    /* some number can only be read so */
        size_t line;     /* of the first that can be read both ways, or 0 */
        char numeral[8]; /* that one */
    } point, comma;
    struct numerals_mark whole; /* either of them, where there can be no decimals */
};

/* Takes any mark as decimal. Returns false if the field is no finite number. */
bool numerals_read(struct numerals *numerals, const char *field, bool whole, size_t line,
                   double *number);

/* At the end of the file: a number that may have been misread, or NULL. */
const struct numerals_mark *numerals_doubt(const struct numerals *numerals);
