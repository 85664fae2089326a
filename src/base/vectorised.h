#pragma once

// The build's profile knows only the version of a function that suits the machine that built it, so these stay out.
// Only GCC's builds have a profile, and Clang refuses the attributes on a function with several versions.
#if defined(__clang__)
#define PERIGEE_UNPROFILED
#else
#define PERIGEE_UNPROFILED [[gnu::hot, gnu::no_profile_instrument_function]]
#endif

// Compiles a function twice, and has the loader pick the version that suits the processor. The binary stays portable.
#if defined(__x86_64__) && defined(__GLIBC__)
#define PERIGEE_VECTORISED [[gnu::target_clones("avx2", "default")]] PERIGEE_UNPROFILED
// For a function that counts bits, to be called only if PERIGEE_HAS_VECTOR_POPCOUNT.
#define PERIGEE_VECTOR_POPCOUNT [[gnu::target("avx512vpopcntdq")]] PERIGEE_UNPROFILED
#define PERIGEE_HAS_VECTOR_POPCOUNT __builtin_cpu_supports("avx512vpopcntdq")
#else
#define PERIGEE_VECTORISED
#define PERIGEE_VECTOR_POPCOUNT
#define PERIGEE_HAS_VECTOR_POPCOUNT false
#endif
