/* What constant_time/calls.c asks of a platform. */
#include <stddef.h>

void classify(void *bytes, size_t size) {
    (void)bytes;
    (void)size;
}
