/*
 * What the commands share. Each is a row of the table in main.c and a file of its own. Only this
 * folder prints errors and decides exit statuses.
 */
#pragma once

#include "base/error.h"

#include <getopt.h>
#include <stdint.h>

enum { STATUS_OK, STATUS_FAILED, STATUS_MISUSED };

struct command_option {
    const char *name;     /* without the dashes; NULL ends the list */
    int key;              /* a letter, which is also its short form, or from COMMAND_LONG_ONLY */
    const char *argument; /* what help calls it; NULL if it takes none */
    const char *help;
};

enum { COMMAND_LONG_ONLY = 256 };

/* Help is made from this. */
struct command {
    const char *name;
    const char *arguments;              /* as in "[OPTION]... FILE" */
    const char *summary;                /* one line */
    const char *details;                /* paragraphs; may be NULL */
    void (*add_details)(char ***lines); /* appends lines that come from tables; may be NULL */
    const struct command_option *options;
    const char *examples; /* lines that start with "mpitop" or "#" */
    bool launches;        /* options end at the first other word, which starts a job's command */
    bool unlisted;        /* it serves the build or a shell, and help leaves it out */
    int (*run)(int argc, char **argv); /* argv[0] is the command's name */
};

/* Each is defined in the file of its name. */

extern const struct command command_watch;
extern const struct command command_demo;
extern const struct command command_record;
extern const struct command command_attach;
extern const struct command command_replay;
extern const struct command command_snapshot;
extern const struct command command_report;
extern const struct command command_export;
extern const struct command command_diff;
extern const struct command command_scale;
extern const struct command command_lab;
extern const struct command command_doctor;
extern const struct command command_manual;
extern const struct command command_complete;

/* Every command, in the order of help; ends with NULL. */
extern const struct command *const commands[];

/* NULL if there is none. */
const struct command *command_named(const char *name);

/* Runs a command, whose options and misuse the functions below then mean. */
int command_run(const struct command *command, int argc, char **argv);

/*
 * The key of the next option, with its argument in `optarg`, or -1 when the operands start at
 * `optind`. Exits after --help, and after an option that is unknown or lacks its argument.
 */
int command_option(int argc, char **argv);

void command_help(const struct command *command);

/* The lines of a command's details, as a stb_ds array for text_free_all(). */
char **command_details(const struct command *command);

/* The argument of the current option as a whole number, or as a time. Exits if it is none. */
long command_number(long low, long high);
int64_t command_time(void);

/* The index of the current option's argument in a list that ends with NULL. Exits if absent. */
int command_choice(const char *const *choices);

/* Prints "mpitop: ..." to stderr as clean text. */
void command_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Says each of a stb_ds array of texts. */
void command_say_all(char *const *texts);

/* These say a message, or an error, and yield STATUS_FAILED. */
#define command_fail(...) (command_say(__VA_ARGS__), STATUS_FAILED)
int command_error(const struct error *error);

/* Says what was wrong with the call and how to get help, and exits with STATUS_MISUSED. */
_Noreturn void command_misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The path of a part of this installation, such as "lib/mpitop". It lasts until exit. */
const char *command_installed(const char *relative);
