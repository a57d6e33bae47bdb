// Runs each pair of functions on the same inputs, and prints a line for it: `same`, `differs`, or
// `broken` if the first of the two crashes. soundness.py writes pairs.h.

#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TRIALS = 300 };
enum Outcome { SAME, DIFFERS, BROKEN };

typedef uint64_t Function(void *p, void *q, uint64_t a, uint64_t b);
#include "pairs.h"

uint64_t first[3], second[3];
void *escaped;
static uint64_t heap[6];
// The pointer that the last callee was given.
static void *kept;
// A hash of all that has been observed.
static uint64_t trace;
static uint64_t state;
static volatile enum Outcome outcome_of_crash;

static uint64_t mix(uint64_t x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15;
  return x ^ x >> 29;
}

static uint64_t draw(void) { return mix(mix(state += 0x632be59bd9b4e019)); }

// Boundary values are frequent, so that compares and exchanges go both ways.
static uint64_t draw_value(void) {
  static const uint64_t edges[] = {0, 0, 1, 2, 3, 7, 127, 128, 255, -1, -2, -128, 1ull << 63,
                                   0x8000, 0x80000000, 0x7fffffff, 0x7ff8000000000000};
  return draw() % 3 ? edges[draw() % (sizeof edges / sizeof *edges)] : draw();
}

static void observe(uint64_t value) { trace = mix(trace + value + 1); }

static void for_each_word(void action(void *)) {
  for (int i = 0; i < 6; i++)
    action(heap + i);
  for (int i = 0; i < 3; i++)
    action(first + i), action(second + i);
}

static void observe_word(void *address) {
  uint64_t word;
  memcpy(&word, address, sizeof word);
  observe(word);
}

static void overwrite_word(void *address) {
  uint64_t word = draw_value();
  memcpy(address, &word, sizeof word);
}

static void disturb_word(void *address) {
  observe_word(address);
  if (draw() % 2)
    overwrite_word(address);
}

// The two functions lay out their frames differently, and each has a global of its own.
static void observe_pointer(void *pointer) {
  char *at = pointer;
  int is_shared = (at >= (char *)heap && at < (char *)(heap + 6)) ||
                  (at >= (char *)first && at < (char *)(first + 3)) ||
                  (at >= (char *)second && at < (char *)(second + 3));
  observe(is_shared ? (uint64_t)at : at != NULL);
}

// Reads and writes all that a callee may.
uint64_t visit(void *pointer, uint64_t value) {
  observe(value);
  void *reachable[] = {pointer, kept, escaped};
  for (int i = 0; i < 3; i++) {
    observe_pointer(reachable[i]);
    if (reachable[i])
      disturb_word(reachable[i]);
  }
  for_each_word(disturb_word);
  kept = pointer;
  return draw_value();
}

uint64_t revisit(void *pointer, uint64_t value) {
  observe(0);
  return visit(pointer, value);
}

static uint64_t run(Function *function, int trial) {
  void *places[] = {heap, heap, heap + 1, heap + 2, heap + 3, first, second};
  state = trial, trace = 0, kept = escaped = NULL;
  for_each_word(overwrite_word);
  void *p = places[draw() % 7], *q = places[draw() % 7];
  uint64_t a = draw_value(), b = draw_value();
  observe(function(p, q, a, b));
  for_each_word(observe_word);
  observe_pointer(escaped);
  return trace;
}

static void crash(int signal) { _exit(outcome_of_crash); }

static enum Outcome compare(Function *before, Function *after) {
  int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGVTALRM};
  for (int i = 0; i < 5; i++)
    signal(signals[i], crash);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = 1}, NULL);
  for (int trial = 0; trial < TRIALS; trial++) {
    outcome_of_crash = BROKEN;
    uint64_t expected = run(before, trial);
    outcome_of_crash = DIFFERS;
    if (run(after, trial) != expected)
      return DIFFERS;
  }
  return SAME;
}

int main(void) {
  static const char *names[] = {"same", "differs", "broken"};
  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
    // A wrong function may overwrite anything, so each pair has a process.
    if (fork() == 0)
      _exit(compare(pairs[i][0], pairs[i][1]));
    int status;
    wait(&status);
    puts(names[WIFEXITED(status) ? WEXITSTATUS(status) : DIFFERS]);
  }
}
