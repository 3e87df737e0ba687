/* The extensions of Microsoft's compiler and C library that Gomocup brains commonly use.
   Supplied by matchfarm. */
#ifndef MATCHFARM_MSVC_H
#define MATCHFARM_MSVC_H
#pragma GCC system_header

/* Microsoft's standard headers include these, so sources often leave them out. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define __int8 char
#define __int16 short
#define __int32 int
#define __int64 long long
#define __cdecl
#define __fastcall
#define __stdcall
#define __forceinline inline
#define __min(a, b) ((a) < (b) ? (a) : (b))
#define __max(a, b) ((a) > (b) ? (a) : (b))

#define _atoi64 atoll
#define _snprintf snprintf
#define _strdup strdup
#define _stricmp strcasecmp
#define _strnicmp strncasecmp
#define _vsnprintf vsnprintf
#define stricmp strcasecmp
#define strnicmp strncasecmp
#define fprintf_s fprintf
#define printf_s printf
/* These are right unless a %s, %c or %[ comes before another conversion. */
#define fscanf_s fscanf
#define scanf_s scanf
#define sscanf_s sscanf

typedef int errno_t;
typedef unsigned long long DWORD64; /* pisqpipe.h uses it, even before windows.h is included. */

static inline errno_t fopen_s(FILE **file, const char *path, const char *mode) {
    return (*file = fopen(path, mode)) ? 0 : errno;
}

static inline errno_t localtime_s(struct tm *parts, const time_t *moment) {
    return localtime_r(moment, parts) ? 0 : EINVAL;
}

static inline errno_t strncpy_s(char *into, size_t room, const char *from, size_t most) {
    size_t length = 0;
    if (room == 0) return EINVAL;
    for (; length < most && length + 1 < room && from[length]; length++) into[length] = from[length];
    into[length] = 0;
    return 0;
}

static inline errno_t strcpy_s(char *into, size_t room, const char *from) {
    return strncpy_s(into, room, from, room);
}

static inline errno_t strcat_s(char *into, size_t room, const char *from) {
    return strcpy_s(into + strlen(into), room - strlen(into), from);
}

static inline int sprintf_s(char *into, size_t room, const char *format, ...) {
    va_list values;
    int length;
    va_start(values, format);
    length = vsnprintf(into, room, format, values);
    va_end(values);
    return length;
}

/* On Windows, clock() gives the elapsed milliseconds, and sources rely on that. This is asked for
   only if every source gets this header, since all must count in the same unit. */
#ifdef MATCHFARM_CLOCK
#ifdef __cplusplus
#include <ctime>
#endif
__attribute__((weak)) long long matchfarm_clock_start;

/* It first runs before the program's own initialisers, which starts the count. */
__attribute__((constructor(101))) static clock_t matchfarm_clock(void) {
    struct timespec now;
    long long milliseconds;
    clock_gettime(CLOCK_MONOTONIC, &now);
    milliseconds = now.tv_sec * 1000LL + now.tv_nsec / 1000000;
    if (!matchfarm_clock_start) matchfarm_clock_start = milliseconds;
    return (clock_t)(milliseconds - matchfarm_clock_start);
}

#ifdef __cplusplus
namespace std {
using ::matchfarm_clock;
}
#endif
#define clock() matchfarm_clock()
#undef CLOCKS_PER_SEC
#define CLOCKS_PER_SEC ((clock_t)1000)
#endif

#if defined __cplusplus && __cplusplus >= 201103L
/* In C++ the size of an array may be left out. */
extern "C++" {
template <size_t N> errno_t strncpy_s(char (&into)[N], const char *from, size_t most) {
    return strncpy_s(into, N, from, most);
}
template <size_t N> errno_t strcpy_s(char (&into)[N], const char *from) {
    return strcpy_s(into, N, from);
}
template <size_t N> errno_t strcat_s(char (&into)[N], const char *from) {
    return strcat_s(into, N, from);
}
template <size_t N, class... Values> int sprintf_s(char (&into)[N], const char *format, Values... values) {
    return snprintf(into, N, format, values...);
}
}
#endif

#endif
