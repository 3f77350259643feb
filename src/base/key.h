/* What the keys of all schemes share. A scheme's key begins with one of the structs below. */
#ifndef SBL_BASE_KEY_H
#define SBL_BASE_KEY_H

#include <stdbool.h>

#include "base/container.h"

struct sable_key_part_info;
struct sable_stream;
typedef struct sbl_key sbl_key;

typedef struct sbl_key_operations {
  sable_file_kind kind;
  sable_status (*write)(sbl_writer *writer, const sbl_key *key);
  void (*free)(sbl_key *key);
  /* Server keys only. */
  sable_status (*prepare)(struct sable_stream *stream, const sbl_key *key);
  sable_status (*describe_part)(struct sable_key_part_info *info, const sbl_key *key, size_t index);
} sbl_key_operations;

struct sbl_key {
  const sbl_key_operations *operations;
  sbl_owner owner;
};

struct sable_secret_key {
  sbl_key common;
};

struct sable_public_key {
  sbl_key common;
};

struct sable_server_key {
  sbl_key common;
};

/* Refuses, by name, a key that is NULL or of another kind. */
sable_status sbl_key_check_kind(const sbl_key *key, sable_file_kind kind);

/* The same, and a key of another scheme. */
sable_status sbl_key_check(const sbl_key *key, sable_file_kind kind, sable_scheme scheme);

#endif
