/* Messages and the line of progress, which share stderr. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "cli.h"

static const double REDRAW_SECONDS = 0.2;

static struct {
  const char *activity; /* NULL while progress is not shown */
  const char *unit;
  double started;
  double drawn;
  bool on_screen;
} meter;

static FILE *diversion;

double cli_now(void) {
  struct timespec now = {0};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

cli_size_text cli_format_size(uint64_t bytes) {
  static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
  double value = (double)bytes;
  size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < sizeof units / sizeof *units; unit++)
    value /= 1000;
  cli_size_text size;
  (void)snprintf(size.text, sizeof size.text, "%.3g %s", value, units[unit]);
  return size;
}

static void erase_progress(void) {
  if (meter.on_screen)
    (void)fputs("\r\033[K", stderr);
  meter.on_screen = false;
}

void cli_divert_messages(FILE *file) {
  diversion = file;
}

/* Gives the file on which the message goes on. */
__attribute__((format(printf, 1, 0))) static FILE *begin_message(const char *format,
                                                                 va_list values) {
  FILE *file = diversion ? diversion : stderr;
  erase_progress();
  if (!diversion)
    (void)fprintf(file, "%s: ", cli_self.name);
  (void)vfprintf(file, format, values);
  return file;
}

void cli_note(const char *format, ...) {
  va_list values;
  va_start(values, format);
  FILE *file = begin_message(format, values);
  va_end(values);
  (void)fputc('\n', file);
}

void cli_note_usage(const cli_verb *verb, const char *format, ...) {
  va_list values;
  va_start(values, format);
  FILE *file = begin_message(format, values);
  va_end(values);
  (void)fprintf(file, "; see '%s %s%s--help'\n", cli_self.name, verb ? verb->name : "",
                verb ? " " : "");
}

void cli_progress_start(const char *activity, const char *unit) {
  erase_progress();
  meter.activity = isatty(STDERR_FILENO) ? activity : NULL;
  meter.unit = unit;
  meter.started = meter.drawn = cli_now();
}

void cli_progress_end(void) {
  erase_progress();
  meter.activity = NULL;
}

static void draw_progress(uint64_t done, uint64_t total, double elapsed) {
  erase_progress();
  (void)fprintf(stderr, "%s: %" PRIu64, meter.activity, done);
  if (total == 0) {
    (void)fprintf(stderr, " %s", meter.unit);
  } else {
    const double share = (double)done / (double)total;
    const uint64_t left = (uint64_t)(elapsed * (1 - share) / share) + 1;
    (void)fprintf(stderr, " of %" PRIu64 " %s (%d%%), %" PRIu64 ":%02u left", total, meter.unit,
                  (int)(100 * share), left / 60, (unsigned)(left % 60));
  }
  meter.on_screen = true;
}

bool cli_progress(void *context, uint64_t done, uint64_t total) {
  (void)context;
  const double now = cli_now();
  if (done == 0) {
    meter.started = now;
  } else if (meter.activity && now - meter.drawn >= REDRAW_SECONDS && (done < total || !total)) {
    draw_progress(done, total, now - meter.started);
    meter.drawn = now;
  }
  return !cli_interrupted();
}
