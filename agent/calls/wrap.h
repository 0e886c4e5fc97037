/*
 * Makes wrappers from the rows of calls/functions.h. A file defines KIND and the hooks that its
 * rows name, then expands its list with WRAP.
 *
 * A wrapper gathers its parameters in a struct arguments, so that one hook serves all functions of
 * like meaning, whatever the order of their parameters. In a fast wrapper the struct is optimized
 * away.
 */
#pragma once

#include "calls/call.h"

/* An integer, pointer or handle that is only passed on. All travel alike on the supported ABIs. */
typedef uintptr_t word;

/* What a function lacks is zero. A hook may replace a value on its way to the library. */
struct arguments {
    const void *buffer, *into;
    word count, into_count;           /* int or MPI_Count: see count_of() */
    const void *counts, *into_counts; /* arrays of the same */
    MPI_Datatype type, into_type;
    const MPI_Datatype *types, *into_types;
    int peer, tag, source, source_tag, root;
    MPI_Op op;
    MPI_Comm comm, *new_comm;
    MPI_Win window, *new_window;
    MPI_File file, *new_file;
    MPI_Offset offset;
    MPI_Message *message;
    MPI_Request *request, *requests, handle;
    MPI_Status *status, *statuses;
    int length, *flag, *done, *indices;
    const char *name;
    word info, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10;

    /* The rest are no parameters. */
    bool large;
    MPI_Status *spare;
    struct context *context;     /* of the communicator, window or file */
    const MPI_Request *original; /* `requests` as they were before the call */
};

HOT int64_t count_of(const struct arguments *a, word count)
{
    return a->large ? (int64_t)count : (int)count;
}

STEP int64_t bytes_from(const struct arguments *a)
{
    return call_bytes(count_of(a, a->count), a->type);
}

STEP int64_t bytes_into(const struct arguments *a)
{
    return call_bytes(count_of(a, a->into_count), a->into_type);
}

/* Only a status tells what was really received. */
HOT void need_status(struct arguments *a)
{
    if (a->status == MPI_STATUS_IGNORE)
        a->status = a->spare;
}

#define HOOK(name) STEP void name(struct call *call UNUSED, struct arguments *a UNUSED)
#define UNUSED     __attribute__((unused))

HOOK(none)
{
}

// clang-format off
#define WORDS_0  w1 /* a register that nobody reads */
#define WORDS_1  w1
#define WORDS_2  WORDS_1, w2
#define WORDS_3  WORDS_2, w3
#define WORDS_4  WORDS_3, w4
#define WORDS_5  WORDS_4, w5
#define WORDS_6  WORDS_5, w6
#define WORDS_7  WORDS_6, w7
#define WORDS_8  WORDS_7, w8
#define WORDS_9  WORDS_8, w9
#define WORDS_10 WORDS_9, w10

/* EACH(f, x, y) is f(x), f(y). */
#define EACH(f, ...) PICK(__VA_ARGS__, EACH_13, EACH_12, EACH_11, EACH_10, EACH_9, EACH_8, \
                          EACH_7, EACH_6, EACH_5, EACH_4, EACH_3, EACH_2, EACH_1, )(f, __VA_ARGS__)
#define PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, chosen, ...) chosen
#define EACH_1(f, x)       f(x)
#define EACH_2(f, x, ...)  f(x), EACH_1(f, __VA_ARGS__)
#define EACH_3(f, x, ...)  f(x), EACH_2(f, __VA_ARGS__)
#define EACH_4(f, x, ...)  f(x), EACH_3(f, __VA_ARGS__)
#define EACH_5(f, x, ...)  f(x), EACH_4(f, __VA_ARGS__)
#define EACH_6(f, x, ...)  f(x), EACH_5(f, __VA_ARGS__)
#define EACH_7(f, x, ...)  f(x), EACH_6(f, __VA_ARGS__)
#define EACH_8(f, x, ...)  f(x), EACH_7(f, __VA_ARGS__)
#define EACH_9(f, x, ...)  f(x), EACH_8(f, __VA_ARGS__)
#define EACH_10(f, x, ...) f(x), EACH_9(f, __VA_ARGS__)
#define EACH_11(f, x, ...) f(x), EACH_10(f, __VA_ARGS__)
#define EACH_12(f, x, ...) f(x), EACH_11(f, __VA_ARGS__)
#define EACH_13(f, x, ...) f(x), EACH_12(f, __VA_ARGS__)

#define AS_PARAMETER(name) __typeof__(((struct arguments *)0)->name) name
#define AS_MEMBER(name)    .name = (name)
#define AS_VALUE(name)     a.name

#define STYLE_PLAIN
#define STYLE_LARGE
#define STYLE_FAST       __attribute__((flatten))
#define STYLE_FAST_LARGE STYLE_FAST
enum { LARGE_IF_PLAIN = 0, LARGE_IF_FAST = 0, LARGE_IF_LARGE = 1, LARGE_IF_FAST_LARGE = 1 };

#define WRAPPER(symbol, name, style, before, after, ...) \
    int wrap_##symbol(EACH(AS_PARAMETER, __VA_ARGS__)); \
    STYLE_##style int wrap_##symbol(EACH(AS_PARAMETER, __VA_ARGS__)) \
    { \
        __typeof__(wrap_##symbol) *real = calls_real[SYMBOL_##symbol]; \
        struct call call; \
        if (!call_begin(&call, TYPE_##name, KIND, CALLER, NULL)) \
            return real(__VA_ARGS__); \
        MPI_Status spare; \
        struct arguments a = {EACH(AS_MEMBER, __VA_ARGS__), .spare = &spare, \
                              .large = LARGE_IF_##style}; \
        before(&call, &a); \
        call_forward(&call); \
        call_return(&call, GUARDED(true, real(EACH(AS_VALUE, __VA_ARGS__)))); \
        after(&call, &a); \
        return call_end(&call); \
    }

/* The static analyzer would take minutes over 600 wrappers. It checks their hooks one by one. */
#ifdef __clang_analyzer__
#define EXPAND(forms, ...)
#else
#define EXPAND(forms, ...) forms(__VA_ARGS__)
#endif

#define WRAP(name, forms, ...) EXPAND(FORMS_##forms, WRAPPER, name, __VA_ARGS__)
// clang-format on
