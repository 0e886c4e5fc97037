/*
 * The MPI functions that the preload exports: each under its MPI_ and its PMPI_ name, because
 * Fortran bindings call either. A stub is one jump, so it works whatever the function's parameters
 * and whatever MPI the process turns out to have, and leaves the return address as it was.
 */
#pragma once

#include "calls/functions.h"

#include <stdbool.h>

struct stub {
    const void *_Atomic target;
    const void *code;
    const char *name;
};

extern struct stub_pair {
    struct stub mpi, pmpi;
} stubs[SYMBOLS] __attribute__((visibility("hidden")));

/* Every stub's first target. */
extern const char stubs_first_call[] __attribute__((visibility("hidden")));

/* That leads here. Returns the function to go on to. */
const void *stubs_resolve(struct stub *stub);

/* Clears the weak references of all loaded modules to those stubs for which `exists` is false. */
void stubs_hide_missing(bool (*exists)(const char *name));
