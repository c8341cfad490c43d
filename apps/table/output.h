// A destination that is written whole or not at all.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

namespace hypercircle {

// Bytes go to a temporary file beside the target, which replaces it on commit(). "-" is standard
// output; that, a device and a pipe are written directly. Failures throw std::system_error.
class Output {
 public:
  explicit Output(std::string path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  // Without a commit, leaves the target as it was.
  ~Output();

  // Unbuffered, so pass large pieces.
  void write(std::string_view bytes);
  // A network disk may report only now that it is full, so close several outputs before
  // committing any.
  void close();
  void commit();

  [[nodiscard]] bool is_terminal() const;

 private:
  void open_temporary(unsigned mode);
  [[noreturn]] void fail() const;

  std::string path_;
  std::filesystem::path target_;
  std::string temporary_;  // empty when writing directly
  int descriptor_ = -1;
  bool replaces_ = false;
};

// Where a file written to `path` would be: behind every symbolic link, even one that dangles.
[[nodiscard]] std::filesystem::path real_target(const std::string& path, std::error_code& error);

void write_file(const std::string& path, std::string_view bytes);

// Removes the temporary files of this process's uncommitted outputs. Safe in a signal handler.
void discard_pending_outputs() noexcept;

}  // namespace hypercircle
