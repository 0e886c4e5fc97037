/*
 * Programs such as mpi4py ask whether their MPI has a function by testing a weak reference to it.
 * The stubs would answer yes to all, so references to stubs with nothing behind them are cleared.
 */
#pragma once

#include <stdbool.h>

/* Clears the weak references of all loaded modules to those stubs for which `exists` is false. */
void weak_clear_missing(bool (*exists)(const char *name));
