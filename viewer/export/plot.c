#include "export/plot.h"

#include "base/array.h"
#include "base/text.h"

#include <math.h>

enum { MOST_TICKS = 8 };

/* The least of 1, 2, 5, 10, 20... that is not below `least`. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(fmax(least, 1))));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

struct plot_axis plot_time_axis(int64_t length)
{
    static const struct {
        double size;
        const char *name;
    } units[] = {{1, "ns"}, {1e3, "us"}, {1e6, "ms"}, {1e9, "s"}, {60e9, "min"}, {3600e9, "h"}};
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(units) && (double)length >= 5 * units[unit + 1].size)
        unit++;
    double end = fmax((double)length / units[unit].size, 1), step = round_step(end / MOST_TICKS);
    struct plot_axis axis = {0};
    for (; (double)axis.count * step <= end; axis.count++) {
        double time = (double)axis.count * step;
        axis.ticks[axis.count] = (struct plot_tick){
            time / end, human_format(time ? "%.0f %s" : "0", time, units[unit].name)};
    }
    return axis;
}

const struct plot_axis plot_share_axis = {{{0, {"100%"}}, {0.5, {"50%"}}, {1, {"0"}}}, 3};

struct plot_axis plot_slot_axis(size_t count,
                                struct short_text (*label)(const void *context, size_t slot),
                                const void *context)
{
    struct plot_axis axis = {0};
    size_t step = (count + MOST_TICKS - 1) / MOST_TICKS;
    for (size_t slot = 0; slot < count; slot += step)
        axis.ticks[axis.count++] =
            (struct plot_tick){((double)slot + 0.5) / (double)count, label(context, slot)};
    return axis;
}

static void write_axis(FILE *out, const struct plot_axis *axis, char name, const char *edge)
{
    fprintf(out, "<div class=\"%c\">", name);
    for (size_t i = 0; i < axis->count; i++) {
        fprintf(out, "<span style=\"%s:%.2f%%\">", edge, 100 * axis->ticks[i].place);
        text_write_markup(out, axis->ticks[i].label.text);
        fputs("</span>", out);
    }
    fputs("</div>\n", out);
}

void plot_open(FILE *out, const struct plot *plot)
{
    fprintf(out, "<div class=\"plot\" style=\"--height:%dpx\">", plot->height);
    write_axis(out, &plot->y, 'y', "top");
    fprintf(out, "<svg role=\"img\" viewBox=\"0 0 %zu %zu\" preserveAspectRatio=\"none\"%s>\n",
            plot->columns, MAX(plot->rows, 1),
            plot->rows ? " class=\"heat\" shape-rendering=\"crispEdges\"" : "");
}

void plot_close(FILE *out, const struct plot *plot)
{
    fputs("</svg>", out);
    write_axis(out, &plot->x, 'x', "left");
    fputs("</div>\n", out);
}

static void write_tip(FILE *out, char *tip)
{
    if (!tip)
        return;
    fputs("<title>", out);
    text_write_markup(out, tip);
    fputs("</title>", out);
    free(tip);
}

void plot_stack(FILE *out, size_t column, const double *shares, const char *const *classes,
                size_t count, char *tip)
{
    fputs("<g>", out);
    write_tip(out, tip);
    double top = 1;
    for (size_t i = 0; i < count; i++) {
        if (!(shares[i] >= 0.0005))
            continue;
        top -= shares[i];
        fprintf(out, "<rect class=\"%s\" x=\"%zu.07\" y=\"%.4f\" width=\".86\" height=\"%.4f\"/>",
                classes[i], column, top, shares[i]);
    }
    fputs("</g>\n", out);
}

void plot_cell(FILE *out, size_t column, size_t row, double heat, char *tip)
{
    fprintf(out, "<rect x=\"%zu\" y=\"%zu\" width=\"1\" height=\"1\" opacity=\"%.2f\">", column,
            row, heat);
    write_tip(out, tip);
    fputs("</rect>\n", out);
}

void plot_ramp(FILE *out, const char *low, const char *high)
{
    fprintf(out, "<ul class=\"legend\"><li>%s<i class=\"ramp\"></i>%s</li></ul>\n", low, high);
}

void plot_section(FILE *out, const char *title, const char *about)
{
    fprintf(out, "<section><h2>%s</h2><p class=\"about\">%s</p>\n", title, about);
}
