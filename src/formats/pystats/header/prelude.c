// Written by `pystats-diff gen-printer` from pystats.h. Do not edit.

#include "Python.h"

#ifdef Py_STATS

#if PY_VERSION_HEX < 0x030D0000
#  error "this printer needs Python 3.13 or later"
#endif

#include "pycore_opcode_metadata.h" // _PyOpcode_OpName, _PyOpcode_Caches
#include "pycore_runtime.h"         // NUM_GENERATIONS
#include "pycore_uop_metadata.h"    // _PyOpcode_uop_name

#define PYSTATS_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PYSTATS_NAME(names, index) \
    pystats_name(names, PYSTATS_LENGTH(names), index, (char[24]){0})
#define PYSTATS_OPCODE(index) PYSTATS_NAME(_PyOpcode_OpName, index)
#ifdef _Py_TIER2
#  define PYSTATS_UOP(index) PYSTATS_NAME(_PyOpcode_uop_name, index)
#else
#  define PYSTATS_UOP(index) pystats_name(NULL, 0, index, (char[24]){0})
#endif

// An index with no name is printed as its number, so that no count is lost.
static inline const char *
pystats_name(const char *const *names, size_t length, size_t index, char number[24])
{
    if (index < length && names[index] != NULL) {
        return names[index];
    }
    snprintf(number, 24, "%zu", index);
    return number;
}

// The same opcodes as this version's own printer flags.
static inline int
pystats_is_specializable(size_t opcode)
{
    int is_flagged = opcode == BINARY_SLICE || opcode == STORE_SLICE;
    int is_jump = opcode == JUMP_BACKWARD;
#if PY_VERSION_HEX >= 0x030E0000
    is_flagged |= opcode == GET_ITER;
    is_jump |= opcode == POP_JUMP_IF_TRUE || opcode == POP_JUMP_IF_FALSE;
    is_jump |= opcode == POP_JUMP_IF_NONE || opcode == POP_JUMP_IF_NOT_NONE;
#endif
    return is_flagged || (_PyOpcode_Caches[opcode] > 0 && !is_jump);
}
