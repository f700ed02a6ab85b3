/* steps BYTES [FAILING [ENDLESS]]: each processor sends BYTES to the next. On FAILING processors it
 * fails, and on ENDLESS processors it writes their process numbers and never ends. */
#include <bsp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char data[100000];

int main(int argc, char **argv) {
    bsp_begin(bsp_nprocs());
    int p = bsp_nprocs();
    if (argc > 2 && p == atoi(argv[2])) exit(7);
    if (argc > 3 && p == atoi(argv[3])) {
        printf("%d\n", getpid());
        for (fflush(stdout);;) {}
    }
    bsp_send((bsp_pid() + 1) % p, NULL, data, atoi(argv[1]));
    bsp_sync();
    bsp_end();
}
