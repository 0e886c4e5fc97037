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

typedef void mpitop_marker(const char *name);

/*
 * Takes the address of a weak symbol from the global offset table. Left to itself, the compiler of
 * a program that is not position-independent has the linker put in zero for good.
 */
#if defined(__x86_64__) && defined(__ELF__)
#define MPITOP_FIND(pointer, symbol)                                                               \
    __asm__(".weak " #symbol "\n\t{movq " #symbol "@GOTPCREL(%%rip), %0|mov %0, [rip + " #symbol   \
            "@GOTPCREL]}"                                                                          \
            : "=r"(pointer))
#elif defined(__aarch64__) && defined(__ELF__)
#define MPITOP_FIND(pointer, symbol)                                                               \
    __asm__(".weak " #symbol "\n\tadrp %0, :got:" #symbol "\n\tldr %0, [%0, :got_lo12:" #symbol    \
            "]"                                                                                    \
            : "=r"(pointer))
#else
#define MPITOP_FIND(pointer, symbol) ((pointer) = 0)
#endif

/* Opens a region inside the thread's current one. The name is copied. */
static inline void mpitop_begin(const char *name)
{
    mpitop_marker *begin;
    MPITOP_FIND(begin, mpitop_region_begin);
    if (begin)
        begin(name);
}

/* Closes the innermost open region of that name, and any that are still open inside it. */
static inline void mpitop_end(const char *name)
{
    mpitop_marker *end;
    MPITOP_FIND(end, mpitop_region_end);
    if (end)
        end(name);
}

#undef MPITOP_FIND

#ifdef __cplusplus
}
#endif

#endif
