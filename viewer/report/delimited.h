/* Tables as tab- or comma-separated text, which import/statistics.h reads back. */
#pragma once

#include "query/table.h"

#include <stdio.h>

/* The title in the corner, then a line for each row. */
void delimited_write(FILE *out, const struct table *table, char separator);
