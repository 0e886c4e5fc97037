/* The actions of mpitop lab that work on one lab: start, run and check. */
#pragma once

#include "cli/watch.h"
#include "course/lab.h"

struct lab_request {
    struct lab lab;
    const char *path; /* the student's file or folder, or NULL */
    bool solution, json;
    long ranks, seconds; /* 0 for the lab's own */
    struct watch watch;
    struct launch launch;
};

/* Each returns the status to exit with. */
int lab_start(const struct lab_request *request);
int lab_run(const struct lab_request *request);
int lab_judge(const struct lab_request *request);
