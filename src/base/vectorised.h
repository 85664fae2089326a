#pragma once

// Compiles a function twice, and has the loader pick the version that suits the processor. The binary stays portable.
// These take no part in the build's profile, which knows only the version for the machine that built them.
#if defined(__x86_64__) && defined(__GLIBC__)
#define PERIGEE_VECTORISED [[gnu::target_clones("avx2", "default"), gnu::hot, gnu::no_profile_instrument_function]]
// For a function that counts bits, to be called only if PERIGEE_HAS_VECTOR_POPCOUNT.
#define PERIGEE_VECTOR_POPCOUNT [[gnu::target("avx512vpopcntdq"), gnu::hot, gnu::no_profile_instrument_function]]
#define PERIGEE_HAS_VECTOR_POPCOUNT __builtin_cpu_supports("avx512vpopcntdq")
#else
#define PERIGEE_VECTORISED
#define PERIGEE_VECTOR_POPCOUNT
#define PERIGEE_HAS_VECTOR_POPCOUNT false
#endif
