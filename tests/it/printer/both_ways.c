// Goes into CPython's specialize.c, to print one set of counters with both printers.

static void
number(void *start, size_t bytes)
{
    static uint64_t next = 1000;
    for (size_t i = 0; i < bytes / sizeof next; i++) {
        ((uint64_t *)start)[i] = next++;
    }
}
#define NUMBER(member) number(&(member), sizeof(member))

// A workload leaves many counters at 0, where two that were swapped would still compare equal.
static void
make_all_differ(PyStats *stats)
{
    OptimizationStats *tier2 = &stats->optimization_stats;
    NUMBER(stats->opcode_stats[LOAD_ATTR].specialization);
    NUMBER(stats->call_stats);
    NUMBER(stats->object_stats);
    NUMBER(stats->rare_event_stats);
    number(stats->gc_stats, NUM_GENERATIONS * sizeof(GCStats));
    number(tier2, offsetof(OptimizationStats, opcode));
    number(tier2->trace_length_hist,
           offsetof(OptimizationStats, error_in_opcode)
               - offsetof(OptimizationStats, trace_length_hist));
    NUMBER(tier2->opcode[_SET_IP].miss);
    NUMBER(tier2->unsupported_opcode[LOAD_ATTR]);
    NUMBER(tier2->error_in_opcode[_SET_IP]);
}

static void
print_both_ways(FILE *out, PyStats *stats)
{
    if (getenv("MAKE_ALL_DIFFER")) {
        make_all_differ(stats);
    }
    FILE *own = fopen("own.txt", "w");
    print_stats(own, stats);
    fclose(own);
    print_all_stats(out, stats);
}
