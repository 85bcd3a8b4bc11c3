// Lets a build compile the large run-time functions once, as the project's own tests and examples do.
// With SYMSHAPE_SHARED_CORE the headers only declare them, except in the one unit that also has SYMSHAPE_CORE_UNIT.
#pragma once

#ifdef SYMSHAPE_SHARED_CORE
#define SYMSHAPE_CORE
#else
#define SYMSHAPE_CORE inline
#endif

#if !defined(SYMSHAPE_SHARED_CORE) || defined(SYMSHAPE_CORE_UNIT)
#define SYMSHAPE_DEFINES_CORE
#endif
