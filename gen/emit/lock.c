#include "emit/lock.h"

#include "lua/diagnostics.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

enum { WAIT_SECONDS = 120, TRIES_PER_SECOND = 50 };

static int locked = -1;

bool lock_folder(const char *folder, Access access) {
    if (locked >= 0)
        return true;
    locked = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int i = 0; i < WAIT_SECONDS * TRIES_PER_SECOND; i++) {
        /* Some network file systems cannot lock a folder, and must still be usable. */
        if (locked < 0 || flock(locked, (access == TO_WRITE ? LOCK_EX : LOCK_SH) | LOCK_NB) == 0 ||
            errno != EWOULDBLOCK)
            return true;
        nanosleep(&(struct timespec){.tv_nsec = 1000000000 / TRIES_PER_SECOND}, NULL);
    }
    unlock_folder();
    report_error(NOWHERE, "%s has been locked for %d seconds: is another opforge-gen stopped?",
                 folder, WAIT_SECONDS);
    return false;
}

void unlock_folder(void) {
    if (locked >= 0)
        close(locked);
    locked = -1;
}
