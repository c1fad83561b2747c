/* The hottest loops are compiled twice, and the processor decides which runs. The wide form needs
 * AVX2 and BMI2 on x86-64, and NEON on AArch64. */
#ifndef TRACELOOM_BASE_CPU_H
#define TRACELOOM_BASE_CPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TL_INLINE static inline __attribute__((always_inline))

#if defined(__aarch64__) && defined(__AARCH64EL__)
#include <arm_neon.h>
#define TL_HAS_NEON 1
#else
#define TL_HAS_NEON 0
#endif

#if defined(__x86_64__)
#include <immintrin.h>
#define TL_WIDE __attribute__((target("avx2,bmi,bmi2"), noinline))
static inline bool tl_cpu_is_wide(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}
#else
#define TL_WIDE __attribute__((noinline))
static inline bool tl_cpu_is_wide(void)
{
    return TL_HAS_NEON;
}
#endif

/* 32 bytes at any alignment. */
typedef uint32_t tl_lanes32 __attribute__((vector_size(32), aligned(1), may_alias));

enum { TL_LANES = 8 };

/* For the test of a long loop, so that its values get the registers. */
#define TL_NEARLY_ALWAYS(test) __builtin_expect_with_probability(!!(test), 1, 0.99)

/* Hides where a value came from, so that the compiler keeps nothing else for it. */
#define TL_OPAQUE(value) __asm__("" : "+r"(value))

/* Keeps the load of a value ahead of the loads and stores that follow. */
#define TL_LOAD_NOW(value) __asm__ volatile("" : "+r"(value) : : "memory")

/* Returns `yes` if the first two are equal. This is for a test that cannot be predicted, of which
 * the compiler might make a branch. */
TL_INLINE uint64_t tl_if_equal(uint64_t one, uint64_t other, uint64_t yes, uint64_t no)
{
#if defined(__x86_64__)
    __asm__("cmp %2, %1; cmove %3, %0" : "+r"(no) : "r"(one), "re"(other), "rm"(yes) : "cc");
    return no;
#else
    return one == other ? yes : no;
#endif
}

#endif
