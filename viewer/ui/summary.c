#include "ui/summary.h"

#include "base/utf8.h"
#include "ui/widgets.h"

#include <math.h>
#include <stdio.h>

static void draw_factor(struct pen *pen, const char *label, double fraction, int meter)
{
    if (pen_room(pen) < utf8_columns(label) + 5)
        return;
    pen_print(pen, ROLE_TEXT, "%s ", label);
    if (meter > 0) {
        widget_meter(pen_take(pen, meter), fraction, widget_grade(fraction));
        pen_take(pen, 1);
    }
    struct pen number = pen_take(pen, 7);
    struct style style = canvas_style(pen->canvas, widget_grade(fraction));
    style.attributes |= STYLE_BOLD;
    pen_styled(&number, style, human_percent(fraction).text);
}

void summary_efficiency(struct pen *pen, const char *label, struct efficiency efficiency)
{
    int room = pen_room(pen), small = room >= 116 ? MIN((room - 84) / 4, 16) : 0;
    draw_factor(pen, label, efficiency.parallel, CLAMP(room / 6, 6, 28));
    draw_factor(pen, "Load balance", efficiency.load_balance, small);
    draw_factor(pen, "Communication", efficiency.communication, small);
}

enum role summary_severity(const struct finding *finding)
{
    return finding_fatal(finding->kind) ? ROLE_BAD : ROLE_WARNING;
}

const char *summary_no_finding(const struct diagnosis *diagnosis)
{
    if (!diagnosis)
        return "Looking for what costs time…";
    return diagnosis->error.text[0] ? diagnosis->error.text
                                    : "No findings: nothing stands out as a cause of lost time.";
}

/* Returns the rows that it took. */
static int draw_finding(struct canvas *canvas, struct rect rect, const struct finding *finding)
{
    char text[2048];
    bool titled = finding_fatal(finding->kind);
    snprintf(text, sizeof text, "%s%s%s", titled ? finding_title(finding->kind) : "",
             titled ? ": " : "", finding->text);
    struct pen mark = pen_at(canvas, rect_left(&rect, 2), 0);
    pen_text(&mark, summary_severity(finding), "▲");
    return widget_paragraph(canvas, rect, summary_severity(finding), text);
}

static void draw_findings(struct view *view, struct rect rect)
{
    const struct diagnosis *diagnosis = view_diagnosis(view);
    size_t count = diagnosis ? arrlenu(diagnosis->findings) : 0;
    view_hotspot(view, rect, ACTION_SCREEN, screen_tab(&screen_findings));
    if (count == 0)
        widget_paragraph(&view->canvas, rect, ROLE_DIM, summary_no_finding(diagnosis));
    for (size_t i = 0; i < count && rect.height > 0; i++)
        rect_top(&rect, draw_finding(&view->canvas, rect, &diagnosis->findings[i]));
}

void summary_draw(struct view *view, struct rect *area, const struct ranks *ranks)
{
    /* Its height does not follow the text, or the screen would jump as findings change. */
    struct rect rect = rect_top(area, !ranks ? 1 : area->height >= 20 ? 3 : 2);
    rect_left(&rect, 1);
    rect_right(&rect, 1);
    struct pen pen = pen_at(&view->canvas, rect_top(&rect, 1), 0);
    if (!ranks) {
        pen_text(&pen, ROLE_DIM,
                 "Efficiency, findings and ranks are unavailable in a statistics file.");
        return;
    }
    summary_efficiency(&pen, view->spot.scope.count ? "Job efficiency" : "Efficiency",
                       view_efficiency(view));
    double sent = NAN;
    for (size_t i = 0; i < ranks->count; i++)
        if (!isnan(ranks->rows[i].sent))
            sent = fmax(sent, 0) + ranks->rows[i].sent;
    if (pen_room(&pen) >= 15 && !isnan(sent)) {
        pen_right(&pen, ROLE_DIM, "/s sent");
        pen_right(&pen, ROLE_TEXT, human_bytes(sent).text);
    }
    draw_findings(view, rect);
}
