/* Each rank sends 4 x 80 + 2 x 64 = 448 bytes to the next, in every way that is recorded. */
#include <mpi.h>

int main(int argc, char **argv) {
    int rank, ranks, done = 0;
    double out[16] = {0}, in[16];
    MPI_Comm ring;
    MPI_Datatype sparse;
    MPI_Request requests[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc > 1) MPI_Abort(MPI_COMM_WORLD, 7);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &ring);
    MPI_Comm_rank(ring, &rank);
    int next = (rank + 1) % ranks, before = (rank + ranks - 1) % ranks;

    MPI_Sendrecv(out, 10, MPI_DOUBLE, next, 0, in, 16, MPI_DOUBLE, before, 0, ring, MPI_STATUS_IGNORE);
    MPI_Irecv(in, 16, MPI_DOUBLE, MPI_ANY_SOURCE, 1, ring, requests);
    MPI_Ssend(out, 10, MPI_DOUBLE, next, 1, ring);
    while (!done) MPI_Test(requests, &done, MPI_STATUS_IGNORE);
    MPI_Send_init(out, 10, MPI_DOUBLE, next, 2, ring, requests);
    for (int round = 0; round < 2; round++) {
        MPI_Start(requests);
        MPI_Probe(before, 2, ring, MPI_STATUS_IGNORE);
        MPI_Recv(in, 16, MPI_DOUBLE, before, 2, ring, MPI_STATUS_IGNORE);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(requests);
    MPI_Type_vector(8, 1, 2, MPI_DOUBLE, &sparse);
    MPI_Type_commit(&sparse);
    for (int round = 0; round < 2; round++) {
        MPI_Isend(out, 1, sparse, next, 3, ring, requests);
        MPI_Recv(in, 16, MPI_DOUBLE, before, 3, ring, MPI_STATUS_IGNORE);
        MPI_Iallreduce(MPI_IN_PLACE, in, 4, MPI_DOUBLE, MPI_SUM, ring, requests + 1);
        for (int left = 2, index; left > 0; left--) MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
