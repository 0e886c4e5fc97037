/* mpitop manual: writes the man page, from the tables that also give the help. */
#include "cli/command.h"

#include "base/array.h"
#include "base/text.h"
#include "query/spec.h"
#include "ui/term/keymap.h"

#include <stdio.h>

struct entry {
    const char *term, *text;
};

static const struct entry variables[] = {
    {"MPITOP_INTERFACE", "The default for --interface."},
    {"MPITOP_LABS", "Folders with more labs, separated by colons."},
    {"NO_COLOR", "If set, the screens use no colour."},
    {"TMPDIR", "Where sockets are kept, and where labs are built."},
    {"XDG_CONFIG_HOME, XDG_STATE_HOME", "Replace ~/.config and ~/.local/state."},
    {0},
};

static const struct entry files[] = {
    {"~/.config/mpitop/", "Your settings.ini, and your own themes/ and labs/."},
    {"~/.local/state/mpitop/jobs/", "The list of your running and recent jobs."},
    {"PREFIX/include/mpitop.h", "Marks regions of a program. There is nothing to link."},
    {"PREFIX/share/doc/mpitop/", "The full manual."},
    {0},
};

static const struct entry statuses[] = {
    {"0", "Success."},
    {"1", "A failure, or a check that did not pass."},
    {"2", "A wrong call."},
    {"other", "A command that runs a job exits with the job's status, or with 128 plus the signal "
              "that killed it."},
    {0},
};

/* Text that roff neither obeys nor prettifies, so that what is copied from the page still works. */
static void write_text(const char *before, const char *text, const char *after)
{
    static const char *const escapes[128] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['"'] = "\\(dq",
        ['`'] = "\\(ga", ['~'] = "\\(ti", ['^'] = "\\(ha"};
    fputs(before, stdout);
    if (*text == '.')
        fputs("\\&", stdout);
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte < COUNT_OF(escapes) && escapes[byte])
            fputs(escapes[byte], stdout);
        else
            putchar(byte);
    }
    fputs(after, stdout);
}

/* Frees the lines. Those that are indented are laid out by hand, as are all if `verbatim`. */
static void write_lines(char **lines, bool verbatim)
{
    bool unfilled = false;
    for (size_t i = 0; i < arrlenu(lines); i++) {
        const char *line = lines[i];
        bool wanted = *line && (verbatim || *line == ' ');
        if (wanted != unfilled)
            puts(wanted ? ".EX" : ".EE");
        unfilled = wanted;
        write_text("", line, *line ? "\n" : ".PP\n");
    }
    if (unfilled)
        puts(".EE");
    text_free_all(lines);
}

static void write_entry(const char *term, const char *text)
{
    write_text(".TP\n\\fB", term, "\\fR\n");
    write_text("", text, "\n");
}

static void write_section(const char *heading, const struct entry *entries)
{
    printf(".SH %s\n", heading);
    for (; entries->term; entries++)
        write_entry(entries->term, entries->text);
}

static void write_option(const struct command_option *option)
{
    puts(".TP");
    if (option->key < COMMAND_LONG_ONLY)
        printf("\\fB\\-%c\\fR, ", option->key);
    write_text("\\fB\\-\\-", option->name, "\\fR");
    if (option->argument)
        write_text(" \\fI", option->argument, "\\fR");
    write_text("\n", option->help, "\n");
}

static void write_command(const struct command *command)
{
    printf(".SS mpitop %s", command->name);
    write_text(*command->arguments ? " " : "", command->arguments, "\n");
    putchar(command->summary[0] - 'a' + 'A');
    write_text("", command->summary + 1, ".\n");
    if (command->details) {
        puts(".PP");
        write_lines(command_details(command), false);
    }
    for (const struct command_option *option = command->options; option && option->name; option++)
        write_option(option);
    puts(".PP\nExamples:\n.RS");
    write_lines(text_lines(command->examples), true);
    puts(".RE");
}

static void write_top(void)
{
    puts(".TH MPITOP 1 \"\" \"mpitop " MPITOP_VERSION "\" \"User Commands\"\n"
         ".nh\n"
         ".ad l\n"
         ".SH NAME\n"
         "mpitop, mpitop\\-work \\- htop for MPI jobs\n"
         ".SH SYNOPSIS\n"
         "\\fBmpitop\\fR [\\fIOPTION\\fR]... \\fILAUNCH\\fR...\n"
         ".br\n"
         "\\fBmpitop\\fR [\\fICOMMAND\\fR [\\fIARGUMENT\\fR]...]\n"
         ".br\n"
         "\\fBmpitop\\-work\\fR \\fIWORKLOAD\\fR [\\fIOPTION\\fR]...\n"
         ".SH DESCRIPTION");
    write_text("",
               "mpitop shows where an unmodified MPI program's time goes, who makes whom wait and "
               "why it hangs, and leaves a recording. Put it before the command that starts the "
               "job, as in 'mpitop mpiexec -n 4 ./app'. Alone, it lists your running and recent "
               "jobs. Every command takes --help, and 'mpitop --version' prints the version.",
               "\n.PP\n");
    write_text("",
               "mpitop-work is the MPI program that the demo watches. 'mpitop-work --help' lists "
               "its workloads.",
               "\n");
}

static void write_keys(void)
{
    puts(".SH KEYS");
    for (const struct binding *binding = keymap; binding->action; binding++) {
        if (binding->group)
            write_text(binding == keymap ? ".SS " : ".PD\n.SS ", binding->group, "\n.PD 0\n");
        write_text(".TP 22\n\\fB", keymap_keys(binding).text, "\\fR\n");
        write_text("", binding->help, "\n");
    }
    puts(".PD");
}

static void write_tables(void)
{
    puts(".SH TABLES\n"
         "A SPEC is ROWS/COLUMNS/STATISTIC, as in node:thread/type/sum(duration).\n"
         ".SS Dimensions");
    for (int i = 0; i < DIMENSIONS; i++)
        write_entry(dimension_name(i), dimension_help(i));
    puts(".SS Statistics");
    for (int i = 0; i < STATISTICS; i++)
        write_entry(statistic_name(i), statistic_help(i));
}

static int run(int argc, char **argv)
{
    command_option(argc, argv);
    if (optind < argc)
        command_misuse("it takes no arguments, not '%s'", argv[optind]);
    write_top();
    puts(".SH COMMANDS");
    for (const struct command *const *command = commands; *command; command++)
        if (!(*command)->unlisted)
            write_command(*command);
    write_keys();
    write_tables();
    write_section("ENVIRONMENT", variables);
    write_section("FILES", files);
    write_section("EXIT STATUS", statuses);
    puts(".SH SEE ALSO\n"
         "\\fBmpiexec\\fR(1), \\fBsrun\\fR(1), \\fBhtop\\fR(1)");
    return STATUS_OK;
}

const struct command command_manual = {
    .name = "manual",
    .arguments = "",
    .summary = "print the man page's source",
    .examples = "mpitop manual | man -l -\n",
    .unlisted = true,
    .run = run,
};
