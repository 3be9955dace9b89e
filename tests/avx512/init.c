/* Process 1 of the emulated machine: runs the program that ./run staged under /job, reports
 * how it ended and powers off. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

static void die(const char *what) {
    perror(what);
    _exit(126);
}

/* Reads NUL-terminated strings into a NULL-terminated array. */
static char **read_list(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        die(path);
    char **list = NULL;
    for (size_t n = 0;; n++) {
        size_t capacity = 0;
        list = realloc(list, (n + 1) * sizeof *list);
        if (!list)
            die("realloc");
        list[n] = NULL;
        if (getdelim(&list[n], &capacity, '\0', file) < 0) {
            list[n] = NULL;
            fclose(file);
            return list;
        }
    }
}

static void redirect(int target, const char *path) {
    int fd = open(path, O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 || dup2(fd, target) < 0)
        die(path);
    /* Raw, so that bytes arrive unchanged. */
    struct termios mode;
    if (tcgetattr(fd, &mode) == 0) {
        cfmakeraw(&mode);
        cfsetspeed(&mode, B115200);
        tcsetattr(fd, TCSANOW, &mode);
    }
}

int main(void) {
    if (mount("dev", "/dev", "devtmpfs", 0, NULL) || mount("proc", "/proc", "proc", 0, NULL) ||
        mount("sys", "/sys", "sysfs", 0, NULL))
        die("mount");
    redirect(STDIN_FILENO, "/dev/null");
    redirect(STDOUT_FILENO, "/dev/ttyS1");
    redirect(STDERR_FILENO, "/dev/ttyS2");

    /* The kernel quietly turns AVX-512 off if it distrusts the CPU's XSAVE layout; tests that
     * dispatch at run time would then pass without running any of it. */
    if (!__builtin_cpu_supports("avx512f")) {
        fputs("AVX-512 is disabled in the emulated machine\n", stderr);
        tcdrain(STDERR_FILENO);
        return 1;
    }

    pid_t child = fork();
    if (child < 0)
        die("fork");
    if (child == 0) {
        const char *cwd = read_list("/job/cwd")[0];
        if (!cwd || chdir(cwd))
            die("the working folder");
        char **argv = read_list("/job/argv");
        execve("/job/program", argv, read_list("/job/env"));
        fprintf(stderr, "cannot start %s (is it statically linked?): %m\n", argv[0]);
        _exit(126);
    }
    int status;
    if (waitpid(child, &status, 0) < 0)
        die("waitpid");
    if (WIFSIGNALED(status))
        fprintf(stderr, "killed by signal %d\n", WTERMSIG(status));
    tcdrain(STDOUT_FILENO);
    tcdrain(STDERR_FILENO);

    redirect(STDOUT_FILENO, "/dev/ttyS3");
    dprintf(STDOUT_FILENO, "%d\n",
            WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
    tcdrain(STDOUT_FILENO);
    /* A triple fault (reboot=t), which ends Bochs. */
    return reboot(RB_AUTOBOOT);
}
