/* Starts the archive's own Python, wherever the archive is, and on any C library.
 *
 * A shell script could not do this job: some shells add variables, and drop those with a name like
 * TF_VAR_my-name. This program passes the environment on exactly as it came.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#if defined(__x86_64__)
#define SYSTEM_LOADER "/lib64/ld-linux-x86-64.so.2"
#elif defined(__aarch64__)
#define SYSTEM_LOADER "/lib/ld-linux-aarch64.so.1"
#endif

/* tfshim/installer.py fills these in, in each copy. They begin with a mark that it finds them by.
 * With no root, the archive is the one that this file is in. With no code, this is a `python`. */
char root[4096] = "\0tfshim root";
char code[16384] = "\0tfshim code";

/* Alpine's compatibility packages put something else under the name of glibc's loader. */
static int system_has_glibc(void) {
    static char head[16384];
    int file = open(SYSTEM_LOADER, O_RDONLY);
    if (file < 0) return 0;
    ssize_t size = read(file, head, sizeof head);
    close(file);
    return size > 0 && memmem(head, size, "GLIBC_PRIVATE", strlen("GLIBC_PRIVATE"));
}

static int fail(const char *path) {
    fprintf(stderr,
            "tfshim: cannot run %s: %s. If tfshim was moved or removed, run `tfshim install` "
            "again from where it is now.\n",
            path, strerror(errno));
    return 127;
}

static char *in_archive(const char *path) {
    char *joined;
    if (asprintf(&joined, "%s/%s", root, path) < 0) exit(fail(path));
    return joined;
}

int main(int argc, char **argv) {
    char *called = (char *)getauxval(AT_EXECFN); /* unlike /proc, this is there in every root */
    if (!root[0]) {
        if (!realpath(called, root)) return fail(called);
        for (int level = 0; level < 2 && root[0]; level++) *strrchr(root, '/') = 0;
    }
    char *python = in_archive("libexec/python");
    char **words = calloc(argc + 9, sizeof *words), **next = words;
    if (!words || access(python, R_OK)) return fail(python);

    /* The system's glibc is the better one, as it knows how the system looks up users and hosts.
     * The library path is an argument, so that Terraform does not inherit it. */
    if (!system_has_glibc()) {
        *next++ = in_archive("lib/glibc/loader");
        *next++ = "--library-path";
        *next++ = "$ORIGIN/../lib/glibc";
    }
    *next++ = python;
    if (code[0]) {
        *next++ = "-ISB";
        *next++ = "-c";
        *next++ = code;
        *next++ = called;
    }
    for (int at = 1; at < argc; at++) *next++ = argv[at];
    execv(words[0], words);
    return fail(words[0]);
}
