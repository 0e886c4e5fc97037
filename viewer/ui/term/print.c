#include "ui/term/print.h"

#include "base/utf8.h"

const char *print_cell(const struct cell *cell, char bytes[10])
{
    size_t length = utf8_encode(cell->glyph, bytes);
    utf8_encode(cell->mark, bytes + length);
    return bytes;
}

bool print_same_style(const struct style *one, const struct style *other)
{
    return one->foreground == other->foreground && one->background == other->background &&
           one->attributes == other->attributes;
}

/* `base` is 30 for the foreground and 40 for the background. */
static void print_colour(FILE *out, uint32_t colour, unsigned base)
{
    unsigned value = colour & COLOUR_VALUE;
    if (colour_kind(colour) == COLOUR_RGB)
        fprintf(out, ";%u;2;%u;%u;%u", base + 8, value >> 16, value >> 8 & 0xff, value & 0xff);
    else if (colour_kind(colour) == COLOUR_INDEXED && value >= 16)
        fprintf(out, ";%u;5;%u", base + 8, value);
    else if (colour_kind(colour) == COLOUR_INDEXED)
        fprintf(out, ";%u", value < 8 ? base + value : base + 60 + value - 8);
}

void print_style(FILE *out, struct style style, enum depth depth)
{
    static const char *const codes[] = {";1", ";2", ";4", ";7"};
    fputs("\033[0", out);
    for (unsigned bit = 0; bit < 4; bit++)
        if (style.attributes & 1U << bit)
            fputs(codes[bit], out);
    print_colour(out, colour_reduce(style.foreground, depth), 30);
    print_colour(out, colour_reduce(style.background, depth), 40);
    fputc('m', out);
}

void print_text(FILE *out, const struct canvas *canvas)
{
    char bytes[10];
    for (int y = 0; y < canvas->height; y++) {
        const struct cell *row = canvas_cell(canvas, 0, y);
        int width = canvas->width;
        while (width > 0 && row[width - 1].glyph == ' ')
            width--;
        for (int x = 0; x < width; x++)
            fputs(print_cell(&row[x], bytes), out);
        fputc('\n', out);
    }
}

void print_ansi(FILE *out, const struct canvas *canvas)
{
    char bytes[10];
    for (int y = 0; y < canvas->height; y++) {
        const struct cell *row = canvas_cell(canvas, 0, y);
        for (int x = 0; x < canvas->width; x++) {
            if (x == 0 || !print_same_style(&row[x].style, &row[x - 1].style))
                print_style(out, row[x].style, canvas->depth);
            fputs(print_cell(&row[x], bytes), out);
        }
        fputs("\033[0m\n", out);
    }
}
