/* What a rank or a thread is doing at the moment that a profile looks at. */
#pragma once

#include "profile/profile.h"
#include "profile/state.h"

enum { DOING_ALL_THREADS = -1 };

struct doing {
    enum state state; /* idle if it has ended or is not heard */
    bool failed;
    char what[DIMENSION_LABEL_SIZE];  /* the call or the region */
    char where[DIMENSION_LABEL_SIZE]; /* its source line */
    char peer[24];                    /* as in "from 3" */
    double lasted;
};

/* For DOING_ALL_THREADS, of the thread that stands for the process. */
struct doing doing_of(struct profile *profile, uint32_t process, int32_t thread);

/* These are NAN if unknown: the cpu that it was last on, and a gauge. */
double doing_cpu(struct profile *profile, uint32_t process, uint32_t thread);
double doing_gauge(struct profile *profile, uint32_t process, uint32_t thread,
                   enum wire_gauge gauge);

/* The cpus kept busy in the selected range, or else in the last two seconds of the range. */
double doing_load(struct profile *profile, uint32_t process, int32_t thread);

/* As in "receive from rank 3, tag 7, 64.0 KiB". Returns `text`. */
const char *doing_leg(const struct catalog *catalog, const struct wire_leg *leg,
                      char text[DIMENSION_LABEL_SIZE]);
