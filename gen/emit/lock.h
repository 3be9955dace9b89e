/* Runs of the generator take turns at an output folder. The lock is on the folder itself, so it
 * leaves no file behind, and ends with the process however that ends. */
#ifndef GEN_EMIT_LOCK_H
#define GEN_EMIT_LOCK_H

#include <stdbool.h>

typedef enum { TO_READ, TO_WRITE } Access;

/* Does nothing if this run has the lock, or the folder is missing. Returns false, having said why,
 * if another run keeps it for too long. */
bool lock_folder(const char *folder, Access access);
void unlock_folder(void);

#endif
