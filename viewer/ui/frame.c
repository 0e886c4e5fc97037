#include "ui/frame.h"

#include "base/array.h"
#include "base/utf8.h"
#include "profile/run.h"
#include "ui/prompt.h"
#include "ui/screens/summary.h"
#include "ui/widgets/widget.h"

#include <stdio.h>
#include <string.h>

/* The widths from which tabs have their names, and air between them. */
enum { NAMED_TABS = 80, WIDE_TABS = 94 };

struct status {
    enum role role;
    struct short_text label;
};

static struct status status_of(const struct scene *scene)
{
    const struct playback *playback = &scene->playback;
    const struct wire_job *job = &scene->catalog->job;
    struct status status = {ROLE_WARNING, {"‖ PAUSED"}};
    if (playback->live && playback->following)
        return (struct status){ROLE_GOOD, {"● LIVE"}};
    if (playback_moving(playback)) {
        status.role = ROLE_ACCENT;
        snprintf(status.label.text, sizeof status.label.text, "▶ PLAY %gx",
                 playback_speed(playback));
    } else if (playback->live || playback->now < playback->end) {
        if (playback->gear)
            snprintf(status.label.text, sizeof status.label.text, "‖ PAUSED %gx",
                     playback_speed(playback));
    } else if (!job->ended)
        return (struct status){ROLE_WARNING, {"■ CUT SHORT"}};
    else if (job->signal)
        return (struct status){ROLE_WARNING, {"■ STOPPED"}};
    else if (job->status == 0)
        return (struct status){ROLE_STRONG, {"■ ENDED"}};
    else {
        status.role = ROLE_BAD;
        snprintf(status.label.text, sizeof status.label.text, "■ EXIT %d", job->status);
    }
    return status;
}

static void draw_seek_bar(struct scene *scene, struct pen pen)
{
    const struct playback *playback = &scene->playback;
    double length = (double)MAX(1, playback->end - playback->origin);
    int last = pen_room(&pen) - 1;
    int knob = (int)((double)(playback->now - playback->origin) / length * last + 0.5);
    for (int i = 0; i <= last; i++) {
        struct style style = canvas_style(pen.canvas, i <= knob ? ROLE_FOCUS : ROLE_BORDER);
        canvas_put(pen.canvas, pen.x + i, pen.y,
                   i == knob  ? L'●'
                   : i < knob ? L'━'
                              : L'─',
                   i == knob ? canvas_style(pen.canvas, ROLE_ACCENT) : style);
        surface_hotspot(scene->surface, (struct rect){pen.x + i, pen.y, 1, 1}, ACTION_SEEK,
                        playback->origin + (int64_t)(length * i / last));
    }
}

static void draw_clock(struct scene *scene, struct pen *pen)
{
    const struct playback *playback = &scene->playback;
    struct status status = status_of(scene);
    if (playback->now < playback->end && scene->canvas->width >= 70) {
        pen_right(pen, ROLE_DIM, human_clock(playback->end - playback->origin).text);
        pen_take_end(pen, 1);
        draw_seek_bar(scene, pen_take_end(pen, CLAMP((scene->canvas->width - 80) / 3 + 6, 6, 40)));
        pen_take_end(pen, 1);
    }
    pen_right(pen, ROLE_STRONG, human_clock(playback->now - playback->origin).text);
    pen_take_end(pen, 1);
    struct pen part = pen_take_end(pen, utf8_columns(status.label.text));
    surface_hotspot(scene->surface, pen_rect(&part), ACTION_PAUSE, 0);
    pen_text(&part, status.role, status.label.text);
    pen_take_end(pen, 2);
}

static void draw_if_room(struct pen *pen, enum role role, const char *text)
{
    if (utf8_columns(text) + 2 <= pen_room(pen))
        pen_print(pen, role, "  %s", text);
}

static void draw_job(struct scene *scene, struct pen *pen)
{
    const struct catalog *catalog = scene->catalog;

    struct short_text ranks = widget_plural(catalog_ranks(catalog), "rank");
    struct short_text size = run_size(catalog);
    const char *mark = catalog->job.flags & WIRE_JOB_SIMULATED ? "  simulated" : "";
    pen->end -= utf8_columns(mark);
    pen_text(pen, ROLE_STRONG, catalog->processes ? run_program(catalog) : run_command(catalog));
    pen->end += utf8_columns(mark);
    pen_text(pen, ROLE_WARNING, mark);
    if (catalog->processes)
        draw_if_room(pen, ROLE_TEXT,
                     utf8_columns(size.text) + 2 <= pen_room(pen) ? size.text : ranks.text);
    if (catalog->job.flags & WIRE_JOB_TRACE)
        draw_if_room(pen, ROLE_DIM, "traced");
    draw_if_room(pen, ROLE_DIM, basename(scene->path));
}

static void draw_header(struct scene *scene, struct rect line)
{
    canvas_fill(scene->canvas, line, ' ', ROLE_BAR);
    struct pen pen = pen_at(scene->canvas, line, 0);
    pen_text(&pen, ROLE_ACCENT, " mpitop  ");
    pen_take_end(&pen, 1);
    if (scene->recording) {
        draw_clock(scene, &pen);
        draw_job(scene, &pen);
    } else if (scene->statistics) {
        pen_text(&pen, ROLE_STRONG, basename(scene->path));
        draw_if_room(&pen, ROLE_TEXT, "statistics file");
        draw_if_room(&pen, ROLE_DIM, widget_plural(arrlen(scene->statistics), "table").text);
    } else
        pen_text(&pen, ROLE_DIM, "htop for MPI jobs");
}

static void draw_chip(struct scene *scene, struct pen *pen, const char *text, enum action undo)
{
    struct rect start = pen_rect(pen);
    pen_print(pen, ROLE_ACCENT, " %s ", text);
    pen_print(pen, ROLE_KEY, " %s", keymap_key(undo).text);
    pen_text(pen, ROLE_DIM,
             undo == ACTION_BACK   ? " back  "
             : undo == ACTION_MARK ? " ends it  "
                                   : " drops it  ");
    start.width = pen->x - start.x;
    surface_hotspot(scene->surface, start, undo, 0);
}

/* All that makes the screen show less than the whole job. Returns whether there is any. */
static bool draw_narrowing(struct scene *scene, struct pen pen)
{
    const struct playback *playback = &scene->playback;
    const struct scope *scopes[] = {&scene->spot.scope, &scene->spot.subject};
    char label[DIMENSION_LABEL_SIZE];
    int start = pen.x;
    for (size_t i = 0; i < COUNT_OF(scopes); i++)
        for (int j = 0; j < scopes[i]->count; j++) {
            pen_text(&pen, ROLE_DIM, pen.x == start ? " all › " : " › ");
            pen_text(&pen, ROLE_ACCENT, scope_label(scene->catalog, &scopes[i]->filters[j], label));
        }
    snprintf(label, sizeof label, "filter '%s'", scene->spot.filter);
    if (scene->spot.filter[0] || pen.x > start)
        draw_chip(scene, &pen, scene->spot.filter[0] ? label : "", ACTION_BACK);

    struct interval range = playback->selected;
    int64_t step = (range.to - range.from) / 50;
    if (playback->marked) {
        snprintf(label, sizeof label, "range from %s",
                 human_clock(playback->mark - playback->origin).text);
        draw_chip(scene, &pen, label, ACTION_MARK);
    } else if (playback_has_selection(playback)) {
        snprintf(label, sizeof label, "range %s to %s",
                 widget_instant(range.from - playback->origin, step).text,
                 widget_instant(range.to - playback->origin, step).text);
        draw_chip(scene, &pen, label, ACTION_UNMARK);
    }
    return pen.x > start;
}

/* The first thing that the recording lacks. Returns whether there is any. */
static bool draw_shortcoming(struct scene *scene, struct pen pen)
{
    const char *damage = recording_damage(scene->recording);
    const struct wire_note *notes = scene->catalog->notes;
    int64_t lost = catalog_lost_samples(scene->catalog);
    for (size_t i = 0; i < arrlenu(notes) && !damage; i++)
        if (notes[i].kind != WIRE_NOTE_GAP && notes[i].text[0])
            damage = notes[i].text;
    if (damage)
        pen_print(&pen, ROLE_WARNING, " ! %s", damage);
    else if (lost)
        pen_print(&pen, ROLE_WARNING,
                  " ! %s late or lost: totals hold, but some detail is coarser.",
                  widget_plural(lost, "sample").text);
    return damage || lost;
}

static void draw_key(struct scene *scene, struct pen *pen, const char *key, const char *label,
                     struct hotspot hotspot, bool current)
{
    bool wide = scene->canvas->width >= WIDE_TABS, bracketed = canvas_patterned(scene->canvas);
    hotspot.rect = pen_rect(pen);
    if (current) {
        pen_take(pen, !wide && pen->x > 0);
        pen_print(pen, ROLE_TAB, bracketed ? "[%s %s]" : " %s %s ", key, label);
    } else {
        pen_print(pen, ROLE_KEY, " %s", key);
        if (scene->canvas->width >= NAMED_TABS)
            pen_print(pen, ROLE_TEXT, wide ? " %s " : " %s", label);
    }
    hotspot.rect.width = pen->x - hotspot.rect.x;
    arrput(scene->surface->hotspots, hotspot);
}

static void draw_tabs(struct scene *scene, struct rect line)
{
    canvas_fill(scene->canvas, line, ' ', ROLE_BAR);
    struct pen pen = pen_at(scene->canvas, line, 0);
    for (int tab = 0; scene->path && tab < SCREEN_TABS; tab++)
        draw_key(scene, &pen, (char[]){(char)('1' + tab), '\0'}, scene->screens[tab]->name,
                 (struct hotspot){.action = ACTION_SCREEN, .argument = tab},
                 tab == (int)scene->spot.screen);

    /* From the right, as many as there is room for. */
    const struct hint keys[] = {
        {ACTION_HELP, "Help"},
        {ACTION_QUIT, "Quit"},
        {ACTION_PAUSE, playback_moving(&scene->playback) ? "Pause" : "Play "},
        {ACTION_THEME, "Theme"},
        {ACTION_TABLE, "Table"}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        struct short_text key = keymap_key(keys[i].action);
        int width = utf8_columns(key.text) + utf8_columns(keys[i].label) + 3;
        if (width > pen_room(&pen) + (i == 0) || (i >= 2 && !scene->recording))
            return;
        struct pen part = pen_take_end(&pen, width);
        surface_hotspot(scene->surface, pen_rect(&part), keys[i].action, 0);
        pen_print(&part, ROLE_KEY, " %s ", key.text);
        pen_text(&part, ROLE_TEXT, keys[i].label);
    }
}

static void draw_screen(struct scene *scene, struct rect area)
{
    enum screen_id id = scene->spot.screen;
    const struct screen *screen = scene->screens[id];
    const char *absence = NULL;
    if (scene->statistics && !screen->draw_statistics)
        absence = "Unavailable: a statistics file does not hold this.";
    else if (scene->recording && !scene->catalog->processes && id != SCREEN_OUTPUT &&
             id != SCREEN_HELP) {
        /* What the launcher says is all there is to see. */
        absence = scene->playback.live ? "Waiting for the first rank to enter MPI_Init…"
                                       : "No MPI rank reported in this run.";
        if (recording_output_count(scene->recording) > 0)
            summary_output(scene, rect_bottom(&area, area.height - 5));
    }
    if (!absence) {
        (scene->statistics ? screen->draw_statistics : screen->draw)(scene, area);
        return;
    }
    struct panel panel = panel_draw(scene->surface, area, false);
    panel_title(&panel, screen->name);
    panel_empty(&panel, absence);
}

static void draw_notice(struct scene *scene, struct rect area)
{
    int rows = widget_rows(area.width - 2, scene->surface->notice.text);
    struct rect strip = rect_bottom(&area, rows);
    canvas_fill(scene->canvas, strip, ' ', ROLE_BAR);
    rect_left(&strip, 1);
    rect_right(&strip, 1);
    widget_paragraph(scene->canvas, strip, scene->surface->notice_role,
                     scene->surface->notice.text);
}

void frame_draw(struct scene *scene, const struct prompt *prompt)
{
    struct canvas *canvas = scene->canvas;
    struct rect area = {0, 0, canvas->width, canvas->height};
    if (area.width < FRAME_MIN_WIDTH || area.height < FRAME_MIN_HEIGHT) {
        char text[96];
        snprintf(text, sizeof text, "Too small: mpitop needs %dx%d.%s", FRAME_MIN_WIDTH,
                 FRAME_MIN_HEIGHT, prompt->kind == PROMPT_QUIT ? " Job: l leaves, s stops." : "");
        widget_paragraph(canvas, area, ROLE_WARNING, text);
        return;
    }
    draw_header(scene, rect_top(&area, 1));
    struct rect footer = rect_bottom(&area, 1);
    if (draw_narrowing(scene, pen_at(canvas, area, 0)))
        rect_top(&area, 1);
    if (scene->recording && draw_shortcoming(scene, pen_at(canvas, area, 0)))
        rect_top(&area, 1);
    draw_screen(scene, area);
    if (scene->profile->failure.text[0])
        surface_say(scene->surface, ROLE_BAD, "%s", scene->profile->failure.text);
    draw_tabs(scene, footer);
    if (prompt->kind)
        prompt_draw(prompt, scene, area, footer);
    draw_notice(scene, area);
}
