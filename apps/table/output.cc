#include "apps/table/output.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "apps/table/text.h"

namespace hypercircle {
namespace {

// What a signal handler may read. The owner is kept so that a forked child removes nothing.
struct Pending {
  std::atomic<const char*> path;
  std::atomic<pid_t> owner;
};
std::array<Pending, 16> pending;

void exchange_pending(const char* from, const char* to) {
  for (Pending& slot : pending) {
    const char* expected = from;
    if (slot.path.compare_exchange_strong(expected, to)) {
      slot.owner = getpid();
      return;
    }
  }
}

// Standard output or error, if this file is already open as one of them, as /dev/stdout is.
int standard_stream(const struct stat& file) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat stream {};
    if (fstat(descriptor, &stream) == 0 && stream.st_dev == file.st_dev &&
        stream.st_ino == file.st_ino) {
      return descriptor;
    }
  }
  return -1;
}

}  // namespace

std::filesystem::path real_target(const std::string& path, std::error_code& error) {
  namespace fs = std::filesystem;
  constexpr int kMostLinks = 40;  // as in Linux
  fs::path target = fs::absolute(path, error);
  std::error_code missing;
  for (int links = 0; !error && fs::is_symlink(target, missing); ++links) {
    target = target.parent_path() / fs::read_symlink(target, error);
    if (links == kMostLinks) error = std::make_error_code(std::errc::too_many_symbolic_link_levels);
  }
  return error ? fs::path() : fs::weakly_canonical(target, error);
}

Output::Output(std::string path) : path_(std::move(path)) {
  struct stat existing {};
  const bool exists = path_ != "-" && stat(path_.c_str(), &existing) == 0;
  const int stream = path_ == "-" ? STDOUT_FILENO : exists ? standard_stream(existing) : -1;
  if (stream >= 0) {
    descriptor_ = fcntl(stream, F_DUPFD_CLOEXEC, 0);
  } else if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (!exists) {
    open_temporary(0666);
  } else if (access(path_.c_str(), W_OK) == 0) {
    replaces_ = true;
    open_temporary(existing.st_mode & 0777);
    // The umask may have cleared some of the replaced file's permissions.
    fchmod(descriptor_, existing.st_mode & 0777);
  }
  if (descriptor_ < 0) fail();
}

void Output::open_temporary(unsigned mode) {
  // A symbolic link stays, and the file behind it is replaced.
  std::error_code error;
  target_ = real_target(path_, error);
  errno = error ? error.value() : ENOENT;
  if (error || !target_.has_filename()) fail();
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    temporary_ = target_.parent_path() / fmt::format(".hypercircle-{}-{}", getpid(), attempt);
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor_ < 0 && errno != EEXIST) fail();
  }
  exchange_pending(nullptr, temporary_.c_str());
}

Output::~Output() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (temporary_.empty()) return;
  unlink(temporary_.c_str());
  exchange_pending(temporary_.c_str(), nullptr);
}

void Output::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void Output::close() {
  // A crash could otherwise keep the rename and lose the bytes, and so both the old and the new.
  // EINVAL comes from a file system that cannot sync.
  if (descriptor_ >= 0 && replaces_ && fsync(descriptor_) != 0 && errno != EINVAL) fail();
  if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0) fail();
}

void Output::commit() {
  close();
  if (temporary_.empty()) return;
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  exchange_pending(temporary_.c_str(), nullptr);
  temporary_.clear();
}

bool Output::is_terminal() const { return isatty(descriptor_) != 0; }

void Output::fail() const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(),
                          "cannot write " + (path_ == "-" ? "standard output" : printable(path_)));
}

void write_file(const std::string& path, std::string_view bytes) {
  Output output(path);
  output.write(bytes);
  output.commit();
}

void discard_pending_outputs() noexcept {
  for (const Pending& slot : pending) {
    const char* path = slot.path;
    if (path != nullptr && slot.owner == getpid()) unlink(path);
  }
}

}  // namespace hypercircle
