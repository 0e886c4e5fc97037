/* What the agent and the viewer ask of the host that they run on. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

/* All times are nanoseconds. */
#define MILLISECOND INT64_C(1000000)
#define SECOND      INT64_C(1000000000)

int64_t host_clock(clockid_t clock);

/* CLOCK_MONOTONIC. */
int64_t host_now(void);

/* Equal for processes whose host_now() is the same clock. */
uint64_t host_clock_identity(void);

/* Equal for processes that have the same network interfaces. */
uint64_t host_network_identity(void);

uint64_t host_random(void);

/* Whether so many more descriptors can be opened. */
bool host_has_descriptors(int count);

/* The parent of a process, or -1 if the process has ended. */
pid_t host_parent(pid_t pid);

/* Reads the start of a small file and ends it with a NUL. Returns its size, 0 on failure. */
size_t host_read(const char *path, char *text, size_t capacity);

/* For identities that are made of several parts. Start with any number. */
uint64_t host_hash(uint64_t hash, const char *text);
uint64_t host_hash_number(uint64_t hash, uint64_t number);
