#include "host/jobs/label/parts/claim.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "host/jobs/label/parts/manifest.hpp"
#include "host/jobs/label/parts/part_files.hpp"

namespace gridmate::jobs {
namespace {

namespace fs = std::filesystem;

// The locks on the manifest: one while a run makes its claim, then one for each part.
constexpr std::uint64_t kDoor = 0;
constexpr std::uint64_t kFirstPart = 1;

std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  return names;
}

}  // namespace

FolderClaim::FolderClaim(const std::string& folder, const std::string& manifest, PartRange range,
                         const MessageSink& warn)
    : manifest_file_(DiskFile::lasting(folder + ".gridmate-manifest")) {
  manifest_file_.lock(kDoor);
  const std::string stored = manifest_file_.read();
  continues_ = stored == manifest;
  if (!continues_ && manifest_file_.has_foreign_lock()) {
    throw Error(folder + " is in use by another job: " + difference_between(stored, manifest));
  }
  if (!manifest_file_.try_lock(kFirstPart + range.begin, range.size(), warn)) {
    throw Error(folder + " is in use: another run is writing the same parts");
  }

  const std::vector<std::string> names = names_in(folder);
  if (!continues_ && std::ranges::any_of(names, PartFiles::is_part)) {
    throw Error(folder + " holds the parts of another job: " +
                difference_between(stored, manifest) + "; empty it, or name another folder");
  }
  for (const std::string& name : names) {
    const std::optional<std::size_t> drafted = PartFiles::part_of_draft(name);
    const bool left_over = continues_ ? drafted && *drafted >= range.begin && *drafted < range.end
                                      : PartFiles::is_draft_or_receipt(name);
    if (left_over) unlink((folder + name).c_str());
  }

  // A kill can tear the manifest, but only while there are no parts, and then it is written anew.
  if (!continues_) {
    manifest_file_.truncate(0);
    manifest_file_.append(manifest);
  }
  manifest_file_.sync();
  manifest_file_.unlock(kDoor);
}

}  // namespace gridmate::jobs
