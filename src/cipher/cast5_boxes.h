#ifndef SBL_CIPHER_CAST5_BOXES_H
#define SBL_CIPHER_CAST5_BOXES_H

#include <stdint.h>

/* S1 to S4 serve the rounds, and S5 to S8 the key schedule. */
extern const uint32_t sbl_cast5_boxes[8][256];

#endif
