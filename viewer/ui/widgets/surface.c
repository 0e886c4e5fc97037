#include "ui/widgets/surface.h"

#include <stdarg.h>
#include <stdio.h>

void surface_hotspot(struct surface *surface, struct rect rect, enum action action,
                     int64_t argument)
{
    arrput(surface->hotspots, ((struct hotspot){rect, action, argument}));
}

void surface_say(struct surface *surface, enum role role, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(surface->notice.text, sizeof surface->notice.text, format, arguments);
    va_end(arguments);
    surface->notice_role = role;
}

void surface_seek(struct surface *surface, int *row, int count,
                  bool (*matches)(const void *context, int row, const char *text),
                  const void *context)
{
    if (!surface->seek || !surface->canvas->search[0] || count == 0)
        return;
    int step = surface->seek == SEEK_PREVIOUS ? count - 1 : 1;
    int at = (CLAMP(*row, 0, count - 1) + (surface->seek == SEEK_HERE ? 0 : step)) % count;
    surface->seek = SEEK_NONE;
    for (int tried = 0; tried < count; tried++, at = (at + step) % count)
        if (matches(context, at, surface->canvas->search)) {
            *row = at;
            return;
        }
    surface_say(surface, ROLE_WARNING, "Nothing here matches '%s'.", surface->canvas->search);
}

void cursor_settle(int *position, int *first, int count, int shown)
{
    *position = CLAMP(*position, 0, count - 1);
    *first = CLAMP(*first, *position - shown + 1, *position);
    *first = CLAMP(*first, 0, count - shown);
}
