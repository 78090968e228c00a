#pragma once

#include <string>
#include <string_view>

#include "host/formats/descriptor.hpp"

namespace gridmate::formats {

inline bool is_standard_output(std::string_view path) {
  return path.empty() || path == "-" || path == "/dev/stdout";
}

/// Where output goes. A regular file is written as FILE.partial and takes its name in finish();
/// devices, pipes and standard output are written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);

  bool is_terminal() const { return is_terminal_; }

  /// Throws OutputClosed if the reader of a pipe has gone.
  void write(std::string_view bytes);

  void finish();

 private:
  void open_partial(const std::string& path);
  [[noreturn]] void fail() const;

  std::string name_;        ///< of what is being written
  std::string final_path_;  ///< empty if that is not a partial file
  Descriptor descriptor_;
  bool is_terminal_ = false;
};

}  // namespace gridmate::formats
