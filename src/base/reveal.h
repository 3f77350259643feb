/* The one way in which code that handles secrets may come to branch on them. */
#ifndef SBL_BASE_REVEAL_H
#define SBL_BASE_REVEAL_H

#include <stdbool.h>

/* Gives back a verdict on secrets that the caller learns anyway, such as "this value fits". The
 * tests under Valgrind replace it by one that clears the secrets' mark. SECURITY.md lists its uses.
 */
bool sbl_reveal(bool verdict);

#endif
