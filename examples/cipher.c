/* Seals a message that lies in a device's memory with AES-GCM, and opens it into the host's.
 * Usage: cipher [DEVICE], by default "auto". */
#include <stdio.h>
#include <sys/random.h>

#include <sable/cipher.h>

int main(int argc, char **argv) {
  const char message[] = "Attack at dawn";
  char opened[sizeof message];
  uint8_t key[32];
  uint8_t iv[12]; /* a new one for every message */
  uint8_t tag[SABLE_CIPHER_TAG_SIZE];
  if (getentropy(key, sizeof key) || getentropy(iv, sizeof iv))
    return 1;

  sable_stream *stream = NULL;
  sable_cipher *cipher = NULL;
  sable_buffer data = {0};
  /* SABLE_OK is 0, so the first failure ends the chain. */
  const int failed =
      sable_stream_open(&stream, argc > 1 ? argv[1] : "auto") ||
      sable_buffer_alloc(stream, &data, sizeof message) ||
      sable_buffer_write(stream, data, message, sizeof message) ||
      sable_cipher_create(&cipher, "aes-256-gcm", key, sizeof key, NULL) ||
      sable_cipher_seal(stream, cipher, data, tag, sizeof tag, data, iv, sizeof iv, NULL, 0) ||
      sable_cipher_open(stream, cipher, sable_host_buffer(opened, sizeof opened), data, tag,
                        sizeof tag, iv, sizeof iv, NULL, 0);
  if (failed)
    (void)fprintf(stderr, "%s\n", sable_last_error());
  else
    printf("Opened: %s\n", opened);

  sable_cipher_free(cipher);
  sable_buffer_free(stream, &data);
  sable_stream_free(stream);
  return failed;
}
