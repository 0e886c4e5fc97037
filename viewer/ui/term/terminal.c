/*
 * ncurses sets the modes, reads keys and knows the terminal's sequences. Cells are sent from here,
 * not through its windows, which reach 24-bit colour only under a TERM that almost nobody sets.
 */
#include "ui/term/terminal.h"

#include "base/array.h"
#include "base/utf8.h"
#include "ui/term/print.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <term.h>

/* These are noted, and acted on in terminal_wait(). */
static const int noted_signals[] = {SIGWINCH, SIGTSTP, SIGCONT, SIGHUP,  SIGINT,  SIGQUIT,
                                    SIGTERM,  SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGPIPE};
static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

static struct {
    SCREEN *screen;
    struct termios modes; /* as they were found, */
    char farewell[256];   /* and what undoes the rest, ready for a crash */
    struct sigaction handlers[NSIG];
    sigset_t mask;
    bool mouse;
    struct cell *shown; /* a stb_ds array; empty if what is on the screen is unknown */
    volatile sig_atomic_t changed, stopped, ended;
} tty;

/* A string of terminfo's; empty if the terminal lacks it. */
static const char *capability(const char *name)
{
    const char *text = tigetstr(name);
    return text && text != (char *)-1 ? text : "";
}

bool terminal_present(void)
{
    const char *name = getenv("TERM");
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && name && name[0] &&
           strcmp(name, "dumb") != 0 && (foreground < 0 || foreground == getpgrp());
}

static enum depth find_depth(void)
{
    const char *refused = getenv("NO_COLOR"), *claim = getenv("COLORTERM");
    int count = tigetnum("colors");
    if ((refused && refused[0]) || count < 8)
        return DEPTH_NONE;
    if (count > 256 || (claim && (strcmp(claim, "truecolor") == 0 || strcmp(claim, "24bit") == 0)))
        return DEPTH_TRUE;
    return count == 256 ? DEPTH_256 : count >= 16 ? DEPTH_16 : DEPTH_8;
}

static void note_signal(int number)
{
    if (number == SIGTSTP)
        tty.stopped = true;
    else if (number == SIGWINCH || number == SIGCONT)
        tty.changed = true;
    else
        tty.ended = number;
}

static void restore_and_crash(int number)
{
    ssize_t written = write(STDOUT_FILENO, tty.farewell, strlen(tty.farewell));
    (void)written;
    tcsetattr(STDIN_FILENO, TCSANOW, &tty.modes);
    sigaction(number, &tty.handlers[number], NULL);
    raise(number);
}

static void catch_signals(void)
{
    sigset_t noted;
    sigemptyset(&noted);
    for (size_t i = 0; i < COUNT_OF(noted_signals); i++) {
        int number = noted_signals[i];
        sigaddset(&noted, number);
        sigaction(number, &(struct sigaction){.sa_handler = note_signal}, &tty.handlers[number]);
    }
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigaction(crash_signals[i], &(struct sigaction){.sa_handler = restore_and_crash},
                  &tty.handlers[crash_signals[i]]);
    sigprocmask(SIG_BLOCK, &noted, &tty.mask);
}

static void release_signals(void)
{
    sigprocmask(SIG_SETMASK, &tty.mask, NULL);
    for (size_t i = 0; i < COUNT_OF(noted_signals); i++)
        sigaction(noted_signals[i], &tty.handlers[noted_signals[i]], NULL);
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigaction(crash_signals[i], &tty.handlers[crash_signals[i]], NULL);
}

/* Takes the screen, at its present size. */
static void enter(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    reset_prog_mode();
    curs_set(0);
    clearok(curscr, true);
    refresh();
    terminal_forget();
}

bool terminal_open(struct canvas *canvas, struct error *error)
{
    canvas->ascii = !utf8_locale();
    tcgetattr(STDIN_FILENO, &tty.modes);
    catch_signals(); /* first, or ncurses installs its own */
    tty.screen = newterm(NULL, stdout, stdin);
    if (!tty.screen) /* a terminal that is newer than this machine's database */
        tty.screen = newterm("xterm-256color", stdout, stdin);
    if (!tty.screen || !capability("cup")[0]) {
        if (tty.screen)
            terminal_close();
        else
            release_signals();
        return error_set(error, "cannot draw on a terminal of this type; set TERM, as to xterm");
    }
    snprintf(tty.farewell, sizeof tty.farewell, "\033[0m\033[?1006;1000l%s%s%s", capability("rmkx"),
             capability("cnorm"), capability("rmcup"));
    atexit(terminal_close);
    canvas->depth = find_depth();
    raw();
    noecho();
    nonl();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(25);
    mouseinterval(0);
    def_prog_mode();
    enter();
    return true;
}

void terminal_close(void)
{
    if (!tty.screen)
        return;
    endwin();
    delscreen(tty.screen);
    tty.screen = NULL;
    tty.mouse = false;
    arrfree(tty.shown);
    release_signals();
}

void terminal_size(int *width, int *height)
{
    getmaxyx(stdscr, *height, *width);
}

void terminal_mouse(bool wanted)
{
    if (wanted != tty.mouse)
        mousemask(wanted ? BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0, NULL);
    tty.mouse = wanted;
}

void terminal_forget(void)
{
    arrclear(tty.shown);
}

static void send_bytes(const char *bytes, size_t size)
{
    while (size > 0 && !tty.ended) {
        ssize_t written = write(STDOUT_FILENO, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN)
            poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            tty.ended = SIGHUP;
    }
}

static void print_move(FILE *out, int x, int y)
{
    const char *sequence = tiparm(cursor_address, y, x);
    const char *padding = strstr(sequence, "$<"); /* delays, for terminals made of hardware */
    fwrite(sequence, 1, padding ? (size_t)(padding - sequence) : strlen(sequence), out);
}

static void print_changes(FILE *out, const struct canvas *canvas)
{
    /* On some terminals, writing the very last cell scrolls. */
    int count = canvas->width * canvas->height - (auto_right_margin && !eat_newline_glitch);
    const struct style *style = NULL;
    char bytes[10];
    for (int i = 0, cursor = -1; i < count; i++) {
        const struct cell *cell = &canvas->cells[i];
        if (cell->glyph == 0 || memcmp(cell, &tty.shown[i], sizeof *cell) == 0)
            continue;
        if (i != cursor || i % canvas->width == 0)
            print_move(out, i % canvas->width, i / canvas->width);
        if (!style || !print_same_style(style, &cell->style))
            print_style(out, cell->style, canvas->depth);
        fputs(print_cell(cell, bytes), out);
        style = &cell->style;
        cursor = i + 1; /* so it is set anew after a wide character, on which terminals disagree */
    }
    if (style)
        fputs("\033[0m", out);
}

void terminal_show(const struct canvas *canvas)
{
    size_t count = (size_t)canvas->width * (size_t)canvas->height, size;
    if (!tty.shown || arrlenu(tty.shown) != count) {
        arrsetlen(tty.shown, count);
        memset(tty.shown, 0, count * sizeof *tty.shown); /* NOLINT: a canvas is never empty */
    }
    char *bytes;
    FILE *out = open_memstream(&bytes, &size);
    if (!out)
        return;
    print_changes(out, canvas);
    fclose(out);
    send_bytes(bytes, size);
    free(bytes);
    memcpy(tty.shown, canvas->cells, count * sizeof *tty.shown);
}

/* `whom` is as for kill(): 0 stops the whole group, as the key would have. */
static void stop(pid_t whom)
{
    endwin();
    release_signals();
    kill(whom, SIGTSTP);
    catch_signals();
    tty.stopped = false;
    enter();
}

void terminal_suspend(void)
{
    stop(0);
}

static bool read_mouse(struct press *press)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return false;
    *press = (struct press){.x = event.x, .y = event.y};
    press->key = event.bstate & BUTTON1_PRESSED   ? PRESS_CLICK
                 : event.bstate & BUTTON4_PRESSED ? PRESS_WHEEL_UP
                 : event.bstate & BUTTON5_PRESSED ? PRESS_WHEEL_DOWN
                                                  : 0;
    return press->key;
}

static bool translate(wint_t code, struct press *press)
{
    static const uint32_t keys[KEY_MAX] = {
        [KEY_UP] = PRESS_UP,         [KEY_DOWN] = PRESS_DOWN,
        [KEY_LEFT] = PRESS_LEFT,     [KEY_RIGHT] = PRESS_RIGHT,
        [KEY_PPAGE] = PRESS_PAGE_UP, [KEY_NPAGE] = PRESS_PAGE_DOWN,
        [KEY_HOME] = PRESS_HOME,     [KEY_END] = PRESS_END,
        [KEY_BTAB] = PRESS_BACK_TAB, [KEY_BACKSPACE] = PRESS_BACKSPACE,
        [KEY_ENTER] = PRESS_ENTER,
    };
    if (code == KEY_MOUSE)
        return read_mouse(press);
    if (code > KEY_F0 && code <= KEY_F(12))
        press->key = PRESS_F0 + code - KEY_F0;
    else
        press->key = code < KEY_MAX ? keys[code] : 0;
    return press->key;
}

static bool read_press(struct press *press)
{
    wint_t code;
    for (int kind; (kind = get_wch(&code)) != ERR;) {
        uint32_t key = code == '\n' ? PRESS_ENTER : code == '\b' ? PRESS_BACKSPACE : code;
        *press = (struct press){.key = key};
        if (kind == OK || translate(code, press))
            return true;
    }
    return false;
}

/* Input that is ready and yet cannot be read is a terminal that was taken away. */
static enum terminal_event take_input(struct press *press)
{
    errno = 0;
    if (read_press(press))
        return TERMINAL_PRESS;
    if (errno != EIO)
        return TERMINAL_NOTHING;
    tty.ended = SIGHUP;
    return TERMINAL_ENDED;
}

enum terminal_event terminal_wait(int64_t nanoseconds, struct press *press)
{
    /* ncurses may hold keys that it has read ahead. */
    if (!tty.ended && read_press(press))
        return TERMINAL_PRESS;
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    struct timespec limit = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    if (!tty.ended && ppoll(&input, 1, nanoseconds < 0 ? NULL : &limit, &tty.mask) > 0 &&
        input.revents & (POLLHUP | POLLERR | POLLNVAL))
        tty.ended = SIGHUP;
    if (tty.ended)
        return TERMINAL_ENDED;
    if (!tty.stopped && !tty.changed)
        return input.revents ? take_input(press) : TERMINAL_NOTHING;
    tty.changed = false;
    if (tty.stopped)
        stop(getpid());
    else
        enter();
    return TERMINAL_CHANGED;
}

bool terminal_has_input(void)
{
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) > 0;
}

int terminal_signal(void)
{
    return tty.ended;
}
