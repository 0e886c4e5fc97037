#include "ui/screen.h"

const struct screen *const screens[] = {
    &screen_overview, &screen_timeline, &screen_nodes, &screen_calls, &screen_matrix,
    &screen_findings, &screen_output,   &screen_help,  NULL,
};

int screen_tab(const struct screen *screen)
{
    for (int tab = 0; tab < SCREEN_TABS; tab++)
        if (screens[tab] == screen)
            return tab;
    return -1;
}

void cursor_settle(int *position, int *first, int count, int shown)
{
    *position = CLAMP(*position, 0, count - 1);
    *first = CLAMP(*first, *position - shown + 1, *position);
    *first = CLAMP(*first, 0, count - shown);
}
