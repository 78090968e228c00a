// All kernels that take records. They share the attack tables of one unit of compilation with the
// search for mates.

#include "cuda/attack_tables.cuh"
#include "cuda/engines.cuh"
#include "cuda/stream/answers.cuh"
#include "cuda/stream/label.cuh"
#include "cuda/stream/prove.cuh"
#include "cuda/stream/scan.cuh"
#include "cuda/stream/select.cuh"
#include "cuda/stream/spell.cuh"
#include "cuda/stream/stretches.cuh"
#include "cuda/stream/suite.cuh"

namespace gridmate::cuda {

void load_record_kernels(const Device& device) { upload_attack_tables(Stream(device)); }

}  // namespace gridmate::cuda
