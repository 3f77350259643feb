#include "table/files/dictionary.h"

#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "table/executor.h"

/* Leaves room for one more generation. */
static sable_status set_lineage(sbl_dictionary *dictionary, const void *lineage, uint32_t count) {
  dictionary->lineage = sbl_alloc((size_t)count + 1, sizeof(sbl_generation));
  if (!dictionary->lineage)
    return SABLE_ERROR_MEMORY;
  if (count > 0)
    memcpy(dictionary->lineage, lineage, count * sizeof(sbl_generation));
  dictionary->generation_count = count;
  return SABLE_OK;
}

sable_status sbl_dictionary_copy(sbl_dictionary *empty, const sbl_dictionary *dictionary) {
  *empty = (sbl_dictionary){.entry_count = dictionary->entry_count,
                            .text_size = dictionary->text_size,
                            .is_public = dictionary->is_public};
  for (size_t i = 0; i < sbl_text_word_count(dictionary->text_size); i++)
    SBL_TRY(
        sbl_sealed_copy(&empty->words[i], dictionary->words[i].bytes, dictionary->words[i].size));
  return set_lineage(empty, dictionary->lineage, dictionary->generation_count);
}

void sbl_dictionary_clear(sbl_dictionary *dictionary) {
  for (size_t i = 0; i < SBL_MAX_TEXT_WORDS; i++)
    sbl_free(dictionary->words[i].bytes);
  sbl_free(dictionary->lineage);
  *dictionary = (sbl_dictionary){0};
}

void sbl_dictionary_encode(sbl_encoder *encoder, const sbl_dictionary *dictionary) {
  sbl_put_u32(encoder, dictionary->entry_count);
  sbl_put_u32(encoder, dictionary->text_size);
  sbl_put_u32(encoder, dictionary->is_public);
  sbl_put_u32(encoder, dictionary->generation_count);
  if (dictionary->entry_count == 0)
    return;
  sbl_put_bytes(encoder, dictionary->lineage,
                dictionary->generation_count * sizeof(sbl_generation));
  for (size_t i = 0; i < sbl_text_word_count(dictionary->text_size); i++) {
    sbl_put_u64(encoder, dictionary->words[i].size);
    sbl_put_bytes(encoder, dictionary->words[i].bytes, dictionary->words[i].size);
  }
}

static sable_status nonsense(void) {
  return SBL_FAIL(SABLE_ERROR_FORMAT, "a category's dictionary makes no sense");
}

sable_status sbl_dictionary_decode(sbl_dictionary *empty, sbl_decoder *decoder) {
  const uint32_t entry_count = sbl_take_u32(decoder);
  const uint32_t text_size = sbl_take_u32(decoder);
  const uint32_t is_public = sbl_take_u32(decoder);
  const uint32_t generation_count = sbl_take_u32(decoder);
  if (entry_count > SBL_MAX_ENTRIES || text_size < 1 || text_size > SABLE_MAX_TEXT_SIZE ||
      is_public > 1 || generation_count > entry_count || (entry_count > 0 && generation_count == 0))
    return nonsense();
  *empty =
      (sbl_dictionary){.entry_count = entry_count, .text_size = text_size, .is_public = is_public};
  const uint8_t *lineage = sbl_take_bytes(decoder, generation_count * sizeof(sbl_generation));
  for (size_t i = 0; entry_count > 0 && i < sbl_text_word_count(text_size); i++) {
    const uint64_t size = sbl_take_u64(decoder);
    const uint8_t *bytes = sbl_take_bytes(decoder, size);
    if (!bytes || size == 0)
      return nonsense();
    SBL_TRY(sbl_sealed_copy(&empty->words[i], bytes, size));
  }
  return decoder->overrun ? nonsense() : set_lineage(empty, lineage, generation_count);
}

bool sbl_dictionary_extends(const sbl_dictionary *longer, const sbl_dictionary *shorter) {
  return shorter->entry_count == 0 ||
         (longer->entry_count >= shorter->entry_count &&
          longer->generation_count >= shorter->generation_count &&
          memcmp(longer->lineage, shorter->lineage,
                 shorter->generation_count * sizeof(sbl_generation)) == 0);
}

size_t sbl_entries_code(sbl_entries *entries, sbl_text text) {
  for (size_t code = 0; code < entries->count; code++)
    if (!entries->texts[code][text.length] &&
        memcmp(entries->texts[code], text.bytes, text.length) == 0)
      return code;
  if (entries->count == SBL_MAX_ENTRIES)
    return SBL_NONE;
  memset(entries->texts[entries->count], 0, sizeof *entries->texts);
  memcpy(entries->texts[entries->count], text.bytes, text.length);
  return entries->count++;
}

/* What passes between entries and an executor. It is secret. */
typedef struct workspace {
  const sbl_executor *executor;
  sbl_client client;
  uint64_t words[SBL_MAX_TEXT_WORDS * SBL_MAX_ENTRIES]; /* [word][entry] */
  sbl_decrypted values[SBL_MAX_ENTRIES];
} workspace;

static sable_status workspace_create(workspace **work, const sbl_key *key) {
  const sbl_executor *executor = NULL;
  SBL_TRY(sbl_executor_find(&executor, key->owner.scheme));
  if (executor->only_arithmetic)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "only TFHE has categories");
  *work = sbl_secret_alloc(1, sizeof **work);
  if (!*work)
    return SABLE_ERROR_MEMORY;
  (*work)->executor = executor;
  (*work)->client.key = key;
  return SABLE_OK;
}

static sable_status workspace_free(workspace *work, sable_status status) {
  sbl_client_clear(&work->client, work->executor);
  sbl_secret_free(work);
  return status;
}

static sable_status decrypt_words(workspace *work, sbl_entries *entries,
                                  const sbl_dictionary *dictionary) {
  const size_t count = entries->count = dictionary->entry_count;
  for (size_t word = 0; count > 0 && word < sbl_text_word_count(dictionary->text_size); word++) {
    const sbl_number_type type = sbl_text_word_type(dictionary->text_size, word);
    const sbl_plan_output output = {.kind = SBL_OUTPUT_ROWS,
                                    .interval = {sbl_big_of(0), sbl_big_of(sbl_number_max(type))},
                                    .type = type};
    SBL_TRY(work->executor->decrypt(&work->client, work->values, &output, &dictionary->words[word],
                                    0, count));
    for (size_t i = 0; i < count; i++)
      work->words[word * SBL_MAX_ENTRIES + i] = work->values[i].exact.words[0];
  }
  for (size_t i = 0; i < count; i++)
    sbl_text_from_words(entries->texts[i], dictionary->text_size, work->words + i, SBL_MAX_ENTRIES);
  return SABLE_OK;
}

sable_status sbl_dictionary_decrypt(sbl_entries **entries, const sbl_dictionary *dictionary,
                                    const sbl_key *secret_key) {
  *entries = sbl_secret_alloc(1, sizeof **entries);
  if (!*entries)
    return SABLE_ERROR_MEMORY;
  workspace *work = NULL;
  SBL_TRY(workspace_create(&work, secret_key));
  return workspace_free(work, decrypt_words(work, *entries, dictionary));
}

static sable_status encrypt_words(workspace *work, sbl_dictionary *dictionary,
                                  const sbl_entries *entries) {
  const uint32_t size = dictionary->text_size;
  for (size_t i = 0; i < entries->count; i++)
    sbl_text_to_words(work->words + i, SBL_MAX_ENTRIES, size, sbl_text_of(entries->texts[i]));
  for (size_t word = 0; entries->count > 0 && word < sbl_text_word_count(size); word++)
    SBL_TRY(work->executor->encrypt(&work->client, &dictionary->words[word],
                                    sbl_text_word_type(size, word),
                                    work->words + word * SBL_MAX_ENTRIES, entries->count));
  return SABLE_OK;
}

sable_status sbl_dictionary_encrypt(sbl_dictionary *empty, const sbl_entries *entries,
                                    const sbl_dictionary *ancestor, const sbl_key *key) {
  *empty = (sbl_dictionary){.entry_count = entries->count,
                            .text_size = sbl_text_size_for(0),
                            .is_public = key->operations->kind == SABLE_FILE_PUBLIC_KEY};
  for (size_t i = 0; i < entries->count; i++)
    if (strlen(entries->texts[i]) > empty->text_size)
      empty->text_size = sbl_text_size_for(strlen(entries->texts[i]));
  SBL_TRY(set_lineage(empty, ancestor->lineage, ancestor->generation_count));
  if (entries->count > ancestor->entry_count)
    SBL_TRY(sbl_random_public(&empty->lineage[empty->generation_count++], sizeof(sbl_generation)));
  workspace *work = NULL;
  SBL_TRY(workspace_create(&work, key));
  return workspace_free(work, encrypt_words(work, empty, entries));
}
