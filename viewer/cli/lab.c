/* mpitop lab: the course. */
#include "cli/lab_run.h"

#include "base/array.h"
#include "base/text.h"

#include <string.h>

enum { OPTION_SOLUTION = COMMAND_LONG_ONLY, OPTION_SECONDS };

static int by_number(const void *left, const void *right)
{
    const struct lab *a = left, *b = right;
    int order = COMPARE(a->number, b->number);
    return order ? order : strcmp(a->name, b->name);
}

static void print_labs(struct lab *labs)
{
    int width = 0;
    qsort(labs, arrlenu(labs), sizeof *labs, by_number);
    for (size_t i = 0; i < arrlenu(labs); i++)
        width = MAX(width, (int)strlen(labs[i].name));
    for (size_t i = 0; i < arrlenu(labs); i++) {
        if (labs[i].number < INT32_MAX)
            printf("%-*s  %2.0f  %s\n", width, labs[i].name, labs[i].number, labs[i].title);
        else
            printf("%-*s      %s\n", width, labs[i].name, labs[i].title);
        lab_free(&labs[i]);
    }
}

/* One faulty lab does not hide the others. */
static int list(const struct lab_request *request)
{
    (void)request;
    const char *installed = command_installed(LAB_INSTALLED);
    char **folders = lab_folders(installed);
    if (!folders)
        return command_fail("there are no labs in %s; install mpitop again", installed);
    struct lab *labs = NULL, lab;
    struct error error;
    int status = STATUS_OK;
    for (size_t i = 0; i < arrlenu(folders); i++) {
        if (lab_load(folders[i], &lab, &error)) {
            arrput(labs, lab);
        } else {
            status = command_error(&error);
            lab_free(&lab);
        }
    }
    if (labs)
        print_labs(labs);
    arrfree(labs);
    text_free_all(folders);
    return status;
}

static const struct lab_action {
    const char *name;
    int (*run)(const struct lab_request *request);
    int most_operands;
    int options[8]; /* the keys of those that it takes */
} actions[] = {
    {"list", list, 0, {0}},
    {"run",
     lab_run,
     2,
     {OPTION_SOLUTION, OPTION_SECONDS, 'n', 'o', LAUNCH_TRACE, WATCH_VIEW, WATCH_THEME}},
    {"start", lab_start, 2, {0}},
    {"check", lab_judge, 2, {OPTION_SOLUTION, 'f', 'o'}},
};

/* Returns the set of the rows in the table of options that were given. */
static unsigned read_options(struct lab_request *request, int argc, char **argv)
{
    static const char *const formats[] = {"text", "json", NULL};
    unsigned given = 0;
    for (int key; (key = command_option(argc, argv)) != -1;) {
        for (int row = 0; command_lab.options[row].name; row++)
            given |= command_lab.options[row].key == key ? WIRE_BIT(row) : 0;
        if (key == OPTION_SOLUTION)
            request->solution = true;
        else if (key == OPTION_SECONDS)
            request->seconds = command_number(1, LAB_MAX_SECONDS);
        else if (key == 'n')
            request->ranks = command_number(2, LAB_MAX_RANKS);
        else if (key == 'f')
            request->json = command_choice(formats) == 1;
        else if (!watch_option(key, &request->watch))
            launch_option(key, &request->launch);
    }
    return given;
}

static void refuse_others(const struct lab_action *action, unsigned given)
{
    for (int row = 0; command_lab.options[row].name; row++) {
        bool taken = !(given & WIRE_BIT(row));
        for (size_t i = 0; i < COUNT_OF(action->options); i++)
            taken |= action->options[i] == command_lab.options[row].key;
        if (!taken)
            command_misuse("lab %s takes no --%s", action->name, command_lab.options[row].name);
    }
}

static const struct lab_action *action_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        if (strcmp(name, actions[i].name) == 0)
            return &actions[i];
    command_misuse("say list, run, start or check first, not '%s'", name);
}

static int run(int argc, char **argv)
{
    struct lab_request request = {0};
    unsigned given = read_options(&request, argc, argv);
    const struct lab_action *action = action_named(optind < argc ? argv[optind++] : "list");
    refuse_others(action, given);
    if (argc - optind > action->most_operands)
        command_misuse("'%s' is one word too many", argv[optind + action->most_operands]);
    if (!action->most_operands)
        return action->run(&request);
    if (optind == argc)
        command_misuse("name a lab; 'mpitop lab list' lists them");
    request.path = argv[optind + 1];
    if (request.path && request.solution)
        command_misuse("give --solution or a file of your own, not both");

    struct error error;
    bool found = lab_find(command_installed(LAB_INSTALLED), argv[optind], &request.lab, &error);
    int status = found ? action->run(&request) : command_error(&error);
    lab_free(&request.lab);
    return status;
}

const struct command command_lab = {
    .name = "lab",
    .arguments = "list|run|start|check [OPTION]... [NAME [PATH]]",
    .summary = "take the course on parallel performance",
    .details =
        "Each lab is a short MPI program with one flaw, and a sheet of questions. The labs need "
        "MPICH and a C compiler, and run on this host.\n"
        "\n"
        "  list   prints one lab a line\n"
        "  run    builds a lab and watches it; without a terminal, prints its report\n"
        "  start  copies the exercise and its sheet to PATH, overwriting nothing\n"
        "  check  builds and runs your exercise.c, and exits with 0 if it passes\n"
        "\n"
        "NAME is a lab's name or number, or the path of its folder. PATH is your folder or C file; "
        "./NAME by default. MPITOP_LABS in the environment lists folders with more labs.",
    .options =
        (const struct command_option[]){
            {"solution", OPTION_SOLUTION, NULL, "run or check the solution instead"},
            {"ranks", 'n', "N", "run that many ranks"},
            {"seconds", OPTION_SECONDS, "S", "run that long; 10 by default, 2 without a terminal"},
            LAUNCH_RECORDING_OPTIONS,
            WATCH_OPTIONS,
            {"format", 'f', "FORMAT", "of a check: text (the default) or json"},
            {0},
        },
    .examples = "mpitop lab run deadlock\n"
                "mpitop lab start deadlock\n"
                "# after mending deadlock/exercise.c\n"
                "mpitop lab check deadlock\n"
                "# in an autograder\n"
                "mpitop lab check deadlock submitted.c --format json\n",
    .run = run,
};
