// Gives the counters of golden/headers/pystats.h known values, and prints them.
#include "printer.h"

static GCStats generations[NUM_GENERATIONS] = {{20}, {21}};
static PyStats stats = {
    .opcode_stats[LOAD_ATTR] = {
        .specialization.failure_kinds[1] = 1,
        .execution_count = UINT64_MAX / 4,
        .pair_count[IMPORT_NAME] = 2,
    },
    .opcode_stats[200].execution_count = 3,
    .import_stats = {
        .cache_hits = 4,
        .loads = 5,
        .lazy[1] = {.deferred = 6, .reified = 7, .failed = 8},
        .depth_hist[2] = 9,
        .grid[1][0] = 10,
        .by_caller[IMPORT_NAME] = 11,
        .depth = 12,
    },
    .object_stats = {.frees = 13, .object_visits = 14},
    .optimization_stats = {
        .attempts = 15,
        .opcode[_SET_IP] = {.execution_count = 16, .pair_count[_NOP] = 17},
        .opcode[7].execution_count = 18,
        .guards_removed[_SET_IP] = 19,
    },
    .gc_stats = generations,
};

int
main(void)
{
#ifdef Py_GIL_DISABLED
    static GCStats total_generations[NUM_GENERATIONS];
    static PyStats total = {.gc_stats = total_generations};
    add_all_stats(&total, &stats);
    add_all_stats(&total, &stats);
    stats = total;
#endif
    print_all_stats(stdout, &stats);
    return 0;
}
