#pragma once

#include "course.h"

/*
 * The job may use `count` cpus on this host, with the numbers in `cpus`. Chooses those on which
 * this rank runs one thread each, writes them to `mine`, and returns how many they are: at least 1,
 * and at most `count`. No cpu may be left without a thread.
 */
int choose_cpus(const int *cpus, int count, int *mine);
