/* Ways to pass a megabyte about, for SimGrid to trace. The argument names one. */
#include <mpi.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
enum { COUNT = 125000, MOST_RANKS = 8 };
static double out[MOST_RANKS * COUNT], in[MOST_RANKS * COUNT];
static int rank, ranks, left, right;
static const char *mode;

static int is(const char *name) { return strcmp(mode, name) == 0; }

/* Each rank waits for its left neighbour's message, and only then passes it on. */
static void pipeline(void) {
    MPI_Request request;
    int done = 0, index;
    if (rank > 0) {
        MPI_Irecv(in, COUNT, MPI_DOUBLE, is("any-source") ? MPI_ANY_SOURCE : left, 3, WORLD, &request);
        while (is("test") && !done) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        while (is("testall") && !done) MPI_Testall(1, &request, &done, MPI_STATUSES_IGNORE);
        while (is("testany") && !done) MPI_Testany(1, &request, &index, &done, MPI_STATUS_IGNORE);
        if (is("waitany") || is("any-source")) MPI_Waitany(1, &request, &index, MPI_STATUS_IGNORE);
        if (is("waitsome")) MPI_Waitsome(1, &request, &done, &index, MPI_STATUSES_IGNORE);
    }
    if (right > 0) MPI_Ssend(out, COUNT, MPI_DOUBLE, right, 3, WORLD);
}

static void neighbours(void) {
    MPI_Request requests[2];
    int from = rank > 0 ? left : MPI_PROC_NULL, to = right > 0 ? right : MPI_PROC_NULL;
    if (is("open-ends")) {
        MPI_Irecv(in, COUNT, MPI_DOUBLE, from, 1, WORLD, &requests[0]);
        MPI_Issend(out, COUNT, MPI_DOUBLE, to, 1, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    } else if (is("open-sendrecv")) {
        MPI_Sendrecv(out, COUNT, MPI_DOUBLE, to, 1, in, COUNT, MPI_DOUBLE, from, 1, WORLD, MPI_STATUS_IGNORE);
    } else if (is("mixed-sendrecv") && rank > 0) {
        MPI_Sendrecv(out, COUNT, MPI_DOUBLE, right, 1, in, COUNT, MPI_DOUBLE, left, 1, WORLD, MPI_STATUS_IGNORE);
    } else if (is("mixed-sendrecv")) {
        MPI_Recv(in, COUNT, MPI_DOUBLE, left, 1, WORLD, MPI_STATUS_IGNORE);
        MPI_Send(out, COUNT, MPI_DOUBLE, right, 1, WORLD);
    } else {
        MPI_Recv_init(in, COUNT, MPI_DOUBLE, left, 1, WORLD, &requests[0]);
        MPI_Send_init(out, COUNT, MPI_DOUBLE, right, 1, WORLD, &requests[1]);
        if (is("startall")) MPI_Startall(2, requests);
        for (int i = 0; is("start") && i < 2; i++) MPI_Start(&requests[i]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
}

/* Rank 0 gives each worker three tasks, the next as soon as it answers. Later ranks answer sooner. */
static void farm(void) {
    MPI_Request requests[MOST_RANKS];
    int given[MOST_RANKS] = {0}, worker;
    for (int task = 0; rank > 0 && task < 3; task++) {
        MPI_Send(out, COUNT / rank, MPI_DOUBLE, 0, 0, WORLD);
        MPI_Recv(in, 1, MPI_DOUBLE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
    if (rank > 0) return;
    requests[0] = MPI_REQUEST_NULL;
    for (int i = 1; i < ranks; i++) MPI_Irecv(in + i * COUNT, COUNT, MPI_DOUBLE, i, 0, WORLD, &requests[i]);
    for (int task = 0; task < 3 * (ranks - 1); task++) {
        MPI_Waitany(ranks, requests, &worker, MPI_STATUS_IGNORE);
        MPI_Send(out, 1, MPI_DOUBLE, worker, 0, WORLD);
        if (++given[worker] < 3)
            MPI_Irecv(in + worker * COUNT, COUNT, MPI_DOUBLE, worker, 0, WORLD, &requests[worker]);
    }
}

static void collective(void) {
    MPI_Request request;
    MPI_Comm group;
    if (is("gather") && rank == 2) MPI_Gather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, COUNT, MPI_INT, 2, WORLD);
    if (is("gather") && rank != 2) MPI_Gather(out, COUNT, MPI_INT, NULL, 0, MPI_DATATYPE_NULL, 2, WORLD);
    if (is("block")) MPI_Reduce_scatter_block(out, in, COUNT, MPI_FLOAT, MPI_SUM, WORLD);
    if (is("scan")) MPI_Scan(out, in, COUNT, MPI_DOUBLE, MPI_SUM, WORLD);
    if (is("alltoall")) {
        MPI_Ialltoall(out, COUNT, MPI_DOUBLE, in, COUNT, MPI_DOUBLE, WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    if (is("groups")) {
        MPI_Comm_split(WORLD, rank % 2, rank, &group);
        MPI_Bcast(out, COUNT / (1 + rank % 2), MPI_DOUBLE, 0, group);
    }
}

int main(int count, char **arguments) {
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    mode = arguments[1], left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;
    if (strstr(mode, "test") || strstr(mode, "wait") || is("any-source")) pipeline();
    else if (strstr(mode, "open") || strstr(mode, "start") || is("mixed-sendrecv")) neighbours();
    else if (is("farm")) farm();
    else collective();
    return MPI_Finalize();
}
