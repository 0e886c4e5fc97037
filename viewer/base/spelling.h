/* Finds the word that a mistyped one most resembles: offer each, then read `best`. */
#pragma once

struct spelling {
    const char *typed;
    const char *best; /* NULL until one was offered */
    int distance;
};

void spelling_offer(struct spelling *nearest, const char *candidate);
