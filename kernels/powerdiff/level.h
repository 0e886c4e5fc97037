/*
 * The instruction sets that the power difference is built for. Each level is one file, compiled
 * with that set's flags, which supplies a few primitives and includes the loops from span.h.
 * Nothing in such a file may run before level_kernels has said that this CPU can.
 */
#pragma once

#include <stdbool.h>

#include "powerdiff/element.h"

/* From narrow to wide. LEVEL_BEST stands for the widest one that this CPU has. */
enum level { LEVEL_BEST, LEVEL_PORTABLE, LEVEL_NEON, LEVEL_AVX2, LEVEL_AVX512, LEVELS };

/* "best", "portable" and so on, by level, then NULL. */
extern const char *const level_names[LEVELS + 1];

/* A run of elements over which x, y and out are all contiguous. */
struct span {
    enum element_type type;
    uint32_t power;
    const void *x, *y;
    void *out;
    size_t count;
    bool streaming; /* write around the caches */
};

struct level_kernels {
    enum level level;
    /* Computes a span, and returns how many of its results overflowed. */
    size_t (*compute)(const struct span *span);
    /* Converts elements to double, exactly. */
    void (*widen)(enum element_type type, const void *from, double *to, size_t count);
};

/* The kernels of a level, or NULL if this CPU lacks it. */
const struct level_kernels *level_kernels(enum level level);
