/* Why the job is slow or stuck: each finding with its evidence and remedy, and where the ranks are.
 */
#include "diagnose/places.h"
#include "ui/calls.h"
#include "ui/chart.h"
#include "ui/present.h"
#include "ui/summary.h"

#include <math.h>
#include <stdio.h>

enum { INDENT = 11 };

static const char *title_text(struct view *view, const void *row, char *text)
{
    (void)view, (void)text;
    return finding_title(((const struct finding *)row)->kind);
}

static const char *ranks_text(struct view *view, const void *row, char *text)
{
    (void)view;
    const int32_t *ranks = ((const struct finding *)row)->ranks;
    snprintf(text, DIMENSION_LABEL_SIZE, "%s",
             arrlen(ranks) ? human_list(ranks, arrlenu(ranks)).text : "-");
    return text;
}

static const char *sentence_text(struct view *view, const void *row, char *text)
{
    (void)view, (void)text;
    return ((const struct finding *)row)->text;
}

static void draw_title(struct view *view, struct pen pen, const void *row)
{
    pen_text(&pen, summary_severity(row), "▲ ");
    widget_searchable(view, &pen, summary_severity(row), title_text(view, row, NULL));
}

static struct short_text spell_seconds(double seconds)
{
    return human_time(seconds * SECOND);
}

static void draw_lost(struct view *view, struct pen pen, const void *row)
{
    (void)view;
    const struct finding *finding = row;
    pen_right(&pen, ROLE_TEXT,
              widget_value(STATISTIC_WAIT, finding->seconds * SECOND, finding->estimated).text);
}

static void draw_share(struct view *view, struct pen pen, const void *row)
{
    (void)view;
    widget_gauge(pen, ((const struct finding *)row)->share, summary_severity(row));
}

static const struct list_column columns[] = {
    {"  FINDING", 21, .text = title_text, .draw = draw_title},
    {"LOST", 8, .offset = offsetof(struct finding, seconds), .words = spell_seconds,
     .draw = draw_lost},
    {"OF ALL TIME", 15, 1, 2, offsetof(struct finding, share), human_percent, .draw = draw_share},
    {"RANKS", 12, 1, 1, .text = ranks_text},
    {"", 50, 12, 3, .text = sentence_text},
    {0},
};

static void offer_evidence(struct view *view, const struct finding_target *target)
{
    struct spot *spot = &view->offer;
    bool one = target->process >= 0;
    *spot = (struct spot){.screen = &screen_overview};
    if (target->view == FINDING_VIEW_TIMELINE) {
        spot->screen = &screen_timeline;
        spot->timeline.find = target->process + 1;
        if (target->to > target->from &&
            2 * (target->to - target->from) < view->range.to - view->range.from) {
            spot->timeline.span = target->to - target->from;
            spot->timeline.until = target->to;
            spot->timeline.instant = target->from + spot->timeline.span / 2;
        }
    } else if (target->view == FINDING_VIEW_CALLS) {
        spot->screen = &screen_calls;
        spot->part = CALLS_SITES;
        if (target->site != WIRE_NONE)
            spot->subject = scope_with(spot->subject, FILTER_IS(DIMENSION_SITE, target->site));
    } else if (target->view == FINDING_VIEW_NODES) {
        spot->screen = &screen_nodes;
        if (one)
            spot->scope = scope_with(
                spot->scope,
                FILTER_IS(DIMENSION_NODE,
                          catalog_process(view->catalog, (uint32_t)target->process)->node));
    }
}

static void draw_section(struct view *view, struct rect *area, const char *heading, enum role role,
                         const char *text)
{
    struct rect rest = *area;
    struct pen pen = pen_at(&view->canvas, rect_left(&rest, INDENT), 0);
    pen_text(&pen, ROLE_HEADING, heading);
    pen.x = rest.x - 2;
    pen_text(&pen, ROLE_DIM, "·");
    rect_top(area, widget_paragraph(&view->canvas, rest, role, text));
}

static int detail_rows(const struct finding *finding, int width)
{
    int rows = 2 + widget_rows(width - 4, finding->text) +
               widget_rows(width - 4 - INDENT, finding->remedy);
    for (size_t i = 0; i < arrlenu(finding->evidence); i++)
        rows += widget_rows(width - 4 - INDENT, finding->evidence[i]);
    return rows;
}

static void draw_detail(struct view *view, struct rect rect, const struct finding *finding)
{
    struct panel panel = panel_draw(view, rect, false);
    struct rect area = panel.inside;
    bool airy = rect.height >= detail_rows(finding, rect.width) + 2;
    panel_title(&panel, finding_title(finding->kind));
    rect_top(&area,
             widget_paragraph(&view->canvas, area, summary_severity(finding), finding->text) +
                 airy);

    /* The remedy keeps its room: evidence can be long, and Enter shows it too. */
    int remedy = widget_rows(area.width - INDENT, finding->remedy) + airy;
    struct rect evidence = area;
    evidence.height = MAX(area.height - remedy, MIN(area.height, 1));
    for (size_t i = 0; i < arrlenu(finding->evidence); i++) {
        if (evidence.height == 0) {
            panel_footnote(&panel, "%zu more in mpitop report", arrlenu(finding->evidence) - i);
            break;
        }
        draw_section(view, &evidence, i ? "" : "Evidence", ROLE_TEXT, finding->evidence[i]);
    }
    rect_top(&area, evidence.y - area.y + airy);
    draw_section(view, &area, "Remedy", ROLE_GOOD, finding->remedy);
}

static void draw_curve(struct view *view, struct rect rect)
{
    struct panel panel = panel_draw(view, rect, false);
    struct rect plot = panel.inside, scale = rect_left(&plot, 5);
    struct ruler ruler = ruler_fit(view, plot.width, arrlenu(view->catalog->processes));
    const struct efficiency *curve = view_efficiency_curve(view, ruler.bins);
    panel_title(&panel, "Efficiency over time");
    struct pen top = pen_at(&view->canvas, scale, 0),
               bottom = pen_at(&view->canvas, scale, scale.height - 1);
    pen_text(&bottom, ROLE_DIM, "  0%");
    pen_text(&top, ROLE_DIM, "100%");
    panel.bottom.x = plot.x;
    ruler_draw(ruler, panel.bottom, view->playback.origin);
    for (int bin = 0; bin < ruler.bins; bin++)
        chart_bar(&view->canvas, rect_left(&plot, ruler.stretch), curve[bin].parallel, ROLE_GOOD);
}

static void draw_places(struct view *view, struct rect rect)
{
    struct panel panel = panel_draw(view, rect, false);
    struct place *places = places_group(view->catalog, present_moment(view));
    int count = (int)arrlen(places), rows = panel.inside.height;
    panel_title(&panel, "Where the ranks are");
    if (count > rows)
        panel_remark(&panel, "the largest and smallest of %d groups", count);
    for (int y = 0; y < MIN(count, rows); y++) {
        struct pen pen = pen_at(&view->canvas, panel.inside, y);
        const struct place *place = &places[count > rows && 2 * y >= rows ? count - rows + y : y];
        pen_text(&pen, place->sort == PLACE_ENDED ? ROLE_DIM : ROLE_TEXT, place->text);
    }
    places_free(places);
}

static void draw(struct view *view, struct rect area)
{
    const struct diagnosis *diagnosis = view_diagnosis(view);
    const struct finding *findings = diagnosis ? diagnosis->findings : NULL;
    struct pen pen = pen_at(&view->canvas, rect_top(&area, 1), 0);
    pen_take(&pen, 1);
    summary_efficiency(&pen, "Efficiency", view_efficiency(view));

    int listed = CLAMP((int)arrlen(findings) + 3, 4, MAX(4, area.height / 3)), told = 0;
    for (size_t i = 0; i < arrlenu(findings); i++)
        told = MAX(told, detail_rows(&findings[i], area.width));
    int spare = area.height - listed - told;
    if (spare >= 5)
        draw_curve(view, rect_top(&area, spare >= 10 ? MIN(spare / 2, 10) : spare));

    struct panel panel = panel_draw(view, rect_top(&area, listed), true);
    panel_title(&panel, "Findings");
    const struct finding *finding =
        list_draw(&panel, panel.inside, spot_cursor(&view->spot),
                  &(struct list){columns, findings, arrlenu(findings), sizeof *findings, -1,
                                 .empty = summary_no_finding(diagnosis)});
    if (area.height - told >= 4 || !finding)
        draw_places(view, rect_bottom(&area, !finding ? area.height
                                                      : area.height - told -
                                                            (area.height - told >= 7 ? 2 : 0)));
    if (!finding)
        return;
    panel_hints(&panel, (struct hint[]){{ACTION_OPEN, "show the evidence"}, {0}});
    draw_detail(view, area, finding);
    offer_evidence(view, &finding->target);
}

/* What the ranks are doing is evidence only at the end of the range. */
static bool act(struct view *view, enum action action, int64_t argument)
{
    (void)argument;
    if (action == ACTION_OPEN && view->offer.screen == &screen_overview &&
        playback_has_selection(&view->playback)) {
        playback_seek(&view->playback, view->playback.selected.to);
        view->playback.paused = true;
    }
    return false;
}

const struct screen screen_findings = {
    "Findings",
    "Failures come first, then what costs most. LOST is summed over all ranks, and RANKS are those "
    "that cause it. Efficiency is load balance (the mean work of the ranks over the greatest) "
    "times "
    "communication (the greatest work over the elapsed time). All of it is for the whole job.",
    .draw = draw,
    .act = act,
};
