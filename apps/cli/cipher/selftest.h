/* The block ciphers' part of `sable selftest`. */
#ifndef CLI_CIPHER_SELFTEST_H
#define CLI_CIPHER_SELFTEST_H

#include "../cli.h"

int cli_selftest_aes(sable_stream *stream);
int cli_selftest_ciphers(sable_stream *stream);

#endif
