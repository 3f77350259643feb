#include "trial.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/size.h"
#include "disk.h"
#include "sable/file.h"

enum { TEXT_SIZE = 4096, KILLED = -SIGKILL };

#define EARLIER "the earlier file"

typedef struct trial {
  writer subject;
  bool has_earlier;
  char disk;
  const char *const *paths;
  size_t path_count;
  off_t sizes[KEY_FILES]; /* of the new files */
} trial;

char child_message[TEXT_SIZE];
static char calls[TEXT_SIZE];

void write_text(const char *path, const char *text) {
  FILE *file = fopen(path, "we");
  assert_non_null(file);
  assert_true(fputs(text, file) >= 0);
  assert_int_equal(fclose(file), 0);
}

void trial_set_up(void) {
  assert_int_equal(chdir(test_path(".")), 0);
  assert_int_equal(mkdir("out", 0700), 0);
}

/* ---- The child ---- */

static int be_writer(writer subject, const char *plan, const char *standard_output) {
  if (standard_output && !freopen(standard_output, "w", stdout))
    return 127;
  (void)setenv(DISK_PLAN, plan, 1);
  if (plan[0] == FAULT_LIMIT) {
    const rlim_t limit = strtoul(plan + 2, NULL, 10);
    (void)setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, limit});
  }
  /* The library leaves signals to its program; the command must see to them itself. */
  (void)signal(SIGXFSZ, subject.call ? SIG_IGN : SIG_DFL);
  if (subject.call)
    return subject.call() != SABLE_OK && fputs(sable_last_error(), stderr) >= 0;
  (void)setenv("LD_PRELOAD", DISK_LIBRARY, 1);
  (void)setenv("ASAN_OPTIONS", "verify_asan_link_order=0", 1);
  (void)execv(COMMAND, (char *const *)subject.command);
  return 127;
}

static void drain(char *text, const int ends[2]) {
  (void)close(ends[1]);
  const ssize_t size = read(ends[0], text, TEXT_SIZE - 1);
  assert_in_range(size, 0, TEXT_SIZE - 2);
  text[size] = '\0';
  (void)close(ends[0]);
}

/* Returns the exit status, or minus the signal. */
static int run_child(writer subject, const char *plan, const char *standard_output) {
  int log[2];
  int errors[2];
  assert_int_equal(pipe2(log, O_CLOEXEC) | pipe2(errors, O_CLOEXEC) | fflush(NULL), 0);
  const pid_t child = fork();
  if (child == 0) {
    (void)dup2(log[1], DISK_LOG);
    (void)dup2(errors[1], STDERR_FILENO);
    _exit(be_writer(subject, plan, standard_output));
  }
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  drain(calls, log);
  drain(child_message, errors);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

int run_command(const char *const *command, const char *standard_output) {
  return run_child((writer){.command = command}, "n-0", standard_output);
}

/* ---- What it has left ---- */

static size_t remove_all(const char *pattern) {
  glob_t found = {0};
  (void)glob(pattern, 0, NULL, &found);
  const size_t count = found.gl_pathc;
  for (size_t i = 0; i < count; i++)
    assert_int_equal(unlink(found.gl_pathv[i]), 0);
  globfree(&found);
  return count;
}

static bool is_as_before(const trial *t, size_t index) {
  char text[sizeof EARLIER + 1] = "";
  FILE *file = fopen(t->paths[index], "re");
  if (!file)
    return !t->has_earlier;
  const size_t size = fread(text, 1, sizeof EARLIER, file);
  (void)fclose(file);
  return t->has_earlier && size == strlen(EARLIER) && strcmp(text, EARLIER) == 0;
}

static off_t size_of(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? status.st_size : -1;
}

static bool is_new_and_whole(const trial *t, size_t index) {
  const char *path = t->paths[index];
  sable_file_info info = {.struct_size = sizeof info};
  return size_of(path) == t->sizes[index] &&
         (sable_file_describe(&info, path) != SABLE_OK || sable_file_verify(path) == SABLE_OK);
}

static int run_trial(const trial *t, int fault, size_t number) {
  char plan[32];
  (void)snprintf(plan, sizeof plan, "%c%c%zu", fault, t->disk, number);
  remove_all("out/*");
  for (size_t i = 0; t->has_earlier && i < t->path_count; i++)
    write_text(t->paths[i], EARLIER);
  return run_child(t->subject, plan, NULL);
}

/* Files are replaced in order. Returns how many were. */
static size_t count_new_files(const trial *t) {
  size_t count = 0;
  while (count < t->path_count && is_new_and_whole(t, count))
    count++;
  for (size_t i = count; i < t->path_count; i++)
    if (!is_as_before(t, i))
      fail_msg("%s is neither new nor as before, after the calls %s", t->paths[i], calls);
  return count;
}

static void expect_refusal(const trial *t, int status, const char *cause) {
  if (status != 1 || !strstr(child_message, "cannot write out/") || !strstr(child_message, cause))
    fail_msg("status %d and \"%s\" after the calls %s", status, child_message, calls);
  assert_int_equal(count_new_files(t), 0);
  assert_int_equal(remove_all("out/.sable-*"), 0);
}

/* A file without a name can still get one, and a file with one can be renamed if it cannot be
 * linked. Once it is in place it has been synced. */
static void try_full_disk(const trial *t, size_t number, char call) {
  const int status = run_trial(t, FAULT_FULL, number);
  const bool has_other_way =
      t->disk == DISK_PLAIN ? call == CALL_OPEN : call == CALL_LINK && !t->has_earlier;
  if (call == CALL_CLOSE || call == CALL_SYNC_FOLDER || has_other_way) {
    assert_int_equal(status, 0);
    assert_int_equal(count_new_files(t), t->path_count);
    assert_int_equal(remove_all("out/.sable-*"), 0);
  } else {
    expect_refusal(t, status, "No space left");
  }
}

static void try_kill(const trial *t, size_t number, char call) {
  assert_int_equal(run_trial(t, FAULT_KILL, number), KILLED);
  const size_t new_count = count_new_files(t);
  const size_t hidden_count = remove_all("out/.sable-*");
  const bool is_writing = call == CALL_OPEN || call == CALL_WRITE || call == CALL_SYNC;
  if (is_writing)
    assert_int_equal(new_count, 0);
  const bool is_replacing =
      t->has_earlier && !is_writing && (call == CALL_RENAME || t->path_count > 1);
  if (t->disk == DISK_PLAIN && !is_replacing)
    assert_int_equal(hidden_count, 0);
}

/* All is written, then each file is synced, and only then named; last, the folder is synced. */
static void check_order(const trial *t) {
  const char *next = calls + strspn(calls, (char[]){CALL_OPEN, CALL_WRITE, 0});
  assert_int_equal(strspn(next, (char[]){CALL_SYNC, 0}), t->path_count);
  next += t->path_count;
  const size_t naming_count = strspn(next, (char[]){CALL_LINK, CALL_RENAME, 0});
  assert_true(naming_count >= t->path_count);
  next += naming_count;
  assert_int_equal(*next, CALL_SYNC_FOLDER);
  assert_int_equal(next[strspn(next, (char[]){CALL_SYNC_FOLDER, CALL_CLOSE, 0})], '\0');
}

static void try_without_fault(trial *t) {
  if (run_trial(t, FAULT_NONE, 0) != 0)
    fail_msg("%s", child_message);
  check_order(t);
  for (size_t i = 0; i < t->path_count; i++) {
    t->sizes[i] = size_of(t->paths[i]);
    assert_true(t->sizes[i] >= 0 && !is_as_before(t, i));
  }
  assert_int_equal(remove_all("out/.sable-*"), 0);
}

static void try_each_call(trial *t) {
  try_without_fault(t);
  char all_calls[TEXT_SIZE];
  memcpy(all_calls, calls, sizeof calls);
  for (size_t i = 0; all_calls[i]; i++) {
    try_full_disk(t, i, all_calls[i]);
    try_kill(t, i, all_calls[i]);
  }
  expect_refusal(t, run_trial(t, FAULT_LIMIT, 0), "File too large");
  expect_refusal(t, run_trial(t, FAULT_LIMIT, (size_t)t->sizes[0] - 1), "File too large");
}

static trial trial_of(writer subject, char disk, bool has_earlier) {
  static const char *const one[] = {"out/file"};
  static const char *const keys[KEY_FILES] = {"out/server.key", "out/public.key", "out/secret.key"};
  return (trial){.subject = subject,
                 .has_earlier = has_earlier,
                 .disk = disk,
                 .paths = subject.key_count ? keys : one,
                 .path_count = subject.key_count ? sbl_size_min(subject.key_count, KEY_FILES) : 1};
}

static const char DISKS[] = {DISK_PLAIN, DISK_NAMED, DISK_BARE};

void try_faults(writer subject, bool everywhere) {
  for (unsigned variant = 0; variant < (everywhere ? 2 * sizeof DISKS : 1); variant++) {
    trial t = trial_of(subject, DISKS[variant / 2], variant % 2 == 0);
    if (t.disk == DISK_BARE) /* nothing can be taken back there */
      try_without_fault(&t);
    else
      try_each_call(&t);
  }
}

void try_rival(writer subject) {
  for (size_t i = 0; i < sizeof DISKS; i++) {
    const trial t = trial_of(subject, DISKS[i], false);
    assert_int_equal(run_trial(&t, FAULT_RIVAL, 0), 1);
    assert_non_null(strstr(child_message, "already exists"));
    assert_int_equal(size_of(t.paths[0]), 0); /* the rival's */
    assert_int_equal(remove_all("out/*") + remove_all("out/.sable-*"), 1);
  }
}
