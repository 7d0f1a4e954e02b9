// Takes the place of one function of a shared libuv, as a version would that no longer has a pool of threads.
int uv_queue_work(void) { return -38; }
