/*
 * All that it takes to build a lab's program, in one folder: the lab's files without its answers,
 * the files that the labs share, and a Makefile. Students get one to work in. A check lays out its
 * own, so that of the student's files only the exercise counts.
 */
#pragma once

#include "course/lab.h"

struct lab_folder {
    const struct lab *lab;
    const char *shared; /* the folder of the files that the labs share */
    const char *compiler;
    const char *path; /* which exists */
};

/* Overwrites nothing, and adds the names that were taken to `kept`, for text_free_all(). */
bool lab_folder_lay_out(const struct lab_folder *folder, const char *exercise, char ***kept,
                        struct error *error);

/* The command that builds the program in the folder, as for a shell. The caller frees it. */
char *lab_folder_build_line(const struct lab_folder *folder);

/* Builds the program, which has the lab's name. The caller frees the compiler's messages. */
bool lab_folder_build(const struct lab_folder *folder, char **messages);
