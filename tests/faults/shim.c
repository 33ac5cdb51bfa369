/* Preloaded into the package's Python processes. It moves their clock, and has one of them kill
 * itself at a chosen write, so that a seed fixes the moment of death. It also lists what
 * they flush, so that a power cut can take the rest.
 *
 * Not libfaketime: its 0.9.10 breaks Python's time.sleep unless the monotonic clock moves too. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* `Controls` in installation.py has the same layout. */
static volatile struct {
    int64_t clock_offset, writes_left, halves_written, deaths;
    char victim[32];
} *controls;

static char **arguments;
static int (*real_clock_gettime)(clockid_t, struct timespec *);
static ssize_t (*real_write)(int, const void *, size_t);
static ssize_t (*real_send)(int, const void *, size_t, int);

__attribute__((constructor)) static void start(int count, char **given) {
    int file = open(CONTROLS, O_RDWR);
    controls = mmap(NULL, sizeof *controls, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    arguments = given;
    real_clock_gettime = dlsym(RTLD_NEXT, "clock_gettime");
    real_write = dlsym(RTLD_NEXT, "write");
    real_send = dlsym(RTLD_NEXT, "send");
    unsetenv("LD_PRELOAD");
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    int status = real_clock_gettime(clock, time);
    if (status == 0 && clock == CLOCK_REALTIME) time->tv_sec += controls->clock_offset;
    return status;
}

/* The disks are in memory, so there is nothing to wait for. */
int fsync(int file) {
    struct stat status;
    int list = open(CONTROLS ".flushed", O_WRONLY | O_APPEND);
    if (list >= 0 && fstat(file, &status) == 0)
        dprintf(list, "%ju %jd\n", (uintmax_t)status.st_ino, (intmax_t)status.st_size);
    if (list >= 0) close(list);
    return 0;
}

static int is_victim(void) {
    for (char **argument = arguments; *argument; argument++)
        if (strcmp(basename(*argument), (const char *)controls->victim) == 0) return 1;
    return 0;
}

static void die_if_due(int file, const void *data, size_t size, int can_tear) {
    if (controls->writes_left <= 0 || !is_victim() || --controls->writes_left) return;
    if (can_tear || controls->halves_written != 1)
        real_write(file, data, size * controls->halves_written / 2);
    controls->deaths++;
    raise(SIGKILL);
}

ssize_t write(int file, const void *data, size_t size) {
    die_if_due(file, data, size, fcntl(file, F_GETFL) & O_APPEND);
    return real_write(file, data, size);
}

ssize_t send(int file, const void *data, size_t size, int flags) {
    die_if_due(file, data, size, 1);
    return real_send(file, data, size, flags);
}
