/*
 * The fields of tab- and comma-separated text, both ways. Quotes are as in RFC 4180, within a line.
 * A label that would be taken for something else, such as a formula, has an apostrophe before it.
 */
#pragma once

#include "base/human.h"
#include "query/table.h"

#include <stdio.h>

/* Python, R and gnuplot all read this as a missing number. */
#define FIELDS_UNKNOWN "NaN"

/* Times become seconds with six decimals or, if `exact` and they need them, nine. */
struct short_text fields_number(double value, enum unit unit, bool exact);

/*
 * The decimal points and commas of one file; all zero at its start. Whether "1,234" has decimals or
 * thousands follows from the file's other numbers, and is never guessed.
 */
struct fields_marks {
    struct fields_mark {
        bool decimal;   /* some number can only be read so */
        size_t line;    /* of the first that can be read both ways, or 0 */
        char number[8]; /* that one */
    } point, comma;
    struct fields_mark whole; /* either of them, where there can be no decimals */
};

/* Takes any mark as decimal. Returns false if the field is no finite number. */
bool fields_read_number(struct fields_marks *marks, const char *field, bool whole, size_t line,
                        double *number);

/* At the end of the file: a number that may have been misread, or NULL. */
const struct fields_mark *fields_ambiguous(const struct fields_marks *marks);

/* The title in the corner, then a line for each row, as import/statistics.h reads them back. */
void fields_write_table(FILE *out, const struct table *table, char separator);

/* The label that fields_write_table() wrote as a field. */
const char *fields_label(const char *field);

/*
 * Cuts a line into trimmed and unquoted fields, in place, and replaces a stb_ds array with them.
 * A separator of ' ' stands for any run of spaces.
 */
void fields_split(char *line, char separator, char ***fields);

/* What a table's corner cell says. */
struct fields_title {
    char text[SPEC_TITLE_SIZE]; /* in mpitop's spelling, if it knows every word */
    struct spec spec;           /* an axis is empty if mpitop does not know a dimension of it */
    bool measured;              /* mpitop knows the statistic; if not, values are bare numbers */
    char separator;             /* that follows it */
    size_t last;                /* the place of its last character in the line */
};

/* Whether a line starts with the title of a table, rather than with a label or with prose. */
bool fields_read_title(const char *line, struct fields_title *title);
