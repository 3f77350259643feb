/* The texts that a category's codes stand for. They are encrypted like a column of text, so that
 * only the owner reads them but a server can compute on them. Codes are given in the order in which
 * texts first appear, and so say nothing about how the texts sort. */
#ifndef SBL_TABLE_FILES_DICTIONARY_H
#define SBL_TABLE_FILES_DICTIONARY_H

#include "base/key.h"
#include "table/files/table.h"

enum { SBL_MAX_ENTRIES = SABLE_MAX_CATEGORIES, SBL_MAX_DICTIONARY_SIZE = 1 << 24 };

/* Drawn at random whenever a file adds entries. */
typedef struct sbl_generation {
  uint8_t bytes[16];
} sbl_generation;

/* Starts as all zeros. */
typedef struct sbl_dictionary {
  uint32_t entry_count;                 /* 0 if every cell is NULL, and then the words are empty */
  uint32_t text_size;                   /* at least 1; it has sbl_text_word_count words */
  bool is_public;                       /* a public key has encrypted it */
  sbl_sealed words[SBL_MAX_TEXT_WORDS]; /* each of `entry_count` integers of sbl_text_word_type */
  sbl_generation *lineage;
  uint32_t generation_count;
} sbl_dictionary;

/* After each call that fills an empty dictionary the caller clears it, even on failure. */
sable_status sbl_dictionary_copy(sbl_dictionary *empty, const sbl_dictionary *dictionary);
void sbl_dictionary_clear(sbl_dictionary *dictionary);

/* It takes at most SBL_MAX_DICTIONARY_SIZE bytes. Nonsense is SABLE_ERROR_FORMAT. */
void sbl_dictionary_encode(sbl_encoder *encoder, const sbl_dictionary *dictionary);
sable_status sbl_dictionary_decode(sbl_dictionary *empty, sbl_decoder *decoder);

/* Whether `longer` gives every code of `shorter` its meaning. A dictionary extends itself. */
bool sbl_dictionary_extends(const sbl_dictionary *longer, const sbl_dictionary *shorter);

/* A dictionary in the clear. It comes from sbl_secret_alloc, and goes to sbl_secret_free. */
typedef struct sbl_entries {
  uint32_t count;
  char texts[SBL_MAX_ENTRIES][SABLE_MAX_TEXT_SIZE + 1]; /* by code, terminated */
} sbl_entries;

/* The code of a text, which is added if it is new; SBL_NONE if there is no room for it. */
size_t sbl_entries_code(sbl_entries *entries, sbl_text text);

/* The key has been checked to own the dictionary. The caller frees `*entries` even on failure. */
sable_status sbl_dictionary_decrypt(sbl_entries **entries, const sbl_dictionary *dictionary,
                                    const sbl_key *secret_key);

/* The entries begin with those of `ancestor`, which may be all zeros. */
sable_status sbl_dictionary_encrypt(sbl_dictionary *empty, const sbl_entries *entries,
                                    const sbl_dictionary *ancestor, const sbl_key *key);

#endif
