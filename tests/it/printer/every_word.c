// Sets each word of a real PyStats to 1, prints it, and tells stderr how many words that was.
#include "Python.h"

#define NEED_OPCODE_METADATA
#include "pycore_opcode_metadata.h"
#ifndef _Py_TIER2
// Such a build has no uop names to link to.
#  undef NEED_OPCODE_METADATA
#endif
#include "printer.h"

static size_t words;

static void
set(void *start, size_t bytes, uint64_t value)
{
    for (uint64_t *word = start; bytes > 0; word++, bytes -= sizeof *word) {
        words += value - *word;
        *word = value;
    }
}
#define SET(member, value) set(&(member), sizeof(member), value)

int
main(void)
{
    static PyStats stats;
#if PY_VERSION_HEX < 0x030F0000
    static GCStats generations[NUM_GENERATIONS];
    SET(generations, 1);
    set(&stats, offsetof(PyStats, gc_stats), 1);
    stats.gc_stats = generations;
#else
    SET(stats, 1);
#endif
    SET(stats.object_stats.object_visits, 0);
    // One row of each table of pairs is enough.
    for (size_t i = 1; i < PYSTATS_LENGTH(stats.opcode_stats); i++) {
        SET(stats.opcode_stats[i].pair_count, 0);
    }
    for (size_t i = 1; i < PYSTATS_LENGTH(stats.optimization_stats.opcode); i++) {
        SET(stats.optimization_stats.opcode[i].pair_count, 0);
    }
#ifndef _Py_TIER2
    SET(stats.optimization_stats, 0);
#endif
#if defined(Py_GIL_DISABLED) && PY_VERSION_HEX >= 0x030F0000
    static PyStats total;
    add_all_stats(&total, &stats);
    stats = total;
#endif
    print_all_stats(stdout, &stats);
    fprintf(stderr, "%zu", words);
    return 0;
}
