/* The parts of which findings build their sentences. Like human.h, they are returned by value. */
#pragma once

#include "base/array.h"
#include "diagnose/finding.h"

struct phrase {
    char text[320];
};

struct phrase phrase(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A whole sentence: clean, with a capital first letter. The caller frees it. */
char *phrase_sentence(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Adds a line to a finding's evidence. */
#define phrase_evidence(finding, ...) arrput((finding)->evidence, phrase_sentence(__VA_ARGS__))

/* The ranks of a stb_ds array of processes, ascending and once each, as a new stb_ds array. */
int32_t *phrase_rank_numbers(const struct catalog *catalog, const uint32_t *processes);

/* "rank 5", with its host if there are several. */
struct phrase phrase_rank(const struct catalog *catalog, uint32_t process);

/* Likewise, or "ranks 0-3,7", or "1,023 ranks" if the list is long. */
struct phrase phrase_ranks(const struct catalog *catalog, const uint32_t *processes);

/* "MPI_Allreduce at solve.c:88" */
struct phrase phrase_call(const struct catalog *catalog, uint32_t type, uint32_t site);

/* " in solve/smooth, between a.c:10 and a.c:31", or as much of that as is known. */
struct phrase phrase_burst(const struct catalog *catalog, uint32_t region, uint32_t after,
                           uint32_t until);

/* Picks the form of a word by a count. */
static inline const char *phrase_number(size_t count, const char *one, const char *several)
{
    return count == 1 ? one : several;
}
