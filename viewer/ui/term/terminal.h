/*
 * The process's terminal: the only file that knows ncurses. While it is open, every way out of the
 * process that can be caught puts the terminal back as it was.
 */
#pragma once

#include "ui/term/canvas.h"
#include "ui/term/keymap.h"

/* Whether standard input and output are a terminal that can show a screen, and it is ours. */
bool terminal_present(void);

/* Sets the depth and character set of the canvas to the terminal's. */
bool terminal_open(struct canvas *canvas, struct error *error);
void terminal_close(void);

void terminal_size(int *width, int *height);
void terminal_mouse(bool wanted);

/* Sends what differs from the canvas shown before. */
void terminal_show(const struct canvas *canvas);

/* Makes the next terminal_show() send everything. */
void terminal_forget(void);

/* Stops as Ctrl-Z does, and returns when continued. */
void terminal_suspend(void);

enum terminal_event {
    TERMINAL_NOTHING,
    TERMINAL_PRESS,
    TERMINAL_CHANGED, /* in size, or it came back after a stop: draw again */
    TERMINAL_ENDED,   /* it was lost, or a signal asked the process to end */
};

/* Waits for at most that many nanoseconds, or without limit if they are negative. */
enum terminal_event terminal_wait(int64_t nanoseconds, struct press *press);

/* Whether terminal_wait() has a key to read. */
bool terminal_has_input(void);

/* The signal behind TERMINAL_ENDED; SIGHUP for a lost terminal. 0 until then. */
int terminal_signal(void);
