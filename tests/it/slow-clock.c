// Preloaded into Node, it makes time pass ten times as slowly, as if the machine were that much faster.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <sys/epoll.h>
#include <sys/time.h>
#include <time.h>

enum { FACTOR = 10, MS = 1000000, SECOND = 1000 * MS, WALL_LEAD = MS / 10 };

static int (*real_clock)(clockid_t, struct timespec *);
static int (*real_wait)(int, struct epoll_event *, int, int, const sigset_t *);
static int64_t monotonic_start, wall_start;

static int64_t nanoseconds(clockid_t clock) {
  struct timespec time;
  real_clock(clock, &time);
  return (int64_t)time.tv_sec * SECOND + time.tv_nsec;
}

__attribute__((constructor)) static void start(void) {
  if (real_clock) return;
  real_clock = dlsym(RTLD_NEXT, "clock_gettime");
  real_wait = dlsym(RTLD_NEXT, "epoll_pwait");
  monotonic_start = nanoseconds(CLOCK_MONOTONIC);
  // How far apart the two clocks' milliseconds begin is settled as a machine boots, and it decides whether a busy
  // wait can end a millisecond early by the loop's clock. With a small lead it nearly always can.
  wall_start = nanoseconds(CLOCK_REALTIME) / MS * MS + monotonic_start % MS + WALL_LEAD;
}

int clock_gettime(clockid_t clock, struct timespec *time) {
  start();
  if (clock != CLOCK_MONOTONIC && clock != CLOCK_MONOTONIC_COARSE && clock != CLOCK_REALTIME) {
    return real_clock(clock, time);
  }
  int64_t passed = (nanoseconds(CLOCK_MONOTONIC) - monotonic_start) / FACTOR;
  int64_t slowed = (clock == CLOCK_REALTIME ? wall_start : monotonic_start) + passed;
  *time = (struct timespec){slowed / SECOND, slowed % SECOND};
  return 0;
}

int gettimeofday(struct timeval *restrict time, void *restrict zone) {
  struct timespec precise;
  clock_gettime(CLOCK_REALTIME, &precise);
  *time = (struct timeval){precise.tv_sec, precise.tv_nsec / 1000};
  return 0;
}

int epoll_pwait(int poll, struct epoll_event *events, int most, int ms, const sigset_t *signals) {
  return real_wait(poll, events, most, ms > 0 && ms < INT32_MAX / FACTOR ? ms * FACTOR : ms, signals);
}
