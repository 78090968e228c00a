#include "host/store/folder_lock.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

namespace gridmate::store {
namespace {

namespace fs = std::filesystem;

constexpr Layout kManifest{'\t', '\n'};

// The locks on the manifest: one while a run looks into the folder, then one for each part.
constexpr std::uint64_t kDoor = 0;
constexpr std::uint64_t kFirstPart = 1;

Phrase describe(const std::optional<Change>& change) {
  if (!change) return "its manifest is missing or damaged";
  return change->name + " has changed from " + change->stored + " to " + change->wanted;
}

/// The one that is there, whichever job has left it.
std::string manifest_path(const PartFiles& files) {
  const std::string bare = files.folder() + ".gridmate-manifest";
  const std::string wrapped = bare + std::string(ParquetWrapper::kExtension);
  std::error_code reported_later;
  const bool is_bare = fs::exists(bare, reported_later) ||
                       (files.wrapper().is_bare() && !fs::exists(wrapped, reported_later));
  return is_bare ? bare : wrapped;
}

std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  return names;
}

}  // namespace

FolderLock::FolderLock(const PartFiles& files, const Identity& identity, PartRange range,
                       const JobContext& context)
    : manifest_file_(system::DiskFile::lasting(manifest_path(files))) {
  const std::string& folder = files.folder();
  manifest_file_.lock(kDoor);
  const std::string stored = ParquetWrapper::unwrapped(manifest_file_.read());
  const std::string manifest = encode(identity, kManifest);
  continues_ = stored == manifest;
  const Phrase change = describe(first_change(stored, identity, kManifest));
  if (!continues_ && manifest_file_.has_foreign_lock()) {
    throw Failure(folder + " is in use by another job: " + change);
  }
  if (!manifest_file_.try_lock(kFirstPart + range.begin, range.size(), context)) {
    throw Error(folder + " is in use: another run is writing the same parts");
  }

  const std::vector<std::string> names = names_in(folder);
  if (!continues_ && std::ranges::any_of(names, PartFiles::is_part)) {
    throw Failure(folder + " holds the parts of another job: " + change +
                  "; empty it, or name another folder");
  }
  files.remove_drafts(range);
  for (const std::string& name : names) {
    if (!continues_ && PartFiles::is_draft_or_receipt(name)) unlink((folder + name).c_str());
  }

  // A kill can tear the manifest, but only while there are no parts, and then it is written anew.
  if (!continues_) {
    manifest_file_.truncate(0);
    const bool is_wrapped = manifest_file_.path().ends_with(ParquetWrapper::kExtension);
    manifest_file_.append(is_wrapped ? files.wrapper().wrapped(manifest) : manifest);
  }
  manifest_file_.sync();
  manifest_file_.unlock(kDoor);
}

}  // namespace gridmate::store
