// Stands in for Python.h and the internal headers, around golden/headers/pystats.h.

#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>

#define Py_STATS
#define PY_VERSION "3.13.99"
#define PY_VERSION_HEX 0x030D63F0
#define NUM_GENERATIONS 2

typedef ptrdiff_t Py_ssize_t;

enum { NOP = 1, BINARY_SLICE, STORE_SLICE, JUMP_BACKWARD, LOAD_ATTR, IMPORT_NAME };
enum { _NOP = 1, _SET_IP };

static const uint8_t _PyOpcode_Caches[256] = {[JUMP_BACKWARD] = 1, [LOAD_ATTR] = 9};
static const char *_PyOpcode_OpName[256] = {
    NULL, "NOP", "BINARY_SLICE", "STORE_SLICE", "JUMP_BACKWARD", "LOAD_ATTR", "IMPORT_NAME",
};
#ifdef _Py_TIER2
static const char *const _PyOpcode_uop_name[] = {NULL, "_NOP", "_SET_IP"};
#endif

#include "pystats.h"
