/* Writes a rank's calls, and the CPU time between them, to its file. docs/recording.md has the format. */
#ifndef SUPERSTEP_LOG_H
#define SUPERSTEP_LOG_H

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <link.h>
#endif

enum { BEGIN = 1, NAME, CALL, SEND, RECEIVE, DONE, START, FREE, GROUP, COLLECTIVE, PROBE, OTHER, END, PUT, GET, SYNC, JOIN };
enum { BY_MPICH, BY_OPEN_MPI, BY_BSPLIB };

#define LOCAL __thread __attribute__((tls_model("initial-exec")))

static int log_file = -1;
static size_t log_used;
static unsigned char log_buffer[1 << 16];
static uint64_t log_began;
/* Where the program's own code lies in memory, and what its symbols' addresses are relative to. */
static uintptr_t code_base, code_start, code_end;

static uint64_t nanoseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

static LOCAL uint64_t wall_seen, wall_read, cpu_read;

/* The CPU clock takes a system call. Over a few microseconds the wall clock stands in for it. */
static uint64_t cpu_now(void) {
    uint64_t wall = nanoseconds(CLOCK_MONOTONIC);
    if (wall - wall_seen > 5000 || wall - wall_read > 50000) {
        cpu_read = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        wall = wall_read = nanoseconds(CLOCK_MONOTONIC);
    }
    wall_seen = wall;
    return cpu_read + (wall - wall_read);
}

/* A file that cannot be written lacks its END, which is how superstep finds out. */
static void log_flush(void) {
    for (size_t done = 0; done < log_used && log_file >= 0;) {
        ssize_t written = write(log_file, log_buffer + done, log_used - done);
        if (written <= 0) log_file = -1;
        done += (size_t)written;
    }
    log_used = 0;
}

static void put(uint64_t number) {
    if (log_used > sizeof log_buffer - 10) log_flush();
    for (; number > 127; number >>= 7) log_buffer[log_used++] = (unsigned char)(number | 128);
    log_buffer[log_used++] = (unsigned char)number;
}

static void put_all(const uint64_t *numbers, size_t count) {
    for (size_t at = 0; at < count; at++) put(numbers[at]);
}

#define NOTE(...) put_all((const uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / 8)

static void put_text(const char *text) {
    put(strlen(text));
    while (*text) put((unsigned char)*text++);
}

static int in_program(uintptr_t address) { return address >= code_start && address < code_end; }

/* `number` is the name's own, from 1, or 0 until it has one. */
static void note_call(const char *name, unsigned *number, uintptr_t caller, uint64_t work) {
    static unsigned names;
    if (!*number) {
        *number = ++names;
        NOTE(NAME, names);
        put_text(name);
    }
    NOTE(CALL, *number, in_program(caller) ? caller - code_base : 0, work);
}

#ifdef __linux__
static int find_program(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    code_base = object->dlpi_addr;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
        if (part->p_type != PT_LOAD || !(part->p_flags & PF_X)) continue;
        code_start = code_base + part->p_vaddr;
        code_end = code_start + part->p_memsz;
    }
    return 1;
}
#endif

static void log_begin(int rank, int ranks, int library) {
    char path[4200], program[4096] = "";
    const char *folder = getenv("SUPERSTEP_RECORD");
    if (!folder) return;
    snprintf(path, sizeof path, "%s/p%d-rank%d.calls", folder, ranks, rank);
    log_file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
#ifdef __linux__
    dl_iterate_phdr(find_program, NULL);
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) code_end = 0;
#endif
    /* The path goes beside the recording, so that sharing one gives away no folder. */
    snprintf(path, sizeof path, "%s/program", folder);
    FILE *note = rank ? NULL : fopen(path, "w");
    if (note) fputs(program, note), fclose(note);
    NOTE(BEGIN, rank, ranks, library);
    put_text("");
    log_began = nanoseconds(CLOCK_MONOTONIC);
}

static void log_end(void) {
    NOTE(END, nanoseconds(CLOCK_MONOTONIC) - log_began);
    log_flush();
    if (log_file >= 0) close(log_file);
    log_file = -1;
}

#endif
