/*
 * mpitop complete: prints for a shell how the word under its cursor may go on. It reads the tables
 * of the commands, so the scripts in viewer/package name no command or option themselves.
 */
#include "cli/command.h"

#include "base/array.h"
#include "base/path.h"
#include "base/text.h"
#include "course/lab.h"
#include "launch/command_line.h"
#include "launch/launchers.h"

#include <string.h>

#define WORD "abcdefghijklmnopqrstuvwxyz0123456789-"

static void offer(const char *typed, const char *dashes, const char *word, const char *help)
{
    char *whole = text_format("%s%s", dashes, word);
    if (strncmp(whole, typed, strlen(typed)) == 0)
        printf("%s\t%s\n", whole, help);
    free(whole);
}

/*
 * The help of an option with few values lists them, as in "for svg: a, b (the default) or c". Gives
 * them as a stb_ds array, or NULL if the help is no such list.
 */
static char **choices_in(const char *help)
{
    char **choices = NULL;
    const char *at = strstr(help, ": ") ? strstr(help, ": ") + 2 : help;
    for (bool more = true; more;) {
        int length = (int)strspn(at, WORD);
        arrput(choices, text_format("%.*s", length, at));
        at += length;
        if (strncmp(at, " (", 2) == 0 && strchr(at, ')'))
            at = strchr(at, ')') + 1;
        more = false;
        static const char *const joints[] = {", or ", " or ", ", "};
        for (size_t i = 0; i < COUNT_OF(joints) && !more; i++)
            if ((more = strncmp(at, joints[i], strlen(joints[i])) == 0))
                at += strlen(joints[i]);
    }
    if (arrlen(choices) > 1)
        return choices;
    text_free_all(choices);
    return NULL;
}

static void offer_all(const char *typed, char **words)
{
    puts("words");
    for (size_t i = 0; i < arrlenu(words); i++)
        offer(typed, "", basename(words[i]), "");
    text_free_all(words);
}

static char **list_themes(void)
{
    char **paths = NULL;
    path_list(&paths, command_installed("share/mpitop/themes"), "*.ini");
    for (size_t i = 0; i < arrlenu(paths); i++)
        *strrchr(paths[i], '.') = '\0';
    return paths;
}

static void complete_value(const struct command_option *option, const char *typed)
{
    const char *kind = option->argument;
    if (strcmp(kind, "FILE") == 0 || strcmp(kind, "OUT") == 0 || strcmp(kind, "FOLDER") == 0 ||
        strchr(typed, '/'))
        puts("files");
    else if (strcmp(option->name, "theme") == 0)
        offer_all(typed, list_themes());
    else
        offer_all(typed, strcmp(kind, "TIME") == 0 ? NULL : choices_in(option->help));
}

static void offer_options(const struct command *command, const char *typed)
{
    puts("words");
    for (const struct command_option *option = command->options; option && option->name; option++)
        offer(typed, "--", option->name, option->help);
    offer(typed, "--", "help", "show this command's help");
}

static void offer_commands(const char *typed, bool with_launchers)
{
    puts("words");
    for (const struct command *const *command = commands; *command; command++)
        if (!(*command)->unlisted)
            offer(typed, "", (*command)->name, (*command)->summary);
    char path[PATH_MAX];
    for (const struct launcher *launcher = launchers; launcher->name && with_launchers; launcher++)
        if (!launcher->internal && command_line_find(launcher->name, path))
            offer(typed, "", launcher->name, "start a job with this, and watch it");
}

/* Arguments that begin as "list|run" name the first operand's values. */
static void complete_operand(const struct command *command, int position, const char *typed)
{
    const char *arguments = command->arguments;
    if (position == 0 && strspn(arguments, WORD)) {
        char **actions = NULL;
        for (const char *at = arguments; strspn(at, WORD); at += *at == '|') {
            arrput(actions, text_format("%.*s", (int)strspn(at, WORD), at));
            at += strspn(at, WORD);
        }
        offer_all(typed, actions);
    } else if (position == 1 && command == &command_lab && !strchr(typed, '/')) {
        offer_all(typed, lab_folders(command_installed(LAB_INSTALLED)));
    } else if (!*arguments || strcmp(arguments, "[OPTION]...") == 0) {
        offer_options(command, typed);
    } else {
        puts("files");
    }
}

/* The option that a word such as "-o", "--output" or "--output=x" names, if it takes a value. */
static const struct command_option *valued_option(const struct command *command, const char *word)
{
    size_t length = strcspn(word, "=");
    for (const struct command_option *option = command->options; option && option->name; option++)
        if (word[1] == '-' ? length == 2 + strlen(option->name) &&
                                 strncmp(word + 2, option->name, length - 2) == 0
                           : length == 2 && word[1] == option->key)
            return option->argument ? option : NULL;
    return NULL;
}

/* The command's own words are those from `first` to `last`, which is being typed. */
static void complete_command(const struct command *command, char **words, int first, int last)
{
    int operands = 0;
    bool options = true;
    for (int i = first; i <= last; i++) {
        bool dashed = options && words[i][0] == '-';
        const struct command_option *option = dashed ? valued_option(command, words[i]) : NULL;
        const char *joined = strchr(words[i], '=');
        if (!dashed && command->launches) {
            printf("command %d\n", i + 1);
            return;
        }
        if (option && !joined && i < last) {
            if (++i == last)
                complete_value(option, words[i]);
        } else if (i < last) {
            operands += !dashed;
            options &= strcmp(words[i], "--") != 0;
        } else if (option && joined) {
            complete_value(option, joined + 1);
        } else if (dashed) {
            offer_options(command, words[i]);
        } else {
            complete_operand(command, operands, words[i]);
        }
    }
}

static int run(int argc, char **argv)
{
    command_option(argc, argv);
    if (optind == argc)
        command_misuse("give the words so far; the last may be empty");
    char **words = argv + optind;
    int last = argc - optind - 1;
    const struct command *command = last > 0 ? command_named(words[0]) : NULL;
    bool help = last == 1 && strcmp(words[0], "help") == 0;
    if (help || (last == 0 && words[0][0] != '-' && !strchr(words[0], '/')))
        offer_commands(words[last], !help);
    else
        complete_command(command ? command : &command_watch, words, command ? 1 : 0, last);
    if (last == 0 && words[0][0] == '-' && !strchr(words[0], '='))
        offer(words[0], "--", "version", "show the version");
    return STATUS_OK;
}

const struct command command_complete = {
    .name = "complete",
    .arguments = "-- WORD...",
    .summary = "complete the last word of a command line, for a shell",
    .details = "The first line is 'files', or 'command N' if word N starts another command, or "
               "'words'. Then follow the words, one a line, each with a tab and its help.",
    .examples = "mpitop complete -- report --format ''\n",
    .launches = true,
    .unlisted = true,
    .run = run,
};
