#include "ui/widgets/rank_cells.h"

#include "base/utf8.h"
#include "ui/widgets/state_look.h"

#include <stdio.h>

void rank_cell_doing(struct pen pen, const struct doing *doing)
{
    enum role role = doing->state == STATE_COMPUTE ? ROLE_GOOD : state_looks[doing->state].role;
    bool stuck = doing->state < STATE_COMPUTE && doing->lasted >= (double)SECOND;
    struct short_text lasted =
        isnan(doing->lasted) ? (struct short_text){""} : human_time(doing->lasted);
    struct pen name = pen;
    pen_take_end(&name,
                 lasted.text[0] ? MIN(utf8_columns(lasted.text) + 1, pen_room(&pen) - 8) : 0);
    widget_searchable(&name, doing->failed ? ROLE_BAD : role, doing->what);
    pen.x = name.x + 1;
    pen_text(&pen, stuck || doing->failed ? ROLE_WARNING : ROLE_DIM, lasted.text);
    pen_take(&pen, 2);
    const char *parts[] = {doing->where, doing->peer};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i][0] && (utf8_columns(parts[i]) <= pen_room(&pen) || pen_room(&pen) > 16)) {
            widget_searchable(&pen, ROLE_DIM, parts[i]);
            pen_take(&pen, 1);
        }
}

void rank_cell_mpi(struct profile *profile, struct pen pen, const void *row)
{
    (void)profile;
    const struct rank *rank = row;
    struct pen number = pen_take_end(&pen, 5);
    pen_right(&number, ROLE_TEXT, human_percent(rank->mpi).text);
    state_meter(pen, rank->totals.times);
}

struct short_text rank_cell_excess(double fraction)
{
    struct short_text result = {"-"};
    if (fraction >= 9.995)
        snprintf(result.text, sizeof result.text, "%.0fx", fraction + 1);
    else if (!isnan(fraction))
        snprintf(result.text, sizeof result.text, fabs(fraction) < 0.005 ? "0%%" : "%+.0f%%",
                 100 * fraction);
    return result;
}
