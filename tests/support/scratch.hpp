#pragma once

#include <string>
#include <string_view>

namespace gridmate::test {

/// A new, empty folder, which goes with all in it when the test is over.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string path(std::string_view name = "") const;
  bool has(std::string_view name) const;

  /// Makes the folders on the way too. Returns the file's path.
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  std::string path_;
};

std::string read_file(const std::string& path);

}  // namespace gridmate::test
