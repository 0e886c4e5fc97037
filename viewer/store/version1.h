/* Reads recordings of format version 1. Nothing else knows how that differs from today's. */
#pragma once

#include "store/chunk.h"

extern const struct chunk_format version1_format;
