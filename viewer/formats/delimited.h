/* Tables as tab- or comma-separated text, which formats/statistics.h reads back. */
#pragma once

#include "query/table.h"
#include "query/words.h"

#include <stdio.h>

/* Python, R and gnuplot all read this as a missing number. */
#define DELIMITED_UNKNOWN "NaN"

/* Times become seconds with six decimals or, if `exact` and they need them, nine. */
struct words delimited_number(double value, enum unit unit, bool exact);

/* The title in the corner, then a line for each row. */
void delimited_write(FILE *out, const struct table *table, char separator);
