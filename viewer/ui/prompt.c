#include "ui/prompt.h"

#include "base/array.h"
#include "base/human.h"
#include "base/utf8.h"
#include "ui/widgets/widget.h"

#include <stdio.h>
#include <string.h>

static bool open_table(struct scene *scene, const char *typed, struct error *error)
{
    struct spot spot = scene_spot(scene, SCREEN_TABLE);
    if (!table_spot(scene, typed, &spot, error))
        return false;
    if (scene->spot.screen == SCREEN_TABLE && arrlen(scene->trail) > 0)
        scene->spot = spot;
    else
        scene_enter(scene, spot);
    return true;
}

static bool jump(struct scene *scene, const char *typed, struct error *error)
{
    struct playback *playback = &scene->playback;
    char first[SURFACE_TEXT_SIZE];
    memcpy(first, typed, sizeof first);
    char *second = strchr(first, '-');
    if (second)
        *second++ = '\0';
    int64_t from, to = 0, length = playback->end - playback->origin;
    if (!human_parse_time(first, &from) || (second && !human_parse_time(second, &to)))
        return error_set(error, "Write a time as 90, 1:30 or 250ms, or a range as 10-20.");
    if (!second)
        playback_seek(playback, playback->origin + MIN(from, length));
    else if (!playback_select(playback, playback->origin + MIN(from, length),
                              playback->origin + MIN(to, length)))
        return error_set(error, "That range holds none of the run, which lasts %s.",
                         human_time((double)length).text);
    scene_settle(scene);
    return true;
}

static const struct question {
    const char *label, *example;
    bool (*answered)(struct scene *scene, const char *typed, struct error *error);
} questions[] = {
    [PROMPT_SEARCH] = {"Search", "", NULL},
    [PROMPT_FILTER] = {"Filter", "", NULL},
    [PROMPT_TABLE] = {"Table", "rank/type/count where node=0", open_table},
    [PROMPT_JUMP] = {"Go to", "a time such as 1:30, or a range such as 10-20", jump},
};

struct prompt prompt_open(const struct scene *scene, enum prompt_kind kind)
{
    struct prompt prompt = {.kind = kind};
    if (kind == PROMPT_FILTER)
        memcpy(prompt.typed, scene->spot.filter, sizeof prompt.typed);
    return prompt;
}

static const struct answer {
    uint32_t key;
    enum outcome outcome;
    const char *name, *label;
} answers[] = {
    {'l', OUTCOME_LEAVE, "l", "Leave it running; it is still recorded"},
    {'s', OUTCOME_STOP, "s", "Stop it"},
    {PRESS_ESCAPE, OUTCOME_NONE, "Esc", "Keep watching"},
};

static void answer_quit(struct prompt *prompt, struct scene *scene, uint32_t key)
{
    /* Ctrl-C twice ends a job, as it would have without mpitop. */
    key = key == PRESS_CONTROL('c') ? 's' : key == 'q' ? 'l' : key;
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        if (key == answers[i].key) {
            scene->outcome = answers[i].outcome;
            prompt->kind = PROMPT_NONE;
        }
}

static void edit(char text[SURFACE_TEXT_SIZE], uint32_t key)
{
    size_t length = strlen(text);
    if (key == PRESS_BACKSPACE) {
        while (length > 0 && (text[--length] & 0xc0) == 0x80)
            continue;
        text[length] = '\0';
    } else if (key == PRESS_CONTROL('u'))
        text[0] = '\0';
    else if (key >= ' ' && key < PRESS_UP && length + 5 <= SURFACE_TEXT_SIZE)
        utf8_encode(key, text + length);
}

void prompt_press(struct prompt *prompt, struct scene *scene, uint32_t key)
{
    if (prompt->kind == PROMPT_QUIT) {
        answer_quit(prompt, scene, key);
        return;
    }
    const struct question *question = &questions[prompt->kind];
    bool cancelled = key == PRESS_ESCAPE || key == PRESS_CONTROL('c');
    struct error error;
    if (key == PRESS_ENTER) {
        if (prompt->typed[0] && question->answered &&
            !question->answered(scene, prompt->typed, &error))
            surface_say(scene->surface, ROLE_BAD, "%s", error.text);
        else
            prompt->kind = PROMPT_NONE;
    } else if (prompt->kind == PROMPT_SEARCH && key == PRESS_F0 + 3)
        scene->surface->seek = SEEK_NEXT;
    else {
        edit(prompt->typed, cancelled ? PRESS_CONTROL('u') : key);
        if (prompt->kind == PROMPT_FILTER)
            memcpy(scene->spot.filter, prompt->typed, sizeof prompt->typed);
        if (prompt->kind == PROMPT_SEARCH) {
            snprintf(scene->canvas->search, sizeof scene->canvas->search, "%s", prompt->typed);
            scene->surface->seek = SEEK_HERE;
        }
        if (cancelled)
            prompt->kind = PROMPT_NONE;
    }
}

static struct rect draw_popup(struct scene *scene, struct rect rect, const char *title)
{
    canvas_fill(scene->canvas, rect, ' ', ROLE_TEXT);
    struct panel panel = panel_draw(scene->surface, rect, true);
    panel_title(&panel, title);
    return panel.inside;
}

static void draw_quit(struct scene *scene, struct rect area)
{
    int width = MIN(52, area.width), height = (int)COUNT_OF(answers) + 4;
    struct rect box = {area.x + (area.width - width) / 2, area.y + (area.height - height) / 2,
                       width, height};
    struct rect inside = draw_popup(scene, box, "The job is still running");
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        struct pen pen = pen_at(scene->canvas, inside, (int)i + 1);
        surface_hotspot(scene->surface, pen_rect(&pen), ACTION_ANSWER, answers[i].key);
        pen_print(&pen, ROLE_KEY, "%4s  ", answers[i].name);
        pen_text(&pen, ROLE_TEXT, answers[i].label);
    }
}

static void draw_names(struct scene *scene, struct rect *area, const char *title, const char *names)
{
    struct rect rest = *area;
    struct pen pen = pen_at(scene->canvas, rect_left(&rest, 12), 0);
    pen_text(&pen, ROLE_HEADING, title);
    rect_top(area, widget_paragraph(scene->canvas, rest, ROLE_TEXT, names));
}

static void draw_vocabulary(struct scene *scene, struct rect area)
{
    char dimensions[512] = "", statistics[1024] = "";
    for (int i = 0, length = 0; i < DIMENSIONS; i++)
        length += snprintf(dimensions + length, sizeof dimensions - (size_t)length, "%s  ",
                           i == DIMENSION_BIN ? "bin" : dimension_name(i));
    for (int i = 0, length = 0; i < STATISTICS; i++)
        length += snprintf(statistics + length, sizeof statistics - (size_t)length, "%s  ",
                           statistic_name(i));
    int width = area.width - 16;
    int rows = widget_rows(width, dimensions) + widget_rows(width, statistics);
    struct rect inside = draw_popup(scene, rect_bottom(&area, rows + 2),
                                    "ROWS/COLUMNS/STATISTIC; join dimensions with :");
    draw_names(scene, &inside, "Dimensions", dimensions);
    draw_names(scene, &inside, "Statistics", statistics);
}

void prompt_draw(const struct prompt *prompt, struct scene *scene, struct rect area,
                 struct rect line)
{
    arrclear(scene->surface->hotspots);
    if (prompt->kind == PROMPT_QUIT) {
        draw_quit(scene, area);
        return;
    }
    if (prompt->kind == PROMPT_TABLE)
        draw_vocabulary(scene, area);

    const struct question *question = &questions[prompt->kind];
    canvas_fill(scene->canvas, line, ' ', ROLE_BAR);
    struct pen pen = pen_at(scene->canvas, line, 0);
    pen_print(&pen, ROLE_TAB, " %s ", question->label);
    pen_take(&pen, 1);
    const char *tail = prompt->typed;
    while (*tail && utf8_columns(tail) >= pen_room(&pen))
        utf8_next(&tail);
    pen_text(&pen, ROLE_STRONG, tail);
    pen_text(&pen, ROLE_ACCENT, scene->canvas->ascii ? "_" : "▏");
    pen_text(&pen, ROLE_DIM, prompt->typed[0] ? "" : question->example);
}
