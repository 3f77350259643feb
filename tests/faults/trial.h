/* Runs a writer in a child process once for every call of its that can go wrong. */
#ifndef TESTS_FAULTS_TRIAL_H
#define TESTS_FAULTS_TRIAL_H

#include "support/check.h"

/* A writer writes "out/file", or these. */
enum { KEY_FILES = 3 }; /* out/server.key, out/public.key and out/secret.key */

typedef struct writer {
  sable_status (*call)(void); /* or, if this is NULL, */
  const char *const *command; /* the arguments of the command, and a NULL */
  size_t key_count;           /* how many of the keys it writes */
} writer;

/* Makes the scratch folder the current one. */
void trial_set_up(void);

void write_text(const char *path, const char *text);

/* With a full disk, a limit on file sizes, and a kill. If `everywhere`, also without an earlier
 * file, and on each kind of disk. */
void try_faults(writer subject, bool everywhere);

/* A writer of keys that does not force must lose to a rival, on each kind of disk. */
void try_rival(writer subject);

/* Runs the command without a fault, and returns its exit status. */
int run_command(const char *const *command, const char *standard_output);

/* What the last child has printed to standard error. */
extern char child_message[];

#endif
