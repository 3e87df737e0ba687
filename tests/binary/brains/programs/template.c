/* A Gomocup brain that makes the Windows calls of Gomocup's template: it thinks on a second thread,
 * which two events start and await. It plays the first empty point. */
#include <Windows.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static HANDLE begun, done;
static char taken[400];
static int size;

static DWORD WINAPI think(LPVOID unused) {
    for (;;) {
        int point = 0;
        WaitForSingleObject(begun, INFINITE);
        while (taken[point]) point++;
        taken[point] = 1;
        printf("%d,%d\n", point % size, point / size);
        fflush(stdout);
        SetEvent(done);
    }
}

int main(void) {
    char line[300];
    int x, y;
    DWORD mode, id, start = GetTickCount();
    if (GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &mode)) return 1;
    if (UInt32x32To64(1u << 31, 4) >> 32 != 2) return 1;
    begun = CreateEvent(0, FALSE, FALSE, 0);
    done = CreateEvent(0, TRUE, TRUE, 0);
    if (WaitForSingleObject(begun, 40) != WAIT_TIMEOUT || GetTickCount() - start < 20) return 2;
    if (CLOCKS_PER_SEC != 1000 || clock() < 20) return 3;
    CreateThread(0, 0, think, 0, 0, &id);
    while (fgets(line, sizeof line, stdin) && _strnicmp(line, "end", 3)) {
        WaitForSingleObject(done, INFINITE);
        if (sscanf(line, "START %d", &size) || !_strnicmp(line, "restart", 7)) {
            memset(taken, 0, sizeof taken);
            puts("OK");
        } else if (!_strnicmp(line, "about", 5)) {
            puts("name=\"template\"");
        } else if (!strncmp(line, "INFO folder ", 12)) {
            /* It counts its starts in a file, and says the count. */
            FILE *file = fopen(strcat(strtok(line + 12, "\r\n"), "\\starts"), "a");
            fputc('.', file);
            fflush(file);
            printf("MESSAGE start %ld\n", ftell(file));
            fclose(file);
        } else if (sscanf(line, "TURN %d,%d", &x, &y) || !_strnicmp(line, "begin", 5)) {
            if (line[0] == 'T') taken[y * size + x] = 1;
            ResetEvent(done);
            SetEvent(begun);
        }
        fflush(stdout);
    }
    return 0;
}
