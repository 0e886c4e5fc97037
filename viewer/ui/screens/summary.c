#include "ui/screens/summary.h"

#include "base/utf8.h"
#include "ui/widgets/call_list.h"
#include "ui/widgets/output.h"
#include "ui/widgets/widget.h"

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
    if (!diagnosis->known)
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

static void draw_findings(struct scene *scene, struct rect rect)
{
    const struct finding *findings = diagnosis_findings(&scene->diagnosis, scene->profile);
    size_t count = arrlenu(findings);
    surface_hotspot(scene->surface, rect, ACTION_SCREEN, SCREEN_FINDINGS);
    if (count == 0)
        widget_paragraph(scene->canvas, rect, ROLE_DIM, summary_no_finding(&scene->diagnosis));
    for (size_t i = 0; i < count && rect.height > 0; i++)
        rect_top(&rect, draw_finding(scene->canvas, rect, &findings[i]));
}

void summary_calls(struct scene *scene, struct rect rect)
{
    call_list_panel(scene->surface, rect, scene->profile);
    surface_hotspot(scene->surface, rect, ACTION_SCREEN, SCREEN_CALLS);
}

void summary_output(struct scene *scene, struct rect rect)
{
    output_panel(scene->surface, rect, &scene->transcript, scene->playback.now);
    surface_hotspot(scene->surface, rect, ACTION_SCREEN, SCREEN_OUTPUT);
}

void summary_draw(struct scene *scene, struct rect *area, const struct ranks *ranks)
{
    /* Its height does not follow the text, or the screen would jump as findings change. */
    struct rect rect = rect_top(area, !ranks ? 1 : area->height >= 20 ? 3 : 2);
    rect_left(&rect, 1);
    rect_right(&rect, 1);
    struct pen pen = pen_at(scene->canvas, rect_top(&rect, 1), 0);
    if (!ranks) {
        pen_text(&pen, ROLE_DIM,
                 "Efficiency, findings and ranks are unavailable in a statistics file.");
        return;
    }
    summary_efficiency(&pen, scene->spot.scope.count ? "Job efficiency" : "Efficiency",
                       diagnosis_efficiency(&scene->diagnosis, scene->profile, WIRE_NONE));
    double sent = NAN;
    for (size_t i = 0; i < ranks->count; i++)
        if (!isnan(ranks->rows[i].sent))
            sent = fmax(sent, 0) + ranks->rows[i].sent;
    if (pen_room(&pen) >= 15 && !isnan(sent)) {
        pen_right(&pen, ROLE_DIM, "/s sent");
        pen_right(&pen, ROLE_TEXT, human_bytes(sent).text);
    }
    draw_findings(scene, rect);
}
