// An addon whose threads and sleeps evloop must not mistake for libuv's, or for rest.
#include <node_api.h>
#include <pthread.h>
#include <semaphore.h>
#include <time.h>
#include <unistd.h>

static void call_back(void *callback) {
  napi_call_threadsafe_function(callback, 0, napi_tsfn_blocking);
  napi_release_threadsafe_function(callback, napi_tsfn_release);
}

static void *after_a_sleep(void *callback) {
  usleep(50000);
  call_back(callback);
  pthread_exit(0);
}

static struct timespec deadline;

static void *at_the_deadline(void *callback) {
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, 0) != 0) {}
  call_back(callback);
  return 0;
}

static napi_value start(napi_env env, napi_callback_info info, void *(*routine)(void *)) {
  size_t count = 1;
  napi_value function, name;
  napi_threadsafe_function callback;
  pthread_t thread;
  napi_get_cb_info(env, info, &count, &function, 0, 0);
  napi_create_string_utf8(env, "later", 5, &name);
  napi_create_threadsafe_function(env, function, 0, name, 0, 1, 0, 0, 0, 0, &callback);
  pthread_create(&thread, 0, routine, callback);
  pthread_detach(thread);
  return 0;
}

// Calls back from a thread that sleeps first.
static napi_value later(napi_env env, napi_callback_info info) { return start(env, info, after_a_sleep); }

// The same, with a deadline that is read on this thread and kept on the other.
static napi_value at_deadline(napi_env env, napi_callback_info info) {
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  deadline.tv_sec += deadline.tv_nsec > 800000000;
  deadline.tv_nsec = (deadline.tv_nsec + 199999999) % 1000000000;
  return start(env, info, at_the_deadline);
}

static void *greet_and_stay(void *ready) {
  sem_post(ready);
  for (;;) pause();
}

// Starts a thread in the way that libuv starts its pool, and cancels it.
static napi_value handshake(napi_env env, napi_callback_info info) {
  sem_t ready;
  pthread_t thread;
  sem_init(&ready, 0, 0);
  pthread_create(&thread, 0, greet_and_stay, &ready);
  sem_wait(&ready);
  pthread_cancel(thread);
  pthread_join(thread, 0);
  return 0;
}

// 200 ms, in three ways.
static napi_value doze(napi_env env, napi_callback_info info) {
  usleep(100000);
  nanosleep(&(struct timespec){0, 50000000}, 0);
  select(0, 0, 0, 0, &(struct timeval){0, 50000});
  return 0;
}

NAPI_MODULE_INIT() {
  napi_property_descriptor all[] = {
      {"later", 0, later}, {"atDeadline", 0, at_deadline}, {"handshake", 0, handshake}, {"doze", 0, doze}};
  napi_define_properties(env, exports, 4, all);
  return exports;
}
