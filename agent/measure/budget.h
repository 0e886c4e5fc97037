/*
 * The agent's memory. Detail is refused once the budget is spent, and its owner folds it into
 * "other". What totals need is granted all the same: it is small, and totals must stay exact.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum need { NEED_DETAIL, NEED_TOTALS };

/* Sets the cap from MPITOP_MEMORY, in MiB, or else to the default. */
void budget_start(bool trace);

/* Zeroed memory, or NULL. Safe on any thread. */
void *budget_take(size_t size, enum need need);
void budget_give(void *memory, size_t size);

/* Like realloc, to a larger size. */
void *budget_grow(void *memory, size_t size, size_t new_size, enum need need);
