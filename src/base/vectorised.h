#pragma once

// Compiles a function twice, and has the loader pick the version that suits the processor. The binary stays portable.
#if defined(__x86_64__) && defined(__GLIBC__)
#define PERIGEE_VECTORISED [[gnu::target_clones("avx2", "default")]]
#else
#define PERIGEE_VECTORISED
#endif
