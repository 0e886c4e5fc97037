/* Any table as a sheet of values coloured by size, to scroll, sort, filter and transpose. */
#pragma once

#include "profile/scope.h"
#include "ui/widgets/widget.h"

/*
 * Fills a panel, with the legend and the value under the cursor in its borders. `other_form` swaps
 * numbers and bare colours. Returns `scope` narrowed to the node, rank and thread of that value.
 */
struct scope sheet_draw(struct panel *panel, struct cursor *cursor, const struct table *table,
                        bool other_form, struct scope scope);

/* The rows of a panel that would show all of it. */
int sheet_height(const struct table *table, const struct cursor *cursor);

/* The sheet's meaning of the sort keys: by the column under the cursor, or not at all. */
bool sheet_act(struct cursor *cursor, enum action action);
