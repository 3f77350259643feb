/* The file container: what is written comes back, and no damage goes unnoticed. */
#include <glob.h>
#include <linux/magic.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/container.h"
#include "base/memory.h"
#include "support/check.h"

enum { TAG = SBL_TAG('T', 'E', 'S', 'T'), LARGEST_FILE = 512 };

static const sbl_owner owner = {SABLE_SCHEME_TFHE, {{1, 2, 3}}, 5, {9, 8, 7, 6, 5}};

static sable_status write_file(const char *name, sable_file_kind kind, bool force) {
  sbl_writer *writer = NULL;
  const sable_status status = sbl_writer_open(&writer, test_path(name), kind, &owner, force);
  if (status == SABLE_OK) {
    assert_ok(sbl_writer_add(writer, TAG, "first", 5));
    assert_ok(sbl_writer_add(writer, TAG, NULL, 0));
    assert_ok(sbl_writer_add(writer, TAG, "third", 5));
    assert_ok(sbl_writer_commit(writer));
  }
  sbl_writer_free(writer);
  return status;
}

static size_t read_bytes(uint8_t bytes[LARGEST_FILE], const char *name) {
  FILE *file = fopen(test_path(name), "rb");
  assert_non_null(file);
  const size_t size = fread(bytes, 1, LARGEST_FILE, file);
  assert_int_equal(fclose(file), 0);
  return size;
}

static const char *write_bytes(const uint8_t *bytes, size_t size) {
  return test_write_file("changed", bytes, size);
}

static void sections_come_back_in_any_order(void **state) {
  (void)state;
  sbl_reader *reader = NULL;
  char text[5];
  uint8_t *loaded = NULL;
  size_t size = 0;
  assert_ok(write_file("table", SABLE_FILE_TABLE, false));
  assert_ok(sbl_reader_open_kind(&reader, test_path("table"), SABLE_FILE_TABLE));
  assert_ok(sbl_owner_check(&reader->owner, &owner, "it"));
  assert_int_equal(reader->section_count, 3);
  assert_ok(sbl_reader_read(reader, text, sizeof text, 2, TAG));
  assert_memory_equal(text, "third", 5);
  assert_ok(sbl_reader_load(reader, &loaded, &size, 0, TAG, 5));
  assert_memory_equal(loaded, "first", 5);
  sbl_free(loaded);
  assert_refused(sbl_reader_load(reader, &loaded, &size, 0, TAG, 4), SABLE_ERROR_FORMAT, "larger");
  assert_refused(sbl_reader_read(reader, text, 4, 0, TAG), SABLE_ERROR_FORMAT, "wrong size");
  assert_refused(sbl_reader_read(reader, text, 5, 3, TAG), SABLE_ERROR_FORMAT, "missing");
  sbl_reader_free(reader);
  assert_refused(sbl_reader_open_kind(&reader, test_path("table"), SABLE_FILE_SERVER_KEY),
                 SABLE_ERROR_FORMAT, "is a table, but a server key");
}

static void every_cut_and_every_changed_byte_is_found(void **state) {
  (void)state;
  uint8_t bytes[LARGEST_FILE] = {0};
  sable_file_info info = {.struct_size = sizeof info};
  assert_ok(write_file("whole", SABLE_FILE_TABLE, false));
  const size_t size = read_bytes(bytes, "whole");
  assert_ok(sable_file_verify(write_bytes(bytes, size)));
  for (size_t cut = 1; cut < size; cut++)
    assert_refused(sable_file_describe(&info, write_bytes(bytes, cut)), SABLE_ERROR_FORMAT,
                   "truncated");
  assert_refused(sable_file_verify(write_bytes(bytes, size + 1)), SABLE_ERROR_FORMAT, "after");
  for (size_t i = 0; i < size; i++) {
    bytes[i] ^= 0x40;
    assert_refused(sable_file_verify(write_bytes(bytes, size)), SABLE_ERROR_FORMAT, "changed");
    bytes[i] ^= 0x40;
  }
}

static sable_status write_with_a_note(sbl_writer *writer, const void *note) {
  assert_ok(sbl_writer_add(writer, TAG, "first", 5));
  return sbl_writer_add(writer, SBL_TAG('n', 'o', 't', 'e'), note, strlen(note));
}

static void a_later_version_is_passed_over_or_refused(void **state) {
  (void)state;
  enum { VERSION_OFFSET = 8, END_MARK_SIZE = 48 };
  sbl_reader *reader = NULL;
  uint8_t bytes[LARGEST_FILE] = {0};
  assert_ok(
      sbl_file_save(test_path("later"), SABLE_FILE_TABLE, &owner, false, write_with_a_note, "new"));
  assert_ok(sbl_reader_open(&reader, test_path("later")));
  assert_int_equal(reader->section_count, 1);
  sbl_reader_free(reader);
  assert_ok(sable_file_verify(test_path("later")));
  const size_t size = read_bytes(bytes, "later");
  bytes[size - END_MARK_SIZE - 1]++;
  assert_refused(sable_file_verify(write_bytes(bytes, size)), SABLE_ERROR_FORMAT, "checksum");
  bytes[VERSION_OFFSET]++;
  assert_refused(sbl_reader_open(&reader, write_bytes(bytes, size)), SABLE_ERROR_FORMAT, "upgrade");
}

static void keys_are_private_and_not_overwritten(void **state) {
  (void)state;
  struct stat file;
  assert_ok(write_file("secret", SABLE_FILE_SECRET_KEY, false));
  assert_int_equal(stat(test_path("secret"), &file), 0);
  assert_int_equal(file.st_mode & 0777, 0600);
  assert_refused(write_file("secret", SABLE_FILE_SECRET_KEY, false), SABLE_ERROR_SYSTEM, "exists");
  assert_refused(write_file("secret", SABLE_FILE_TABLE, false), SABLE_ERROR_SYSTEM, "secret key");
  assert_int_equal(chmod(test_path("secret"), 0644), 0);
  assert_ok(write_file("secret", SABLE_FILE_SECRET_KEY, true));
  assert_int_equal(stat(test_path("secret"), &file), 0);
  assert_int_equal(file.st_mode & 0777, 0600);
  assert_refused(write_file(".", SABLE_FILE_TABLE, true), SABLE_ERROR_SYSTEM, "a folder");
}

/* Takes the system's place, so that a scratch folder named "proc" passes for /proc. */
int statfs(const char *file, struct statfs *buf) {
  *buf = (struct statfs){.f_type = strstr(file, "/proc/") ? PROC_SUPER_MAGIC : TMPFS_MAGIC};
  return 0;
}

static void a_link_through_proc_is_refused(void **state) {
  (void)state;
  assert_ok(write_file("redirected", SABLE_FILE_TABLE, false));
  assert_int_equal(mkdir(test_path("proc"), 0700), 0);
  assert_int_equal(symlink("../redirected", test_path("proc/1")), 0);
  assert_int_equal(symlink("proc/1", test_path("stdout")), 0);
  assert_refused(write_file("stdout", SABLE_FILE_TABLE, true), SABLE_ERROR_SYSTEM, "through /proc");
  assert_int_equal(unlink(test_path("proc/1")), 0);
  assert_int_equal(rmdir(test_path("proc")), 0);
}

static void a_released_file_is_opened_again_and_recognised(void **state) {
  (void)state;
  sbl_reader *reader = NULL;
  char text[5];
  assert_ok(write_file("released", SABLE_FILE_TABLE, false));
  assert_ok(sbl_reader_open(&reader, test_path("released")));
  assert_ok(sbl_reader_release(reader));
  assert_ok(sbl_reader_read(reader, text, sizeof text, 2, TAG));
  assert_memory_equal(text, "third", 5);
  assert_ok(write_file("released", SABLE_FILE_TABLE, false));
  assert_refused(sbl_reader_read(reader, text, 5, 2, TAG), SABLE_ERROR_SYSTEM, "was replaced");
  assert_int_equal(unlink(test_path("released")), 0);
  assert_refused(sbl_reader_read(reader, text, 5, 2, TAG), SABLE_ERROR_SYSTEM, "cannot read");
  sbl_reader_free(reader);
}

static void force_loses_no_key_to_a_lesser_file(void **state) {
  (void)state;
  assert_ok(write_file("forced", SABLE_FILE_PUBLIC_KEY, false));
  assert_refused(sable_file_check_output(test_path("forced"), SABLE_FILE_TABLE, true),
                 SABLE_ERROR_SYSTEM, "a public key");
  assert_ok(write_file("forced", SABLE_FILE_SERVER_KEY, true));
  assert_ok(write_file("forced", SABLE_FILE_SECRET_KEY, true));
  assert_int_equal(symlink("forced", test_path("to-secret")), 0);
  for (sable_file_kind kind = SABLE_FILE_PUBLIC_KEY; kind <= SABLE_FILE_WRAPPED_KEY; kind++) {
    assert_refused(write_file("forced", kind, true), SABLE_ERROR_SYSTEM, "a secret key");
    assert_refused(write_file("to-secret", kind, true), SABLE_ERROR_SYSTEM, "a secret key");
  }
}

static void an_unfinished_write_changes_nothing(void **state) {
  (void)state;
  uint8_t before[LARGEST_FILE] = {0};
  uint8_t after[LARGEST_FILE] = {0};
  sbl_writer *writer = NULL;
  glob_t leftovers;
  assert_ok(write_file("kept", SABLE_FILE_TABLE, false));
  const size_t size = read_bytes(before, "kept");
  assert_ok(sbl_writer_open(&writer, test_path("kept"), SABLE_FILE_TABLE, &owner, false));
  assert_ok(sbl_writer_add(writer, TAG, "other", 5));
  sbl_writer_free(writer);
  assert_int_equal(read_bytes(after, "kept"), size);
  assert_memory_equal(before, after, size);
  assert_int_equal(glob(test_path(".sable-*"), 0, NULL, &leftovers), GLOB_NOMATCH);
}

static void *write_as_last_thread(void *first_thread) {
  sable_output *output = NULL;
  _exit(pthread_join(*(pthread_t *)first_thread, NULL) != 0 ||
        sable_output_open(&output, test_path("late")) != SABLE_OK ||
        sable_output_commit(output) != SABLE_OK);
}

static void a_thread_writes_after_the_first_has_ended(void **state) {
  (void)state;
  static pthread_t threads[2];
  const char *path = test_path("late");
  int status = -1;
  const pid_t child = fork();
  if (child == 0) {
    threads[0] = pthread_self();
    if (pthread_create(&threads[1], NULL, write_as_last_thread, &threads[0]) != 0)
      _exit(1);
    pthread_exit(NULL);
  }
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
  assert_int_equal(access(path, F_OK), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sections_come_back_in_any_order),
      cmocka_unit_test(every_cut_and_every_changed_byte_is_found),
      cmocka_unit_test(a_later_version_is_passed_over_or_refused),
      cmocka_unit_test(keys_are_private_and_not_overwritten),
      cmocka_unit_test(a_link_through_proc_is_refused),
      cmocka_unit_test(a_released_file_is_opened_again_and_recognised),
      cmocka_unit_test(force_loses_no_key_to_a_lesser_file),
      cmocka_unit_test(an_unfinished_write_changes_nothing),
      cmocka_unit_test(a_thread_writes_after_the_first_has_ended),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
