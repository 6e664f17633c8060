/* The modes and flags of floating point. A rank may trap on infinities or round upwards, which must not reach the
 * simulation; and the flags that the simulation raises must not reach the rank. */
#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>

/* The simulation uses SSE alone, and fegetenv would take as long as a whole MPI call to save the x87 unit too. */
typedef unsigned FloatingPoint;

static inline void floating_point_save(FloatingPoint* saved)
{
  *saved = _mm_getcsr();
}

static inline void floating_point_restore(const FloatingPoint* saved)
{
  _mm_setcsr(*saved);
}

static inline void floating_point_set_aside(FloatingPoint* saved)
{
  floating_point_save(saved);
  if ((*saved & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK)
    _mm_setcsr(_MM_MASK_MASK);
}
#else
#include <fenv.h>

typedef fenv_t FloatingPoint;

static inline void floating_point_save(FloatingPoint* saved)
{
  fegetenv(saved);
}

static inline void floating_point_restore(const FloatingPoint* saved)
{
  fesetenv(saved);
}

static inline void floating_point_set_aside(FloatingPoint* saved)
{
  fegetenv(saved);
  fesetenv(FE_DFL_ENV);
}
#endif
