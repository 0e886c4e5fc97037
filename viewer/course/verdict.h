/*
 * Whether an exercise passes, and why not. It must build, end well and print the right answer, and
 * its recording must meet each of the lab's checks. A verdict borrows its lab.
 */
#pragma once

#include "course/lab.h"

#include <stdio.h>

struct verdict_line {
    const char *name, *goal, *hint;
    bool passed;
    char *seen;                /* what was found instead, or NULL */
    double value, least, most; /* NAN and infinities where they do not apply */
};

/* Set `lab`, and leave the rest zero. */
struct verdict {
    const struct lab *lab;
    struct verdict_line *lines;
    char *messages, *output; /* the compiler's, and the program's */
};

/* Takes over `messages`. */
void verdict_build(struct verdict *verdict, bool built, char *messages);
bool verdict_run(struct verdict *verdict, struct recording *recording, struct error *error);

bool verdict_passed(const struct verdict *verdict);

/* `source` is the file that was judged. */
void verdict_write_text(FILE *out, const struct verdict *verdict, const char *source);
void verdict_write_json(FILE *out, const struct verdict *verdict, const char *source);

void verdict_free(struct verdict *verdict);
