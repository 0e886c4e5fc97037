#include "launch/command_line.h"

#include "base/array.h"
#include "base/path.h"
#include "wire/bytes.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%"

bool command_line_find(const char *command, char path[PATH_MAX])
{
    if (strchr(command, '/'))
        return path_is_file(command, X_OK) && realpath(command, path);
    for (const char *folder = getenv("PATH"); folder && *folder;) {
        int length = (int)strcspn(folder, ":");
        char candidate[PATH_MAX];
        snprintf(candidate, sizeof candidate, "%.*s%s%s", length, folder, length ? "/" : "",
                 command);
        if (path_is_file(candidate, X_OK))
            return realpath(candidate, path);
        folder += length + (folder[length] == ':');
    }
    return false;
}

bool command_line_plain(const char *word)
{
    return *word && !word[strspn(word, PLAIN)];
}

char *command_line_quoted(char *const *argv)
{
    uint8_t *line = NULL;
    for (char *const *word = argv; *word; word++) {
        bool plain = command_line_plain(*word);
        wire_put_bytes(&line, " ", word != argv);
        wire_put_bytes(&line, "'", !plain);
        for (const char *at = *word; *at; at++)
            wire_put_bytes(&line, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
        wire_put_bytes(&line, "'", !plain);
    }
    arrput(line, '\0');
    char *text = array_text((const char *)line);
    arrfree(line);
    return text;
}
