#include "ui/prompt.h"

#include "base/array.h"
#include "base/human.h"
#include "base/utf8.h"
#include "ui/request.h"
#include "ui/widgets.h"

#include <stdio.h>
#include <string.h>

static void search_typed(struct view *view)
{
    memcpy(view->search, view->typed, sizeof view->search);
    view->seek = SEEK_HERE;
}

static void filter_typed(struct view *view)
{
    memcpy(view->spot.filter, view->typed, sizeof view->spot.filter);
}

static bool open_table(struct view *view, struct error *error)
{
    struct spot spot = view_spot(view, &screen_table);
    if (!request_check(view, view->typed, &spot, error))
        return false;
    if (view->spot.screen == &screen_table && arrlen(view->trail) > 0)
        view->spot = spot;
    else
        view_enter(view, spot);
    return true;
}

static bool jump(struct view *view, struct error *error)
{
    struct playback *playback = &view->playback;
    char first[SPOT_TEXT_SIZE];
    memcpy(first, view->typed, sizeof first);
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
    view_settle(view);
    return true;
}

static const struct question {
    const char *label, *example;
    void (*changed)(struct view *view);
    bool (*answered)(struct view *view, struct error *error);
} questions[] = {
    [PROMPT_SEARCH] = {"Search", "", search_typed, NULL},
    [PROMPT_FILTER] = {"Filter", "", filter_typed, NULL},
    [PROMPT_TABLE] = {"Table", "rank/type/count where node=0", NULL, open_table},
    [PROMPT_JUMP] = {"Go to", "a time such as 1:30, or a range such as 10-20", NULL, jump},
};

void prompt_open(struct view *view, enum prompt prompt)
{
    view->prompt = prompt;
    snprintf(view->typed, sizeof view->typed, "%s",
             prompt == PROMPT_FILTER ? view->spot.filter : "");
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

static void answer_quit(struct view *view, uint32_t key)
{
    /* Ctrl-C twice ends a job, as it would have without mpitop. */
    key = key == PRESS_CONTROL('c') ? 's' : key == 'q' ? 'l' : key;
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        if (key == answers[i].key) {
            view->outcome = answers[i].outcome;
            view->prompt = PROMPT_NONE;
        }
}

static void edit(char text[SPOT_TEXT_SIZE], uint32_t key)
{
    size_t length = strlen(text);
    if (key == PRESS_BACKSPACE) {
        while (length > 0 && (text[--length] & 0xc0) == 0x80)
            continue;
        text[length] = '\0';
    } else if (key == PRESS_CONTROL('u'))
        text[0] = '\0';
    else if (key >= ' ' && key < PRESS_UP && length + 5 <= SPOT_TEXT_SIZE)
        utf8_encode(key, text + length);
}

void prompt_press(struct view *view, uint32_t key)
{
    if (view->prompt == PROMPT_QUIT) {
        answer_quit(view, key);
        return;
    }
    const struct question *question = &questions[view->prompt];
    bool cancelled = key == PRESS_ESCAPE || key == PRESS_CONTROL('c');
    struct error error;
    if (key == PRESS_ENTER) {
        if (view->typed[0] && question->answered && !question->answered(view, &error))
            view_say(view, ROLE_BAD, "%s", error.text);
        else
            view->prompt = PROMPT_NONE;
    } else if (view->prompt == PROMPT_SEARCH && key == PRESS_F0 + 3)
        view->seek = SEEK_NEXT;
    else {
        edit(view->typed, cancelled ? PRESS_CONTROL('u') : key);
        if (question->changed)
            question->changed(view);
        if (cancelled)
            view->prompt = PROMPT_NONE;
    }
}

static struct rect draw_popup(struct view *view, struct rect rect, const char *title)
{
    canvas_fill(&view->canvas, rect, ' ', ROLE_TEXT);
    struct panel panel = panel_draw(view, rect, true);
    panel_title(&panel, title);
    return panel.inside;
}

static void draw_quit(struct view *view, struct rect area)
{
    int width = MIN(52, area.width), height = (int)COUNT_OF(answers) + 4;
    struct rect box = {area.x + (area.width - width) / 2, area.y + (area.height - height) / 2,
                       width, height};
    struct rect inside = draw_popup(view, box, "The job is still running");
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        struct pen pen = pen_at(&view->canvas, inside, (int)i + 1);
        view_hotspot(view, pen_rect(&pen), ACTION_ANSWER, answers[i].key);
        pen_print(&pen, ROLE_KEY, "%4s  ", answers[i].name);
        pen_text(&pen, ROLE_TEXT, answers[i].label);
    }
}

static void draw_words(struct view *view, struct rect *area, const char *title, const char *words)
{
    struct rect rest = *area;
    struct pen pen = pen_at(&view->canvas, rect_left(&rest, 12), 0);
    pen_text(&pen, ROLE_HEADING, title);
    rect_top(area, widget_paragraph(&view->canvas, rest, ROLE_TEXT, words));
}

static void draw_vocabulary(struct view *view, struct rect area)
{
    char dimensions[512] = "", statistics[512] = "";
    for (int i = 0, length = 0; i < DIMENSIONS; i++)
        length += snprintf(dimensions + length, sizeof dimensions - (size_t)length, "%s  ",
                           i == DIMENSION_BIN ? "bin" : dimension_name(i));
    for (int i = 0, length = 0; i < STATISTICS; i++)
        length += snprintf(statistics + length, sizeof statistics - (size_t)length, "%s  ",
                           statistic_name(i));
    int width = area.width - 16;
    int rows = widget_rows(width, dimensions) + widget_rows(width, statistics);
    struct rect inside = draw_popup(view, rect_bottom(&area, rows + 2),
                                    "ROWS/COLUMNS/STATISTIC; join dimensions with :");
    draw_words(view, &inside, "Dimensions", dimensions);
    draw_words(view, &inside, "Statistics", statistics);
}

void prompt_draw(struct view *view, struct rect area, struct rect line)
{
    arrclear(view->hotspots);
    if (view->prompt == PROMPT_QUIT) {
        draw_quit(view, area);
        return;
    }
    if (view->prompt == PROMPT_TABLE)
        draw_vocabulary(view, area);

    const struct question *question = &questions[view->prompt];
    canvas_fill(&view->canvas, line, ' ', ROLE_BAR);
    struct pen pen = pen_at(&view->canvas, line, 0);
    pen_print(&pen, ROLE_TAB, " %s ", question->label);
    pen_take(&pen, 1);
    const char *tail = view->typed;
    while (*tail && utf8_columns(tail) >= pen_room(&pen))
        utf8_next(&tail);
    pen_text(&pen, ROLE_STRONG, tail);
    pen_text(&pen, ROLE_ACCENT, view->canvas.ascii ? "_" : "▏");
    pen_text(&pen, ROLE_DIM, view->typed[0] ? "" : question->example);
}
