#pragma once

#include "course.h"

/* What an iterative solver needs in each step: three dot products. */
struct dots {
    double xx, xy, yy;
};

/* Adds up the ranks' shares, and returns the sums on every rank. */
struct dots add_up(struct dots mine);
