#include <fmt/format.h>

#include "host/api/session.hpp"
#include "include/gridmate/gridmate.hpp"

namespace gridmate {
namespace {

std::string cpu_description() { return open_backend({.kind = BackendKind::kCpu})->description(); }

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

void add_cpu(formats::Table& table) {
  table[kBackend].append_ascii("cpu");
  table[kName].append_text(cpu_description());
  for (const ColumnIndex index :
       {kDevice, kMemory, kMultiprocessors, kCapability, kPciAddress, kUuid}) {
    table[index].append_null();
  }
}

void warn_of_obstacles(const std::vector<DeviceInfo>& gpus, const JobContext& context) {
  const std::vector<std::optional<std::string>> obstacles = start_gpus(gpus);
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    if (const std::optional<std::string>& obstacle = obstacles[i])
      context.warn(fmt::format("gpu{}: {}", gpus[i].index, *obstacle));
  }
}

}  // namespace

std::string_view version() { return GRIDMATE_VERSION; }

Devices devices() {
  Devices found{.cpu = cpu_description()};
  try {
    for (const DeviceInfo& gpu : list_devices()) {
      found.gpus.push_back({gpu.index, gpu.name, gpu.memory, gpu.multiprocessors,
                            gpu.compute_capability, gpu.pci_address, gpu.uuid});
    }
  } catch (const Error& no_gpu) {
    found.why_no_gpu = no_gpu.what();
  }
  return found;
}

void api::Session::run(DevicesRequest& request) {
  with_resources(request.backend, &request.output, [&] {
    const formats::Schema schema{
        {"backend", Type::kText},        {"device", Type::kInt},
        {"name", Type::kText},           {"memory_mib", Type::kUint},
        {"multiprocessors", Type::kInt}, {"compute_capability", Type::kText},
        {"pci_address", Type::kText},    {"uuid", Type::kText}};
    formats::Table table(schema);
    try {
      const std::vector<DeviceInfo> gpus = list_devices();
      for (const DeviceInfo& gpu : gpus) add_gpu(gpu, table);
      warn_of_obstacles(gpus, context_);
    } catch (const Error& no_gpu) {
      if (request.backend.kind == BackendKind::kCuda) throw;
      context_.tell(Severity::kStatus, std::string("gridmate: ") + no_gpu.what());
    }
    add_cpu(table);
    const auto writer = formats::open_table_writer(request.output, schema);
    writer->append(table);
    writer->finish();
  });
}

}  // namespace gridmate
