/* Why the job is slow or stuck: each finding's evidence and remedy, and where the ranks are. */
#include "ui/screens/scene.h"

#include "diagnose/places.h"
#include "ui/screens/summary.h"
#include "ui/widgets/call_list.h"
#include "ui/widgets/chart.h"

#include <math.h>
#include <stdio.h>

enum { INDENT = 11 };

static const char *title_text(struct profile *profile, const void *row, char *text)
{
    (void)profile, (void)text;
    return finding_title(((const struct finding *)row)->kind);
}

static const char *ranks_text(struct profile *profile, const void *row, char *text)
{
    (void)profile;
    const int32_t *ranks = ((const struct finding *)row)->ranks;
    snprintf(text, DIMENSION_LABEL_SIZE, "%s",
             arrlen(ranks) ? human_list(ranks, arrlenu(ranks)).text : "-");
    return text;
}

static const char *sentence_text(struct profile *profile, const void *row, char *text)
{
    (void)profile, (void)text;
    return ((const struct finding *)row)->text;
}

static void draw_title(struct profile *profile, struct pen pen, const void *row)
{
    pen_text(&pen, summary_severity(row), "▲ ");
    widget_searchable(&pen, summary_severity(row), title_text(profile, row, NULL));
}

static struct short_text spell_seconds(double seconds)
{
    return human_time(seconds * SECOND);
}

static void draw_lost(struct profile *profile, struct pen pen, const void *row)
{
    (void)profile;
    const struct finding *finding = row;
    pen_right(&pen, ROLE_TEXT,
              widget_value(STATISTIC_WAIT, finding->seconds * SECOND, finding->estimated).text);
}

static void draw_share(struct profile *profile, struct pen pen, const void *row)
{
    (void)profile;
    widget_gauge(pen, ((const struct finding *)row)->share, summary_severity(row));
}

static const struct list_column columns[] = {
    {"  FINDING", 21, .text = title_text, .draw = draw_title},
    {"LOST", 8, LIST_NUMBER(finding, seconds, spell_seconds), .draw = draw_lost},
    {"OF ALL TIME", 15, 1, 2, offsetof(struct finding, share), human_percent, .draw = draw_share},
    {"RANKS", 12, 1, 1, .text = ranks_text},
    {"", 50, 12, 3, .text = sentence_text},
    {0},
};

static void offer_evidence(struct scene *scene, const struct finding_target *target)
{
    struct spot *spot = &scene->offer;
    bool one = target->process >= 0;
    *spot = (struct spot){.screen = SCREEN_OVERVIEW};
    if (target->view == FINDING_VIEW_TIMELINE) {
        struct interval range = scene->profile->range, shown = {target->from, target->to};
        bool brief = 2 * (shown.to - shown.from) < range.to - range.from;
        *spot = timeline_spot(target->process, brief ? shown : (struct interval){0});
    } else if (target->view == FINDING_VIEW_CALLS) {
        spot->screen = SCREEN_CALLS;
        spot->part = CALLS_SITES;
        if (target->site != WIRE_NONE)
            spot->subject = scope_with(spot->subject, FILTER_IS(DIMENSION_SITE, target->site));
    } else if (target->view == FINDING_VIEW_NODES) {
        spot->screen = SCREEN_NODES;
        if (one)
            spot->scope = scope_with(
                spot->scope,
                FILTER_IS(DIMENSION_NODE,
                          catalog_process(scene->catalog, (uint32_t)target->process)->node));
    }
}

static void draw_section(struct scene *scene, struct rect *area, const char *heading,
                         enum role role, const char *text)
{
    struct rect rest = *area;
    struct pen pen = pen_at(scene->canvas, rect_left(&rest, INDENT), 0);
    pen_text(&pen, ROLE_HEADING, heading);
    pen.x = rest.x - 2;
    pen_text(&pen, ROLE_DIM, "·");
    rect_top(area, widget_paragraph(scene->canvas, rest, role, text));
}

static int detail_rows(const struct finding *finding, int width)
{
    int rows = 2 + widget_rows(width - 4, finding->text) +
               widget_rows(width - 4 - INDENT, finding->remedy);
    for (size_t i = 0; i < arrlenu(finding->evidence); i++)
        rows += widget_rows(width - 4 - INDENT, finding->evidence[i]);
    return rows;
}

static void draw_detail(struct scene *scene, struct rect rect, const struct finding *finding)
{
    struct panel panel = panel_draw(scene->surface, rect, false);
    struct rect area = panel.inside;
    bool airy = rect.height >= detail_rows(finding, rect.width) + 2;
    panel_title(&panel, finding_title(finding->kind));
    rect_top(&area,
             widget_paragraph(scene->canvas, area, summary_severity(finding), finding->text) +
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
        draw_section(scene, &evidence, i ? "" : "Evidence", ROLE_TEXT, finding->evidence[i]);
    }
    rect_top(&area, evidence.y - area.y + airy);
    draw_section(scene, &area, "Remedy", ROLE_GOOD, finding->remedy);
}

static void draw_curve(struct scene *scene, struct rect rect)
{
    struct panel panel = panel_draw(scene->surface, rect, false);
    struct rect plot = panel.inside, scale = rect_left(&plot, 5);
    struct ruler ruler = ruler_fit(scene->profile, plot.width, arrlenu(scene->catalog->processes));
    const struct efficiency *curve = diagnosis_curve(&scene->diagnosis, scene->profile, ruler.bins);
    panel_title(&panel, "Efficiency over time");
    struct pen top = pen_at(scene->canvas, scale, 0),
               bottom = pen_at(scene->canvas, scale, scale.height - 1);
    pen_text(&bottom, ROLE_DIM, "  0%");
    pen_text(&top, ROLE_DIM, "100%");
    panel.bottom.x = plot.x;
    ruler_draw(ruler, panel.bottom, scene->playback.origin);
    for (int bin = 0; bin < ruler.bins; bin++)
        chart_bar(scene->canvas, rect_left(&plot, ruler.stretch), curve[bin].parallel, ROLE_GOOD);
}

static void draw_places(struct scene *scene, struct rect rect)
{
    struct panel panel = panel_draw(scene->surface, rect, false);
    struct place *places = places_group(scene->catalog, profile_now(scene->profile));
    int count = (int)arrlen(places), rows = panel.inside.height;
    panel_title(&panel, "Where the ranks are");
    if (count > rows)
        panel_remark(&panel, "the largest and smallest of %d groups", count);
    for (int y = 0; y < MIN(count, rows); y++) {
        struct pen pen = pen_at(scene->canvas, panel.inside, y);
        const struct place *place = &places[count > rows && 2 * y >= rows ? count - rows + y : y];
        pen_text(&pen, place->kind == PLACE_ENDED ? ROLE_DIM : ROLE_TEXT, place->text);
    }
    places_free(places);
}

static void draw(struct scene *scene, struct rect area)
{
    const struct finding *findings = diagnosis_findings(&scene->diagnosis, scene->profile);
    struct pen pen = pen_at(scene->canvas, rect_top(&area, 1), 0);
    pen_take(&pen, 1);
    summary_efficiency(&pen, "Efficiency",
                       diagnosis_efficiency(&scene->diagnosis, scene->profile, WIRE_NONE));

    int listed = CLAMP((int)arrlen(findings) + 3, 4, MAX(4, area.height / 3)), detailed = 0;
    for (size_t i = 0; i < arrlenu(findings); i++)
        detailed = MAX(detailed, detail_rows(&findings[i], area.width));
    int spare = area.height - listed - detailed;
    if (spare >= 5)
        draw_curve(scene, rect_top(&area, spare >= 10 ? MIN(spare / 2, 10) : spare));

    struct panel panel = panel_draw(scene->surface, rect_top(&area, listed), true);
    panel_title(&panel, "Findings");
    const struct finding *finding = list_draw(
        &panel, panel.inside, spot_cursor(&scene->spot),
        &(struct list){scene->profile, columns, findings, arrlenu(findings), sizeof *findings, -1,
                       .empty = summary_no_finding(&scene->diagnosis)});
    if (area.height - detailed >= 4 || !finding)
        draw_places(scene,
                    rect_bottom(&area, !finding ? area.height
                                                : area.height - detailed -
                                                      (area.height - detailed >= 7 ? 2 : 0)));
    if (!finding)
        return;
    panel_hints(&panel, (struct hint[]){{ACTION_OPEN, "show the evidence"}, {0}});
    draw_detail(scene, area, finding);
    offer_evidence(scene, &finding->target);
}

/* What the ranks are doing is evidence only at the end of the range. */
static bool act(struct scene *scene, enum action action, int64_t argument)
{
    (void)argument;
    if (action == ACTION_OPEN && scene->offer.screen == SCREEN_OVERVIEW &&
        playback_has_selection(&scene->playback)) {
        playback_seek(&scene->playback, scene->playback.selected.to);
        scene->playback.paused = true;
    }
    return false;
}

const struct screen screen_findings = {
    "Findings",
    "Failures come first, then what costs most. LOST is summed over all ranks, and RANKS are those "
    "that cause it. Efficiency is load balance (the mean work of the ranks over the greatest) "
    "times communication (the greatest work over the elapsed time). All of it is for the whole "
    "job.",
    .draw = draw,
    .act = act,
};
