/*
 * What the kernels' checkers share. They do without cmocka, because they run on many ranks or on an
 * emulated CPU: the first failure is printed and ends the program, and with it the job.
 */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

#define CHECK(condition, ...)                                                                      \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: %s: ", __FILE__, __LINE__, #condition);                        \
            fprintf(stderr, __VA_ARGS__);                                                          \
            fputc('\n', stderr);                                                                   \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

/* The same sequence in every run and on every rank. */
static inline uint64_t check_random(void)
{
    static uint64_t state = 88172645463325252U;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

/* From 0 up to 1. */
static inline double check_uniform(void)
{
    return (double)(check_random() >> 11) * 0x1p-53;
}

struct check {
    const char *name;
    void (*run)(void);
};

static inline void check_run(const struct check *checks, size_t count, const char *name)
{
    size_t i = 0;
    while (i < count && strcmp(checks[i].name, name) != 0)
        i++;
    CHECK(i < count, "there is no check '%s'", name);
    checks[i].run();
}
