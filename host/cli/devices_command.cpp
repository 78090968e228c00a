#include "host/cli/devices_command.hpp"

#include <fmt/core.h>

#include "host/cli/messages.hpp"

namespace gridmate::cli {
namespace {

enum ColumnIndex {
  kBackend,
  kDevice,
  kName,
  kMemory,
  kMultiprocessors,
  kCapability,
  kPciAddress,
  kUuid
};

void add_gpu(const DeviceInfo& gpu, formats::Table& table) {
  table[kBackend].append_ascii("cuda");
  table[kDevice].append_int(gpu.index);
  table[kName].append_text(gpu.name);
  table[kMemory].append_uint(gpu.memory >> 20);
  table[kMultiprocessors].append_int(gpu.multiprocessors);
  table[kCapability].append_ascii(
      fmt::format("{}.{}", gpu.compute_capability / 10, gpu.compute_capability % 10));
  table[kPciAddress].append_text(gpu.pci_address);
  table[kUuid].append_text(gpu.uuid);
}

void warn_of_obstacles(const std::vector<DeviceInfo>& gpus) {
  const std::vector<std::optional<std::string>> obstacles = jobs::start_gpus(gpus);
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    if (const std::optional<std::string>& obstacle = obstacles[i])
      print_warning(fmt::format("gpu{}: {}", gpus[i].index, *obstacle));
  }
}

void add_cpu(formats::Table& table) {
  table[kBackend].append_ascii("cpu");
  table[kName].append_text(jobs::open_backend({.kind = jobs::BackendKind::kCpu})->description());
  for (const ColumnIndex index :
       {kDevice, kMemory, kMultiprocessors, kCapability, kPciAddress, kUuid}) {
    table[index].append_null();
  }
}

}  // namespace

ExitStatus run_devices(const SharedOptions& shared) {
  const formats::Schema schema{{"backend", Type::kText},        {"device", Type::kInt},
                               {"name", Type::kText},           {"memory_mib", Type::kUint},
                               {"multiprocessors", Type::kInt}, {"compute_capability", Type::kText},
                               {"pci_address", Type::kText},    {"uuid", Type::kText}};
  formats::Table table(schema);
  try {
    const std::vector<DeviceInfo> gpus = jobs::list_devices();
    for (const DeviceInfo& gpu : gpus) add_gpu(gpu, table);
    warn_of_obstacles(gpus);
  } catch (const Error& no_gpu) {
    if (shared.backend.kind == jobs::BackendKind::kCuda) throw;
    if (!shared.quiet) print_error(no_gpu.what());
  }
  add_cpu(table);

  const auto writer = formats::open_table_writer(shared.output, schema);
  writer->write(writer->encode(table));
  writer->finish();
  return ExitStatus::kDone;
}

}  // namespace gridmate::cli
