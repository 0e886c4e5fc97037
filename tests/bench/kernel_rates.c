/*
 * Times the kernels for bench_kernels.py. Each line of output is some labels, then the kernel's
 * elements a second, then those of a loop that only streams the same arrays.
 */
/* links: powerdiff multigrid */
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "common/compiler.h"
#include "common/memory.h"
#include "multigrid/multigrid.h"
#include "multigrid/stencil.h"
#include "powerdiff/numbers.h"
#include "powerdiff/powerdiff.h"

enum { BEYOND_CACHES = 128 << 20, LARGEST = 64 << 20, ROUNDS = 7, MOST_INPUTS = 8 };

typedef uint64_t line __attribute__((vector_size(64), aligned(8), may_alias));

/* The least that can be done with some arrays: XOR the inputs into the output. */
struct stream {
    const void *inputs[MOST_INPUTS];
    int input_count;
    void *out;
    size_t bytes; /* of each */
    int threads;
    bool bypass; /* with stores that go around the caches, as the power difference uses */
};

struct run {
    struct powerdiff job;
    struct powerdiff_plan plan;
};

struct task {
    void (*run)(const void *data);
    const void *data;
};

static void require(bool ok, const char *why)
{
    if (!ok) {
        fprintf(stderr, "kernel_rates: %s\n", why);
        exit(1);
    }
}

static void *allocate(size_t bytes)
{
    void *memory = memory_allocate(bytes, 1);
    require(memory, "out of memory");
    return memset(memory, 1, bytes);
}

INLINE void xor_inputs(struct stream stream, int input_count, struct range lines)
{
    for (size_t i = lines.begin; i < lines.end; i++) {
        line sum = {0};
#pragma GCC unroll 8
        for (int input = 0; input < input_count; input++)
            sum ^= ((const line *)stream.inputs[input])[i];
        ((line *)stream.out)[i] = sum;
    }
}

#ifdef __x86_64__
__attribute__((target("avx"))) static void xor_bypassing(const struct stream *stream,
                                                         struct range lines)
{
    const __m256i *x = stream->inputs[0], *y = stream->inputs[1];
    __m256i *out = stream->out;
    for (size_t i = 2 * lines.begin; i < 2 * lines.end; i++)
        _mm256_stream_si256(out + i, x[i] ^ y[i]);
    _mm_sfence();
}
#endif

FOR_EACH_VECTOR_WIDTH
static void xor_lines(const struct stream *stream, struct range lines)
{
#ifdef __x86_64__
    if (stream->bypass && __builtin_cpu_supports("avx")) {
        xor_bypassing(stream, lines);
        return;
    }
#endif
    if (stream->input_count == 2)
        xor_inputs(*stream, 2, lines);
    else if (stream->input_count == 6)
        xor_inputs(*stream, 6, lines);
    else
        xor_inputs(*stream, MOST_INPUTS, lines);
}

static void run_stream(const void *data)
{
    const struct stream *stream = data;
    size_t lines = stream->bytes / sizeof(line);
    if (stream->threads <= 1) {
        xor_lines(stream, (struct range){0, lines});
        return;
    }
#pragma omp parallel num_threads(stream->threads)
    xor_lines(stream, range_share(lines, omp_get_num_threads(), omp_get_thread_num()));
}

/* The two take turns, so that a noisy spell hits both, and each counts its best round. */
static void race(struct task kernel, struct task stream, size_t elements)
{
    struct task tasks[] = {kernel, stream};
    size_t repeats = 1 + (8 << 20) / elements;
    double best[2] = {0};
    for (int round = 0; round < 2 * ROUNDS; round++) {
        struct task task = tasks[round % 2];
        double start = omp_get_wtime();
        for (size_t i = 0; i < repeats; i++)
            task.run(task.data);
        double rate = (double)(elements * repeats) / (omp_get_wtime() - start);
        best[round % 2] = rate > best[round % 2] ? rate : best[round % 2];
    }
    printf("%g\t%g\n", best[0], best[1]);
}

static void run_powerdiff(const void *data)
{
    const struct run *run = data;
    powerdiff_run(&run->job, run->plan);
}

/* Values from 0 to 1, as the peers get. */
static void *random_array(enum element_type type, size_t count)
{
    double pattern[4099];
    for (size_t i = 0; i < 4099; i++)
        element_set(type, pattern, i, drand48());
    size_t size = element_size(type);
    void *array = allocate(count * size);
    memory_repeat(array, count * size, pattern, 4099 * size, 0);
    return array;
}

static struct powerdiff random_job(enum element_type type, size_t count)
{
    return (struct powerdiff){type,
                              3,
                              random_array(type, count),
                              random_array(type, count),
                              allocate(count * element_size(type)),
                              count,
                              .y_count = count};
}

static void free_job(struct powerdiff job)
{
    free((void *)job.x);
    free((void *)job.y);
    free(job.out);
}

static void race_powerdiff(struct powerdiff job, struct powerdiff_plan plan, bool bypass)
{
    struct stream stream = {{job.x, job.y}, 2,     job.out, job.count * element_size(job.type),
                            plan.threads,   bypass};
    race((struct task){run_powerdiff, &(struct run){job, plan}}, (struct task){run_stream, &stream},
         job.count);
}

static void time_powers(uint32_t first, uint32_t step, bool bypass)
{
    for (enum element_type type = 0; type < ELEMENT_TYPES; type++) {
        struct powerdiff job = random_job(type, BEYOND_CACHES / element_size(type));
        for (int threads = 1; threads <= 2; threads++) {
            for (job.power = first; job.power <= 8; job.power += step) {
                printf("%s\t%d\t%u\t", element_names[type], threads, job.power);
                race_powerdiff(job, (struct powerdiff_plan){.threads = threads}, bypass);
            }
        }
        free_job(job);
    }
}

static void time_memory(void)
{
    time_powers(0, 1, false);
}

static void time_bypass(void)
{
    time_powers(3, 4, true);
}

static void time_sizes(void)
{
    for (enum element_type type = ELEMENT_F16; type <= ELEMENT_F32; type += ELEMENT_F32) {
        for (size_t count = 4096; count <= LARGEST; count *= 128) {
            struct powerdiff job = random_job(type, count);
            for (job.power = 2; job.power <= 5; job.power += job.power - 1) {
                printf("%s\t%zu\t%u\t", element_names[type], count, job.power);
                race_powerdiff(job, (struct powerdiff_plan){0}, false);
            }
            free_job(job);
        }
    }
}

static void time_levels(void)
{
    for (enum element_type type = 0; type < ELEMENT_TYPES; type++) {
        struct powerdiff job = random_job(type, 4096);
        for (enum level level = LEVEL_PORTABLE; level < LEVELS; level++) {
            if (level_kernels(level)) {
                printf("%s\t%s\t", element_names[type], level_names[level]);
                race_powerdiff(job, (struct powerdiff_plan){.level = level}, false);
            }
        }
        free_job(job);
    }
}

static void time_tiles(void)
{
    struct powerdiff job = random_job(ELEMENT_F16, LARGEST);
    for (enum schedule schedule = SCHEDULE_STATIC; schedule <= SCHEDULE_DYNAMIC; schedule++) {
        for (size_t tile = POWERDIFF_SMALLEST_TILE; tile <= 1 << 22; tile *= 4) {
            printf("%s\t%zu\t", schedule == SCHEDULE_STATIC ? "static" : "dynamic", tile);
            race_powerdiff(
                job, (struct powerdiff_plan){.tile = tile, .threads = 2, .schedule = schedule},
                false);
        }
    }
    free_job(job);
}

static void run_norms(const void *data)
{
    norm_of_block(data, MPI_COMM_SELF);
}

FOR_EACH_VECTOR_WIDTH
static void read_block(const void *data)
{
    const struct norm_block *block = data;
    static volatile uint64_t sink;
    line sum = {0};
    for (size_t i = 0; i < block->rows * block->stride; i += 64) {
#pragma GCC unroll 8
        for (size_t j = 0; j < 64; j += 8)
            sum ^= *(const line *)(block->values + i + j);
        if (block->mask)
            sum ^= *(const line *)(block->mask + i);
    }
    for (int lane = 0; lane < 8; lane++)
        sink ^= sum[lane];
}

static void run_smoother(const void *data)
{
    const struct grid *grid = data;
    stencil_sweep(grid, stencil_jacobi, false);
}

static void time_grids(void)
{
    enum { SIDE = 6144 };
    double *values = random_array(ELEMENT_F64, SIDE * SIDE);
    uint8_t *mask = allocate(SIDE * SIDE);
    for (int masked = 0; masked < 2; masked++) {
        struct norm_block block = {values + 1, masked ? mask + 1 : NULL, SIDE - 2, SIDE - 1,
                                   .stride = SIDE};
        struct norm_block aligned = {values, masked ? mask : NULL, .rows = SIDE - 1,
                                     .stride = SIDE};
        printf("%s\t", masked ? "masked norms" : "norms");
        race((struct task){run_norms, &block}, (struct task){read_block, &aligned},
             block.rows * block.columns);
    }
    free(values);
    free(mask);

    struct multigrid solver;
    struct failure failure;
    struct problem problem = problem_basin(4096);
    require(
        multigrid_create(&solver, &problem, (struct multigrid_plan){0}, MPI_COMM_SELF, &failure),
        failure.text);
    for (struct grid *grid = solver.grids; grid < solver.grids + 2; grid++) {
        struct stream stream = {{grid->u, grid->f, grid->weight},
                                3,
                                grid->spare,
                                .bytes = box_height(grid->box) * grid->stride * sizeof(double)};
        for (int link = 0; link < LINKS && grid->a[link]; link++)
            stream.inputs[stream.input_count++] = grid->a[link];
        printf("smoother, %d points\t", 2 * (stream.input_count - 3) - 1);
        race((struct task){run_smoother, grid}, (struct task){run_stream, &stream},
             (size_t)box_width(grid->box) * box_height(grid->box));
    }
    multigrid_free(&solver);
}

/* Prints the numbers a second that are read, and that are written. */
static void time_files(void)
{
    enum { COUNT = 1000000 };
    for (enum element_type type = 0; type < ELEMENT_TYPES; type++) {
        void *values = random_array(type, COUNT);
        struct numbers numbers;
        struct failure failure;
        double start = omp_get_wtime();
        require(numbers_write("numbers.txt", type, values, COUNT, &failure), failure.text);
        double written = omp_get_wtime();
        require(numbers_read("numbers.txt", type, &numbers, &failure), failure.text);
        printf("%s\t%g\t%g\n", element_names[type], COUNT / (omp_get_wtime() - written),
               COUNT / (written - start));
        free(values);
        free(numbers.values);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {{"memory", time_memory}, {"bypass", time_bypass}, {"sizes", time_sizes},
                 {"levels", time_levels}, {"tiles", time_tiles},   {"grids", time_grids},
                 {"files", time_files}};
    MPI_Init(&argc, &argv);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (argc == 2 && strcmp(argv[1], parts[i].name) == 0)
            parts[i].run();
    MPI_Finalize();
    return 0;
}
