/*
 * Marks regions of a program, so that mpitop shows their time by name.
 *
 *     mpitop_begin("solve");
 *     ...
 *     mpitop_end("solve");
 *
 * Regions nest, and belong to the calling thread. There is nothing to link: without mpitop each
 * call is one test of a null pointer.
 */
#ifndef MPITOP_H
#define MPITOP_H

#ifdef __cplusplus
extern "C" {
#endif

void mpitop_region_begin(const char *name) __attribute__((weak, visibility("default")));
void mpitop_region_end(const char *name) __attribute__((weak, visibility("default")));

/* Opens a region inside the thread's current one. The name is copied. */
static inline void mpitop_begin(const char *name)
{
    if (mpitop_region_begin)
        mpitop_region_begin(name);
}

/* Closes the innermost open region of that name, and any that are still open inside it. */
static inline void mpitop_end(const char *name)
{
    if (mpitop_region_end)
        mpitop_region_end(name);
}

#ifdef __cplusplus
}
#endif

#endif
