#include "ui/loop.h"

#include "ui/term/terminal.h"

/* Findings wait this long for another key, which would only make them start again. */
#define LULL (150 * MILLISECOND)

static void show(struct view *view)
{
    int width, height;
    terminal_size(&width, &height);
    view_draw(view, width, height);
    terminal_mouse(view->settings.mouse);
    terminal_show(&view->canvas);
}

static void take_press(struct view *view, struct press press)
{
    enum action action = view_press(view, press);
    if (action == ACTION_SUSPEND)
        terminal_suspend();
    else if (action == ACTION_REDRAW)
        terminal_forget();
}

static bool key_waits(void *context)
{
    (void)context;
    return terminal_has_input();
}

bool loop_run(struct view *view, struct error *error)
{
    if (!terminal_open(&view->canvas, error))
        return false;
    view_tick(view, host_now());
    int64_t pressed = 0;
    for (bool changed = true; !view->scene.outcome;) {
        if (changed)
            show(view);
        int64_t patience = view_patience(view), lull = pressed + LULL - host_now();
        if (view_diagnosis_due(view) && (patience < 0 || lull < patience))
            patience = MAX(lull, 0);

        struct press press;
        enum terminal_event event = terminal_wait(patience, &press);
        changed = view_tick(view, host_now()) || event != TERMINAL_NOTHING;
        if (event == TERMINAL_ENDED)
            view->scene.outcome = OUTCOME_LEAVE;
        else if (event == TERMINAL_PRESS) {
            take_press(view, press);
            pressed = view->scene.clock;
        } else if (view_diagnosis_due(view) && view->scene.clock >= pressed + LULL) {
            view_diagnose(view, &(struct recording_cancel){key_waits, NULL});
            changed = true;
        }
    }
    terminal_close();
    return true;
}
