/* A native brain that plays its first legal move, and misbehaves as its arguments say:
 *
 *   spin=N    keeps N threads spinning         sleep=MS  sleeps before its first move
 *   burn=MS   computes before its first move   eat=MIB   allocates before its first move
 *   fat=MIB   allocates as it starts           fork=N    starts N idle children
 *   port=N    talks on a TCP port              stray=1   leaves its session and only spins
 *   map=MIB   reserves address space           steps=N   sleeps and computes in N steps, by...
 *   thread=1  ...a new thread for each step    child=1   ...a new process for each step
 *   pool=N    ...N processes that take turns   unwaited=1  has the kernel discard ended children
 *   brood=N   keeps N children spinning, each of which asks for every core and its own session
 *   warm=MS   computes as it starts            wake=MS   has timers resume it this often
 *
 * Whatever happens, it is gone after five minutes. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LIFE = 300 };
static char **arguments;
static char *volatile kept;

static long setting(const char *name) {
    size_t length = strlen(name);
    for (char **argument = arguments; *argument; argument++)
        if (!strncmp(*argument, name, length) && (*argument)[length] == '=')
            return atol(*argument + length + 1);
    return 0;
}

static void *spin(void *unused) {
    for (;;) {}
    return unused;
}

static void break_out(void) {
    cpu_set_t every_core;
    memset(&every_core, 0xff, sizeof every_core);
    alarm(LIFE);
    if (sched_setaffinity(0, sizeof every_core, &every_core) || setsid() != getpid()) _exit(1);
    spin(NULL);
}

static void eat(long mebibytes) {
    if (!mebibytes) return;
    kept = malloc(mebibytes << 20);
    memset(kept, 1, mebibytes << 20);
}

static long cpu_us(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static void on_waking(int number) { (void)number; }

/* A timer is not set again if its signal is ignored, or is pending when the process is stopped. So
 * there is a handler, and a timer for each step of a second. */
static void keep_waking(long ms) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGCONT};
    signal(SIGCONT, on_waking);
    for (long first = ms; first < 1000; first += ms) {
        timer_t timer;
        if (timer_create(CLOCK_MONOTONIC, &event, &timer)) exit(1);
        timer_settime(timer, 0, &(struct itimerspec){{1, 0}, {0, first * 1000000}}, NULL);
    }
}

static long steps(void) { return setting("steps") ? setting("steps") : 1; }

static void *step(void *unused) {
    long us = setting("sleep") * 1000 / steps();
    if (us) nanosleep(&(struct timespec){us / 1000000, us % 1000000 * 1000}, NULL);
    for (long end = cpu_us() + setting("burn") * 1000 / steps(); cpu_us() < end;) {}
    return unused;
}

/* Each member takes a step for each byte in its own pipe, and reports to the shared one. */
static int orders[16][2], reports[2];

static void start_pool(void) {
    char byte;
    pipe(reports);
    for (long member = 0; member < setting("pool"); member++) {
        pipe(orders[member]);
        if (fork()) continue;
        alarm(LIFE);
        while (read(orders[member][0], &byte, 1) == 1) step(NULL), write(reports[1], &byte, 1);
        _exit(0);
    }
}

static void think(void) {
    eat(setting("eat"));
    for (long count = 0; count < steps(); count++) {
        pthread_t thread;
        char byte = 0;
        if (setting("thread")) {
            pthread_create(&thread, NULL, step, NULL);
            pthread_join(thread, NULL);
        } else if (setting("child")) {
            if (!fork()) step(NULL), _exit(0);
            wait(NULL);
        } else if (setting("pool")) {
            write(orders[count % setting("pool")][1], &byte, 1);
            read(reports[0], &byte, 1);
        } else {
            step(NULL);
        }
    }
}

static void serve(long port) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 1)) {
        perror("listen");
        exit(1);
    }
    int connection = accept(listener, NULL, NULL);
    dup2(connection, 0);
    dup2(connection, 1);
}

int main(int count, char **words) {
    arguments = words + (count > 0);
    alarm(LIFE);
    if (setting("stray")) {
        setsid();
        signal(SIGTERM, SIG_IGN);
        signal(SIGHUP, SIG_IGN);
        spin(NULL);
    }
    int reserve = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    if (setting("map") && mmap(NULL, setting("map") << 20, PROT_NONE, reserve, -1, 0) == MAP_FAILED)
        return 1;
    eat(setting("fat"));
    while (cpu_us() < setting("warm") * 1000) {}
    if (setting("wake")) keep_waking(setting("wake"));
    for (long child = 0; child < setting("fork"); child++)
        if (!fork()) return sleep(LIFE);
    for (long child = 0; child < setting("brood"); child++)
        if (!fork()) break_out();
    for (long thread = 0; thread < setting("spin"); thread++)
        pthread_create(&(pthread_t){0}, NULL, spin, NULL);
    if (setting("unwaited")) signal(SIGCHLD, SIG_IGN);
    if (setting("pool")) start_pool();
    if (setting("port")) serve(setting("port"));

    char line[4096], word[16], first[16], choice[16] = "";
    int moves = 0;
    while (fgets(line, sizeof line, stdin) && sscanf(line, "%15s %15s", word, first) == 2) {
        if (!strcmp(word, "quit")) break;
        if (!strcmp(word, "legal")) strcpy(choice, first);
        if (!strcmp(word, "com")) puts("com ok legal");
        if (strstr("hello game board player name", word)) printf("%s ok\n", word);
        if (!strcmp(word, "move")) {
            if (!moves++) think();
            printf("move %s\n", choice);
        }
        fflush(stdout);
    }
    return 0;
}
