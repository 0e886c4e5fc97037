/*
 * A lab is a folder with a lab.ini, which says how to run its program and how to judge it.
 * docs/labs.md describes both. A lab owns its texts and arrays.
 */
#pragma once

#include "course/measure.h"
#include "diagnose/findings.h"

#define LAB_INSTALLED "share/mpitop/labs"
#define LAB_FILE      "lab.ini"
#define LAB_EXERCISE  "exercise.c"
#define LAB_SOLUTION  "solution.c"

enum { LAB_MAX_RANKS = 256, LAB_MAX_SECONDS = 3600 };

/* Passes if the run has no finding of the kind `absent`, or else if measure / per is in range. */
struct lab_check {
    char *name, *goal;
    char *hint; /* may be NULL */
    struct measure measure, per;
    double least, most;       /* infinite if open */
    enum finding_kind absent; /* FINDING_KINDS if there is a measure */
};

struct lab {
    char *name, *folder, *title;
    char *view;              /* NULL for the overview */
    char *flags, *arguments; /* of the compiler, and of the program; may be NULL */
    char *answer;            /* the line that the program must print */
    double number;           /* its place in the course; infinite if it has none */
    double ranks;
    double seconds, limit; /* that a check runs for, and after which it is stopped */
    bool trace;
    struct measure table; /* to print after a run */
    struct lab_check *checks;
};

bool lab_has_file(const char *folder, const char *name);

/* The caller frees the lab, also after a failure. */
bool lab_load(const char *folder, struct lab *lab, struct error *error);
void lab_free(struct lab *lab);

/*
 * The folders of all labs, as a stb_ds array for text_free_all(): those in the folders that
 * MPITOP_LABS lists, in the user's settings and in `installed`. Of two with one name, the first.
 */
char **lab_folders(const char *installed);

/* Loads a lab by its name or number, or by its folder if the name has a '/'. */
bool lab_find(const char *installed, const char *name, struct lab *lab, struct error *error);
