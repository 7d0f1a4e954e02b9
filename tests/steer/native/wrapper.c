// Prints the date, and then becomes the command that follows. `-i` empties the environment first. `-statx` refuses
// that system call, as some containers do.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// Written out, since musl comes without the kernel's headers.
static void refuse_statx(void) {
  struct { unsigned short code; unsigned char yes, no; unsigned value; } filter[] = {
      {0x20, 0, 0, 0},                    // Load the number of the call.
      {0x15, 0, 1, SYS_statx},            // If it is this one,
      {0x06, 0, 0, 0x00050000 | ENOSYS},  // fail,
      {0x06, 0, 0, 0x7fff0000},           // and otherwise allow it.
  };
  struct { unsigned short length; void *filter; } program = {4, filter};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, 2, &program) != 0) exit(126);
}

int main(int count, char **words) {
  printf("%ld\n", (long)time(0));
  fflush(stdout);
  if (count == 1) return 0;
  if (strcmp(words[1], "-i") == 0) clearenv();
  if (strcmp(words[1], "-statx") == 0) refuse_statx();
  words += words[1][0] == '-' ? 2 : 1;
  execv(words[0], words);
  return 127;
}
