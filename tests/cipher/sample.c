#include "cipher/sample.h"

#include <stdlib.h>
#include <string.h>

cipher_sample random_sample(const char *name, size_t size) {
  cipher_sample sample = {.options = {.struct_size = sizeof sample.options, .no_padding = true},
                          .plaintext = malloc(size + 1),
                          .plaintext_size = size};
  assert_ok(sable_cipher_find(&sample.info, name));
  sample.key_size = sample.info->key_size;
  sample.iv_size = sample.info->iv_size;
  sample.tag_size = sample.info->mode == SABLE_MODE_GCM ? sizeof sample.tag : 0;
  test_random_fill(sample.key, sizeof sample.key);
  test_random_fill(sample.iv, sizeof sample.iv);
  test_random_fill(sample.aad, sizeof sample.aad);
  test_random_fill(sample.plaintext, size);
  return sample;
}

void free_sample(cipher_sample *sample) {
  free(sample->plaintext);
  free(sample->ciphertext);
}

sable_cipher *create_cipher(const cipher_sample *sample) {
  sable_cipher *cipher = NULL;
  assert_ok(sable_cipher_create(&cipher, sample->info->name, sample->key, sample->key_size,
                                &sample->options));
  return cipher;
}

unsigned variant_count(const sable_cipher_info *info) {
  const bool on_cpu = test_on_cpu();
  return strncmp(info->name, "aes", 3) == 0 && !on_cpu ? AES_VARIANT_COUNT : 1;
}

typedef struct trial_run {
  const cipher_sample *sample;
  trial_plan plan;
  sable_cipher *cipher;
  bool decrypt;
  sable_buffer out;
  sable_buffer in;
  size_t written;
  uint8_t tag[SABLE_CIPHER_TAG_SIZE];
} trial_run;

static sable_status run_whole(trial_run *run) {
  const cipher_sample *sample = run->sample;
  if (!sample->tag_size)
    return (run->decrypt ? sable_cipher_decrypt : sable_cipher_encrypt)(
        test_stream, run->cipher, run->out, &run->written, run->in, sample->iv, sample->iv_size);
  run->written = run->in.size;
  if (run->decrypt)
    return sable_cipher_open(test_stream, run->cipher, run->out, run->in, sample->tag,
                             sample->tag_size, sample->iv, sample->iv_size, sample->aad,
                             sample->aad_size);
  return sable_cipher_seal(test_stream, run->cipher, run->out, run->tag, sample->tag_size, run->in,
                           sample->iv, sample->iv_size, sample->aad, sample->aad_size);
}

static sable_buffer unwritten(const trial_run *run) {
  return part_of(run->out, run->written, run->out.size - run->written);
}

/* Often just a few bytes. XTS takes whole sectors. */
static size_t random_piece(const cipher_sample *sample, size_t rest) {
  const size_t size = random_below((random_below(3) || rest < 20 ? rest : 20) + 1);
  if (sample->info->mode != SABLE_MODE_XTS)
    return size;
  return sample->options.sector_size ? size - size % sample->options.sector_size : 0;
}

static sable_status run_updates(trial_run *run) {
  sable_status status = SABLE_OK;
  for (size_t left = run->plan.piece_count, done = 0; left > 0 && status == SABLE_OK; left--) {
    const size_t rest = run->in.size - done;
    const size_t size = left > 1 ? random_piece(run->sample, rest) : rest;
    const size_t promised = sable_cipher_update_size(run->cipher, size);
    sable_stream *stream = run->plan.host_stream && left % 2 ? run->plan.host_stream : test_stream;
    size_t written = 0;
    status = sable_cipher_update(stream, run->cipher, unwritten(run), &written,
                                 part_of(run->in, done, size));
    assert_true(status != SABLE_OK || written == promised);
    run->written += written;
    done += size;
  }
  return status;
}

static sable_status run_pieces(trial_run *run) {
  const cipher_sample *sample = run->sample;
  assert_ok(sable_cipher_start(run->cipher, run->decrypt ? SABLE_DECRYPT : SABLE_ENCRYPT,
                               sample->iv, sample->iv_size));
  if (sample->tag_size) {
    const size_t first = random_below(sample->aad_size + 1);
    assert_ok(sable_cipher_add_aad(run->cipher, sample->aad, first));
    assert_ok(sable_cipher_add_aad(run->cipher, sample->aad + first, sample->aad_size - first));
  }
  sable_status status = run_updates(run);
  if (status != SABLE_OK)
    return status;
  if (sample->tag_size)
    return run->decrypt ? sable_cipher_check_tag(run->cipher, sample->tag, sample->tag_size)
                        : sable_cipher_make_tag(run->cipher, run->tag, sample->tag_size);
  size_t written = 0;
  status = sable_cipher_finish(test_stream, run->cipher, unwritten(run), &written);
  run->written += written;
  return status;
}

static void describe(const trial_run *run, sable_status status) {
  static const char *const kinds[] = {"ordinary", "pinned", "device"};
  static const char *const layouts[] = {"apart", "in place", "shifted"};
  const cipher_sample *sample = run->sample;
  const trial_plan *plan = &run->plan;
  print_error("%s %s failed: %zu bytes gave %zu; variant %d, key %zu, IV %zu, padding %d, sector "
              "%zu, staging %zu; %s+%zu to %s+%zu, %s, %zu pieces%s. %s\n",
              sample->info->name, run->decrypt ? "decryption" : "encryption", run->in.size,
              run->written, (int)sample->options.aes_variant, sample->key_size, sample->iv_size,
              !sample->options.no_padding, sample->options.sector_size,
              sample->options.staging_size, kinds[plan->in_kind], plan->in_misalignment,
              kinds[plan->out_kind], plan->out_misalignment, layouts[plan->layout],
              plan->piece_count, plan->host_stream ? ", some on the CPU" : "",
              status ? sable_last_error() : "");
}

static bool direction_passes(trial_run run) {
  const cipher_sample *sample = run.sample;
  const trial_plan *plan = &run.plan;
  const uint8_t *texts[] = {sample->plaintext, sample->ciphertext};
  const size_t sizes[] = {sample->plaintext_size, sample->ciphertext_size};
  const size_t in_size = sizes[run.decrypt];
  const size_t out_size = sizes[!run.decrypt];
  const bool apart = plan->layout == APART;
  const size_t shift = plan->layout == SHIFTED ? 1 + random_below(40) : 0;
  guarded in =
      guarded_alloc(plan->in_kind, apart ? in_size : shift + sizes[1], plan->in_misalignment);
  guarded out = apart ? guarded_alloc(plan->out_kind, out_size, plan->out_misalignment) : in;
  run.in = part_of(in.data, 0, in_size);
  run.out = part_of(out.data, shift, out_size);
  put_bytes(run.in, texts[run.decrypt], in_size);

  const sable_status status = plan->piece_count ? run_pieces(&run) : run_whole(&run);

  bool right = status == SABLE_OK && run.written == out_size &&
               holds_bytes(run.out, texts[!run.decrypt], out_size) &&
               (run.decrypt || memcmp(run.tag, sample->tag, sample->tag_size) == 0);
  if (apart) {
    right &= holds_bytes(run.in, texts[run.decrypt], in_size);
    right &= guarded_free(&out);
  }
  right &= guarded_free(&in);
  if (!right)
    describe(&run, status);
  return right;
}

bool sample_passes(const cipher_sample *sample, trial_plan plan) {
  trial_run run = {.sample = sample, .plan = plan, .cipher = create_cipher(sample)};
  const bool encrypts = direction_passes(run);
  run.decrypt = true;
  const bool decrypts = direction_passes(run);
  sable_cipher_free(run.cipher);
  return encrypts && decrypts;
}
