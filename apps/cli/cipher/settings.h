/* What the options of `sable cipher` ask for. */
#ifndef CLI_CIPHER_SETTINGS_H
#define CLI_CIPHER_SETTINGS_H

#include "../cli.h"

enum { CIPHER_MAX_IV_SIZE = 1024 };

typedef struct cipher_settings {
  const sable_cipher_info *info;
  sable_cipher_direction direction;
  sable_cipher_options options;
  size_t piece_size; /* read at a time; whole sectors */
  uint8_t iv[CIPHER_MAX_IV_SIZE];
  size_t iv_size;
} cipher_settings;

int cipher_read_settings(cipher_settings *settings, const cli_arguments *arguments);

/* Reads the key, and wipes every copy of it but the cipher's, that on the command line too. */
int cipher_create(sable_cipher **cipher, const cipher_settings *settings,
                  const cli_arguments *arguments);

#endif
