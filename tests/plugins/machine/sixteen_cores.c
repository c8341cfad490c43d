// Shows a program sixteen cores, and reports each thread that it starts.
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

enum { cores = 16 };

// The C library's own names for these parameters are reserved.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int sched_getaffinity(pid_t process, size_t size, cpu_set_t* mask) {
  CPU_ZERO_S(size, mask);
  for (int core = 0; core < cores; ++core) CPU_SET_S(core, size, mask);
  return 0;
}

long sysconf(int name) {
  if (name == _SC_NPROCESSORS_CONF || name == _SC_NPROCESSORS_ONLN) return cores;
  long (*real)(int) = dlsym(RTLD_NEXT, "sysconf");
  return real(name);
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                   void* argument) {
  (void)fputs("[thread]\n", stderr);
  int (*real)(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*) =
      dlsym(RTLD_NEXT, "pthread_create");
  return real(thread, attributes, start, argument);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
