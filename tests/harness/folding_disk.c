/* Shows a folder as a disk like a Mac's: names keep their spelling, and match in any case or
 * Unicode form. Run as `folding_disk FOLDER MOUNT_POINT`, and ended by a signal. */
#define _GNU_SOURCE
#define FUSE_USE_VERSION 31
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fuse.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utf8proc.h>

#define DONE(call) ((call) < 0 ? -errno : 0)
#define REAL(path) find(path, (char[2 * PATH_MAX]){0})

static char *fold(const char *name) {
    utf8proc_uint8_t *folded;
    int how = UTF8PROC_NULLTERM | UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE;
    return utf8proc_map((const void *)name, 0, &folded, how) < 0 ? strdup(name) : (char *)folded;
}

/* Replaces the last name of `path`, which starts at `name`, with the one that matches it. */
static void respell(char *path, char *name) {
    name[-1] = 0;
    DIR *folder = opendir(path);
    name[-1] = '/';
    if (!folder) return;
    char *wanted = fold(name);
    for (struct dirent *item; (item = readdir(folder));) {
        char *listed = fold(item->d_name);
        if (!strcmp(listed, wanted)) strcpy(name, item->d_name);
        free(listed);
    }
    free(wanted);
    closedir(folder);
}

/* The path below the working folder. What does not exist stays as it is spelled. */
static char *find(const char *path, char *found) {
    struct stat status;
    char *names = strdupa(path), *name;
    sprintf(found, ".%s", path);
    if (!lstat(found, &status)) return found;
    strcpy(found, ".");
    while ((name = strsep(&names, "/"))) {
        if (!*name) continue;
        char *end = stpcpy(found + strlen(found), "/");
        strcpy(end, name);
        if (lstat(found, &status)) respell(found, end);
    }
    return found;
}

static void *start(struct fuse_conn_info *connection, struct fuse_config *config) {
    config->use_ino = config->hard_remove = config->nullpath_ok = 1;
    /* The kernel may remember a name, which spares a request for each folder of each path. But it
     * takes two spellings for two files, so all that is known of a file is asked anew. */
    config->entry_timeout = 3600;
    config->attr_timeout = config->negative_timeout = 0;
    return NULL;
}

static int get_status(const char *path, struct stat *status, struct fuse_file_info *file) {
    return DONE(file ? fstat(file->fh, status) : lstat(REAL(path), status));
}

static int read_link(const char *path, char *target, size_t size) {
    ssize_t length = readlink(REAL(path), target, size - 1);
    if (length >= 0) target[length] = 0;
    return DONE(length);
}

static int create(const char *path, mode_t mode, struct fuse_file_info *file) {
    int descriptor = open(REAL(path), file->flags, mode);
    file->fh = descriptor;
    return DONE(descriptor);
}

/* A remembered name may have been removed by another spelling. ESTALE makes the kernel look again. */
static int open_file(const char *path, struct fuse_file_info *file) {
    int error = create(path, 0, file);
    return error == -ENOENT ? -ESTALE : error;
}

static int list(const char *path, void *buffer, fuse_fill_dir_t fill, off_t offset,
                struct fuse_file_info *file, enum fuse_readdir_flags flags) {
    DIR *folder = fdopendir(dup(file->fh));
    if (!folder) return -errno;
    rewinddir(folder);
    for (struct dirent *item; (item = readdir(folder));) {
        struct stat status = {.st_ino = item->d_ino, .st_mode = DTTOIF(item->d_type)};
        fill(buffer, item->d_name, &status, 0, 0);
    }
    return closedir(folder);
}

/* The new name is spelled as it was given, also where it replaces another spelling. */
static int move(const char *from, const char *to, unsigned flags) {
    char *source = REAL(from), *twin = REAL(to), *target = REAL(to);
    strcpy(strrchr(target, '/'), strrchr(to, '/'));
    if (strcmp(source, twin) && renameat2(AT_FDCWD, source, AT_FDCWD, twin, flags)) return -errno;
    return DONE(rename(twin, target));
}

static int read_file(const char *path, char *data, size_t size, off_t at, struct fuse_file_info *file) {
    ssize_t count = pread(file->fh, data, size, at);
    return count < 0 ? -errno : count;
}

static int write_file(const char *path, const char *data, size_t size, off_t at, struct fuse_file_info *file) {
    ssize_t count = pwrite(file->fh, data, size, at);
    return count < 0 ? -errno : count;
}

static int set_mode(const char *path, mode_t mode, struct fuse_file_info *file) {
    return DONE(file ? fchmod(file->fh, mode) : chmod(REAL(path), mode));
}

static int set_size(const char *path, off_t size, struct fuse_file_info *file) {
    return DONE(file ? ftruncate(file->fh, size) : truncate(REAL(path), size));
}

static int set_times(const char *path, const struct timespec times[2], struct fuse_file_info *file) {
    return DONE(file ? futimens(file->fh, times)
                     : utimensat(AT_FDCWD, REAL(path), times, AT_SYMLINK_NOFOLLOW));
}

static int check(const char *path, int how) { return DONE(faccessat(AT_FDCWD, REAL(path), how, AT_SYMLINK_NOFOLLOW)); }
static int release(const char *path, struct fuse_file_info *file) { return DONE(close(file->fh)); }
static int make_node(const char *path, mode_t mode, dev_t device) { return DONE(mknod(REAL(path), mode, device)); }
static int make_folder(const char *path, mode_t mode) { return DONE(mkdir(REAL(path), mode)); }
static int make_symlink(const char *target, const char *path) { return DONE(symlink(target, REAL(path))); }
static int make_link(const char *from, const char *to) { return DONE(link(REAL(from), REAL(to))); }
static int remove_file(const char *path) { return DONE(unlink(REAL(path))); }
static int remove_folder(const char *path) { return DONE(rmdir(REAL(path))); }

static const struct fuse_operations operations = {
    .init = start, .getattr = get_status, .readlink = read_link, .create = create,
    .open = open_file, .opendir = open_file, .readdir = list, .rename = move, .read = read_file,
    .write = write_file, .chmod = set_mode, .truncate = set_size, .utimens = set_times,
    .release = release, .releasedir = release, .mknod = make_node, .mkdir = make_folder,
    .symlink = make_symlink, .link = make_link, .unlink = remove_file, .rmdir = remove_folder,
    .access = check,
};

int main(int count, char **arguments) {
    struct fuse_args parsed = FUSE_ARGS_INIT(1, arguments);
    umask(0);
    if (count != 3 || chdir(arguments[1])) return 2;
    /* Not `fuse_main`, which would leave the working folder. */
    struct fuse *disk = fuse_new(&parsed, &operations, sizeof operations, NULL);
    if (!disk || fuse_mount(disk, arguments[2])) return 1;
    fuse_set_signal_handlers(fuse_get_session(disk));
    fuse_loop(disk);
    fuse_unmount(disk);
    return 0;
}
