/* The Windows calls of Gomocup's C++ template, and a few that its brains commonly add: threads,
   events, locks and clocks. Supplied by matchfarm. */
#ifndef MATCHFARM_WINDOWS_H
#define MATCHFARM_WINDOWS_H
#pragma GCC system_header

#include <pthread.h>
#include <sys/stat.h>

#include "msvc.h"

typedef int BOOL;
typedef char CHAR, TCHAR, *LPSTR;
typedef const char *LPCSTR, *LPCTSTR;
typedef unsigned char BYTE, UCHAR;
typedef unsigned short WORD, USHORT;
typedef int32_t INT, LONG;
typedef uint32_t DWORD, UINT, *LPDWORD;
typedef unsigned long ULONG; /* Sources declare it again, so it must be this very type. */
typedef long long INT64, LONGLONG;
typedef unsigned long long UINT64, ULONGLONG;
typedef void *HANDLE, *LPVOID, *PVOID;
typedef union {
    struct {
        DWORD LowPart;
        LONG HighPart;
    };
    LONGLONG QuadPart;
} LARGE_INTEGER;
typedef DWORD (*LPTHREAD_START_ROUTINE)(LPVOID);

#define WINAPI
#define CALLBACK
#define VOID void
#define FALSE 0
#define TRUE 1
#define MAX_PATH 260
#define INFINITE 0xFFFFFFFFu
#define WAIT_OBJECT_0 0u
#define WAIT_TIMEOUT 258u
#define STD_INPUT_HANDLE ((DWORD)-10)
#define STD_OUTPUT_HANDLE ((DWORD)-11)
#define Int32x32To64(a, b) ((LONGLONG)(LONG)(a) * (LONG)(b))
#define UInt32x32To64(a, b) ((ULONGLONG)(DWORD)(a) * (DWORD)(b))
#define ZeroMemory(start, length) memset(start, 0, length)

/* Clocks */

static inline ULONGLONG matchfarm_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ull + now.tv_nsec;
}

static inline struct timespec matchfarm_timespec(ULONGLONG nanoseconds) {
    struct timespec time;
    time.tv_sec = nanoseconds / 1000000000;
    time.tv_nsec = nanoseconds % 1000000000;
    return time;
}

static inline ULONGLONG GetTickCount64(void) { return matchfarm_nanoseconds() / 1000000; }
static inline DWORD GetTickCount(void) { return (DWORD)GetTickCount64(); }
static inline DWORD timeGetTime(void) { return GetTickCount(); }

static inline BOOL QueryPerformanceCounter(LARGE_INTEGER *count) {
    count->QuadPart = matchfarm_nanoseconds() / 100;
    return TRUE;
}

static inline BOOL QueryPerformanceFrequency(LARGE_INTEGER *frequency) {
    frequency->QuadPart = 10000000;
    return TRUE;
}

static inline void Sleep(DWORD milliseconds) {
    struct timespec left = matchfarm_timespec(milliseconds * 1000000ull);
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {}
}

/* Events and threads. A thread's handle is an event that is set when the thread ends. */

struct matchfarm_event {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    BOOL is_set, stays_set;
    /* Its handle, and its thread while that runs. */
    int owners;
    LPTHREAD_START_ROUTINE routine;
    LPVOID argument;
};

static inline HANDLE CreateEvent(void *security, BOOL manual_reset, BOOL is_set, const void *name) {
    struct matchfarm_event *event = (struct matchfarm_event *)calloc(1, sizeof *event);
    pthread_condattr_t monotonic;
    if (!event) return NULL;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&event->changed, &monotonic);
    pthread_mutex_init(&event->lock, NULL);
    event->stays_set = manual_reset;
    event->is_set = is_set;
    event->owners = 1;
    return event;
}
#define CreateEventA CreateEvent

static inline BOOL matchfarm_change_event(HANDLE handle, BOOL is_set) {
    struct matchfarm_event *event = (struct matchfarm_event *)handle;
    if (!event) return FALSE;
    pthread_mutex_lock(&event->lock);
    event->is_set = is_set;
    pthread_cond_broadcast(&event->changed);
    pthread_mutex_unlock(&event->lock);
    return TRUE;
}

static inline BOOL SetEvent(HANDLE event) { return matchfarm_change_event(event, TRUE); }
static inline BOOL ResetEvent(HANDLE event) { return matchfarm_change_event(event, FALSE); }

static inline DWORD WaitForSingleObject(HANDLE handle, DWORD milliseconds) {
    struct matchfarm_event *event = (struct matchfarm_event *)handle;
    struct timespec until = matchfarm_timespec(matchfarm_nanoseconds() + milliseconds * 1000000ull);
    BOOL was_set;
    int error = 0;
    if (!event) return INFINITE;
    pthread_mutex_lock(&event->lock);
    while (!event->is_set && !error) {
        error = milliseconds == INFINITE ? pthread_cond_wait(&event->changed, &event->lock)
                                         : pthread_cond_timedwait(&event->changed, &event->lock, &until);
    }
    was_set = event->is_set;
    event->is_set = was_set && event->stays_set;
    pthread_mutex_unlock(&event->lock);
    return was_set ? WAIT_OBJECT_0 : WAIT_TIMEOUT;
}

static inline BOOL CloseHandle(HANDLE handle) {
    struct matchfarm_event *event = (struct matchfarm_event *)handle;
    if (event && __sync_sub_and_fetch(&event->owners, 1) == 0) free(event);
    return handle != NULL;
}

static inline void *matchfarm_run_thread(void *handle) {
    struct matchfarm_event *event = (struct matchfarm_event *)handle;
    event->routine(event->argument);
    SetEvent(handle);
    CloseHandle(handle);
    return NULL;
}

/* It fails if there are flags, such as the one that starts a thread suspended. */
static inline HANDLE CreateThread(void *security, size_t stack, LPTHREAD_START_ROUTINE routine,
                                  LPVOID argument, DWORD flags, void *id) {
    struct matchfarm_event *event = (struct matchfarm_event *)CreateEvent(NULL, TRUE, FALSE, NULL);
    const size_t least_stack = 64 << 20; /* A Windows project may have asked its linker for more. */
    pthread_attr_t settings;
    pthread_t thread;
    if (!event) return NULL;
    event->routine = routine;
    event->argument = argument;
    event->owners = 2;
    pthread_attr_init(&settings);
    pthread_attr_setdetachstate(&settings, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&settings, stack > least_stack ? stack : least_stack);
    if (flags == 0 && pthread_create(&thread, &settings, matchfarm_run_thread, event) == 0) return event;
    free(event);
    return NULL;
}

/* Locks */

typedef pthread_mutex_t CRITICAL_SECTION;

static inline void InitializeCriticalSection(CRITICAL_SECTION *section) {
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(section, &recursive);
}

static inline void EnterCriticalSection(CRITICAL_SECTION *section) { pthread_mutex_lock(section); }
static inline void LeaveCriticalSection(CRITICAL_SECTION *section) { pthread_mutex_unlock(section); }
static inline void DeleteCriticalSection(CRITICAL_SECTION *section) { pthread_mutex_destroy(section); }

/* The rest. A brain has no console and no debugger. */

static inline HANDLE GetStdHandle(DWORD which) { return NULL; }
static inline BOOL GetConsoleMode(HANDLE console, void *mode) { return FALSE; }
static inline UINT SetErrorMode(UINT mode) { return 0; }
static inline void OutputDebugString(LPCSTR text) { fputs(text, stderr); }
static inline BOOL CreateDirectory(LPCSTR path, void *security) { return mkdir(path, 0777) == 0; }
#define OutputDebugStringA OutputDebugString
#define CreateDirectoryA CreateDirectory

/* Windows has macros of these names. In C++ those would break the standard library's headers. */
#if !defined NOMINMAX && !defined min && !defined max
#ifndef __cplusplus
#define min __min
#define max __max
#elif __cplusplus >= 201103L
extern "C++" {
template <class A, class B> constexpr auto min(A a, B b) -> decltype(true ? A() : B()) { return a < b ? a : b; }
template <class A, class B> constexpr auto max(A a, B b) -> decltype(true ? A() : B()) { return a > b ? a : b; }
}
#endif
#endif

#endif
