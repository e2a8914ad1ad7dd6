// A small header in the manner of CPython's, with every form that gen-printer reads.

#ifndef SAMPLE_PYSTATS_H
#define SAMPLE_PYSTATS_H

#define KINDS 2
#define SAMPLE_INC(field) \
    do { if (sample) { sample->field++; } } while (0)

typedef uint64_t Counter;
typedef Counter Histogram[KINDS + 1];
typedef int (*Callback)(void *);

// Nothing leads here, so it need not be understood.
typedef struct {
    double seconds;
} Unused;

typedef struct _opcode_stats {
    struct {
        uint64_t failure_kinds[KINDS];
    } specialization;
    uint64_t execution_count;
    uint64_t pair_count[256];
    uint64_t restarts;  // Times that it began again
} OpcodeStats;

struct lazy_stats {
    /* Imports that were
     * put off. */
    uint64_t deferred;
    uint32_t reified;  // Imports that were put off,
                       // and then needed
    Py_ssize_t failed;
};

typedef struct _import_stats {
    // Lookups in <sys.modules> | `*cache*`
    Counter cache_hits;

    // This heads a group, and explains no field.

    unsigned long long finds, loads;
    // uint64_t retired;
    struct lazy_stats lazy[KINDS];
    Histogram depth_hist;  /* Nested imports */
    uint64_t grid[KINDS][KINDS];
    uint64_t by_caller[256];  // The importing instruction (pystats: by opcode)
    uint64_t depth;           // pystats: skip
    Callback on_import;       // pystats: skip
    // pystats: skip
    union {
        int number;
        void *pointer;
    } last;
#ifdef Py_GIL_DISABLED
    uint64_t lock_waits;
#elif defined(_Py_TIER2) /* tier 2 with a GIL */ && \
      KINDS > 1
    uint64_t from_traces;
#else
    uint64_t plain;
#endif
#if 0
    this is no C
#endif
} ImportStats;

typedef struct {
    uint64_t frees;
    uint64_t object_visits;
} ObjectStats;

typedef struct {
    uint64_t object_visits;
} GCStats;

typedef struct {
    uint64_t attempts;
    struct {
        uint64_t execution_count;
        uint64_t pair_count[8];
    } opcode[8];
    uint64_t guards_removed[8];  // pystats: by uop
} OptimizationStats;

typedef struct _stats {
    OpcodeStats opcode_stats[256];
    ImportStats import_stats;
    ObjectStats object_stats;
    OptimizationStats optimization_stats;
    GCStats *gc_stats;
} PyStats;

extern PyStats *sample;
static inline const char *sample_name(void) { return "}; /* no comment"; }

#endif
