#include "ui/widgets/output.h"

#include "base/utf8.h"
#include "profile/run.h"

void output_draw(struct canvas *canvas, struct rect area, struct transcript *transcript,
                 uint64_t position, uint64_t end, int skipped)
{
    struct transcript_line line;
    int64_t stamped = -1, origin = recording_catalog(transcript->recording)->origin;
    int stamp_width = utf8_columns(human_clock(run_elapsed(transcript->recording)).text);
    for (int y = 0; y < area.height && transcript_read(transcript, &position, end, &line); y++) {
        struct pen pen = pen_at(canvas, area, y);
        struct pen stamp = pen_take(&pen, area.width >= 60 ? stamp_width : 0);
        int64_t time = MAX(0, line.time - origin);
        if (time / (SECOND / 10) != stamped)
            pen_right(&stamp, ROLE_DIM, human_clock(time).text);
        stamped = time / (SECOND / 10);
        pen_text(&pen, line.error ? ROLE_WARNING : ROLE_BORDER, line.error ? " ! " : " │ ");
        const char *text = line.text;
        for (int i = 0; i < skipped && *text; i++)
            utf8_next(&text);
        widget_searchable(&pen, line.error ? ROLE_WARNING : ROLE_TEXT, text);
    }
}

void output_panel(struct surface *surface, struct rect rect, struct transcript *transcript,
                  int64_t time)
{
    struct panel panel = panel_draw(surface, rect, false);
    uint64_t end = transcript_end(transcript, time);
    panel_title(&panel, "Output");
    output_draw(surface->canvas, panel.inside, transcript,
                transcript_before(transcript, end, panel.inside.height), end, 0);
}
