/* Blocks and lines are drawn as shapes, as terminals draw them, because fonts leave gaps. */
#include "ui/term/print.h"

#include "base/text.h"

enum { WIDTH = 9, HEIGHT = 19, BASELINE = 14, MARGIN = 10 };

/* Shapes within a cell, as paths from its top left corner. */
static const struct stroke {
    uint32_t glyph;
    int thickness;
    const char *path;
} strokes[] = {
    {L'─', 1, "m0 9.5h9"},
    {L'━', 3, "m0 9.5h9"},
    {L'│', 1, "m4.5 0v19"},
    {L'┃', 3, "m4.5 0v19"},
    {L'├', 1, "m4.5 0v19m0-9.5h4.5"},
    {L'┤', 1, "m4.5 0v19m0-9.5h-4.5"},
    {L'┬', 1, "m0 9.5h9m-4.5 0v9.5"},
    {L'┴', 1, "m0 9.5h9m-4.5 0v-9.5"},
    {L'╭', 1, "m9 9.5q-4.5 0-4.5 4.5v5"},
    {L'╮', 1, "m0 9.5q4.5 0 4.5 4.5v5"},
    {L'╰', 1, "m9 9.5q-4.5 0-4.5-4.5v-5"},
    {L'╯', 1, "m0 9.5q4.5 0 4.5-4.5v-5"},
};

struct ink {
    unsigned front, back;
};

static struct ink ink_of(const struct canvas *canvas, struct style style)
{
    uint32_t front = colour_rgb(colour_reduce(style.foreground, canvas->depth), 0xd0d0d0);
    uint32_t back = colour_rgb(colour_reduce(style.background, canvas->depth), 0x101010);
    if (style.attributes & STYLE_DIM)
        front = colour_blend(COLOUR_RGB | front, COLOUR_RGB | back, 0.4) & COLOUR_VALUE;
    return style.attributes & STYLE_REVERSE ? (struct ink){back, front} : (struct ink){front, back};
}

static void print_box(FILE *out, struct rect box, unsigned colour)
{
    fprintf(out, "<path d=\"M%d %dh%dv%dh-%dz\" fill=\"#%06x\"/>", box.x, box.y, box.width,
            box.height, box.width, colour);
}

static void print_dots(FILE *out, uint32_t braille, struct rect box, unsigned colour)
{
    static const int places[8][2] = {{1, 1}, {1, 6},  {1, 11}, {6, 1},
                                     {6, 6}, {6, 11}, {1, 15}, {6, 15}};
    for (int bit = 0; bit < 8; bit++)
        if (braille >> bit & 1)
            print_box(out, (struct rect){box.x + places[bit][0], box.y + places[bit][1], 2, 2},
                      colour);
}

/* These take a run of equal cells, and return false if it is not of their kind. */
static bool print_block(FILE *out, uint32_t glyph, struct rect box, unsigned colour)
{
    if (glyph >= L'▁' && glyph <= L'█')
        print_box(out, rect_bottom(&box, (HEIGHT * (int)(glyph - L'▀') + 4) / 8), colour);
    else if (glyph >> 8 == 0x28)
        print_dots(out, glyph, box, colour);
    else if (glyph == L'▀')
        print_box(out, rect_top(&box, HEIGHT / 2), colour);
    else if (glyph >= L'▉' && glyph <= L'▏')
        for (int x = box.x; x < box.x + box.width; x += WIDTH)
            print_box(out, (struct rect){x, box.y, WIDTH * (int)(L'▐' - glyph) / 8, HEIGHT},
                      colour);
    else
        return false;
    return true;
}

static bool print_stroke(FILE *out, uint32_t glyph, struct rect box, unsigned colour)
{
    for (const struct stroke *stroke = strokes; stroke < strokes + COUNT_OF(strokes); stroke++) {
        if (stroke->glyph != glyph)
            continue;
        fputs("<path d=\"", out);
        if (glyph == L'─' || glyph == L'━')
            fprintf(out, "M%d %d.5h%d", box.x, box.y + HEIGHT / 2, box.width);
        else
            for (int x = box.x; x < box.x + box.width; x += WIDTH)
                fprintf(out, "M%d %d%s", x, box.y, stroke->path);
        fprintf(out, "\" fill=\"none\" stroke=\"#%06x\" stroke-width=\"%d\"/>", colour,
                stroke->thickness);
        return true;
    }
    return false;
}

static void print_word(FILE *out, const struct cell *cells, struct rect box, unsigned colour)
{
    char bytes[10];
    fprintf(out, "<text x=\"%d\" y=\"%d\" textLength=\"%d\" fill=\"#%06x\"%s%s>", box.x,
            box.y + BASELINE, box.width, colour,
            cells->style.attributes & STYLE_BOLD ? " font-weight=\"bold\"" : "",
            cells->style.attributes & STYLE_UNDERLINE ? " text-decoration=\"underline\"" : "");
    for (int i = 0; i < box.width / WIDTH; i++)
        text_write_markup(out, print_cell(&cells[i], bytes));
    fputs("</text>", out);
}

/* Whether a cell goes into one element with the cell before. */
static bool continues(const struct cell *cell, const struct cell *end)
{
    uint32_t before = cell[-1].glyph;
    if (cell == end || !print_same_style(&cell->style, &cell[-1].style))
        return false;
    if (before <= ' ' || before >= 0x7f)
        return cell->glyph == 0 || (cell->glyph == before && before >> 8 == 0x25);
    if (cell->glyph == ' ')
        return cell + 1 < end && cell[1].glyph > ' ' && cell[1].glyph < 0x7f &&
               print_same_style(&cell->style, &cell[1].style);
    return cell->glyph < 0x7f;
}

static void print_glyphs(FILE *out, const struct canvas *canvas, int y)
{
    const struct cell *row = canvas_cell(canvas, 0, y), *end = row + canvas->width;
    for (const struct cell *cell = row, *next; cell < end; cell = next) {
        next = cell + 1;
        if (cell->glyph == ' ' ||
            ink_of(canvas, cell->style).front == ink_of(canvas, cell->style).back)
            continue;
        while (continues(next, end))
            next += next->glyph == ' ' ? 2 : 1;
        struct rect box = {(int)(cell - row) * WIDTH, y * HEIGHT, (int)(next - cell) * WIDTH,
                           HEIGHT};
        unsigned colour = ink_of(canvas, cell->style).front;
        if (!print_block(out, cell->glyph, box, colour) &&
            !print_stroke(out, cell->glyph, box, colour))
            print_word(out, cell, box, colour);
    }
}

static void print_backgrounds(FILE *out, const struct canvas *canvas, int y, unsigned paper)
{
    const struct cell *row = canvas_cell(canvas, 0, y);
    for (int x = 0, next; x < canvas->width; x = next) {
        unsigned colour = ink_of(canvas, row[x].style).back;
        for (next = x + 1; next < canvas->width && ink_of(canvas, row[next].style).back == colour;)
            next++;
        if (colour != paper)
            print_box(out, (struct rect){x * WIDTH, y * HEIGHT, (next - x) * WIDTH, HEIGHT},
                      colour);
    }
}

void print_svg(FILE *out, const struct canvas *canvas)
{
    int width = canvas->width * WIDTH + 2 * MARGIN, height = canvas->height * HEIGHT + 2 * MARGIN;
    unsigned paper = ink_of(canvas, canvas_style(canvas, ROLE_TEXT)).back;
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" font-size=\"14.95\" "
            "font-family=\"'DejaVu Sans Mono',Menlo,Consolas,monospace\">\n"
            "<rect width=\"%d\" height=\"%d\" rx=\"8\" fill=\"#%06x\"/>\n"
            "<g transform=\"translate(%d %d)\" shape-rendering=\"crispEdges\">\n",
            width, height, width, height, width, height, paper, MARGIN, MARGIN);
    for (int y = 0; y < canvas->height; y++) {
        print_backgrounds(out, canvas, y, paper);
        print_glyphs(out, canvas, y);
        fputc('\n', out);
    }
    fputs("</g>\n</svg>\n", out);
}
