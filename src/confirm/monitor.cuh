// What smemlint-confirm compiles in front of a reproducer. It swaps the program's device code for
// the rewritten module that $SMEMLINT_MODULE names, and holds the functions that such a module
// calls. They use no function of the toolkit, since those are rewritten too.
#define SMEMLINT_MONITOR

#include <cuda_runtime.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace smemlint_monitor {

/// As Access::Kind in ptx/instruction.h. A strong access is atomic or volatile.
enum Access { kRead, kWrite, kStrongWrite, kStrongRead, kBulkCopy };
enum Event { kStray, kMisaligned, kPoisoned, kRace, kEvents };

constexpr unsigned kMaxThreads = 1024;
constexpr unsigned kMaxSharedBytes = 1 << 18;
constexpr unsigned kCopyAlignment = 16;
constexpr unsigned kMaxRecords = 4096;
constexpr unsigned kRememberedBarriers = 1 << 16;
constexpr unsigned kFiniteMask = ~0x04000400U; ///< Clears a bit of the exponent, of halves too.
constexpr unsigned kDelayedReleases = 256;
constexpr unsigned kDelayNanoseconds = 20000;

struct Record {
  unsigned complete, event, thread, site, otherSite;
};

/// Lies in the host's memory, where it outlives a kernel that faults.
struct alignas(4096) Log {
  unsigned expired; ///< The watchdog stores here, so it comes first.
  unsigned watched;
  Record records[kMaxRecords];
};

struct Thread {
  unsigned barriers; ///< Of the whole block.
  unsigned releases; ///< Other operations that may order its accesses before another thread's.
  unsigned returned;
};

/// The latest access of one kind to one word. Site 0 means none.
union Footprint {
  struct {
    uint64_t site : 18, thread : 10, bytes : 4, barriers : 16, releases : 16;
  } of;
  uint64_t bits;
};

/// The latest bulk copy that starts at some address.
struct Copy {
  unsigned site;
  unsigned waits; ///< State::waits when it was issued.
};

struct State {
  unsigned waits; ///< On mbarriers, by any thread.
  Copy copies[kMaxSharedBytes / kCopyAlignment];
  Thread threads[kMaxThreads];
  unsigned barrierSites[kRememberedBarriers];
  uint64_t recorded[kMaxRecords];
  unsigned char owned[kMaxSharedBytes];
  uint64_t footprints[kMaxSharedBytes / 4][kStrongRead];
};

} // namespace smemlint_monitor

extern "C" {
__device__ smemlint_monitor::Log *smemlint_monitor_log;
__device__ smemlint_monitor::State *smemlint_monitor_state;
__device__ unsigned smemlint_monitor_poison;
}

namespace smemlint_monitor {

__device__ inline bool isWatched() {
  const unsigned block[] = {SMEMLINT_BLOCK};
  return blockIdx.x == block[0] && blockIdx.y == block[1] && blockIdx.z == block[2];
}

__device__ inline unsigned threadRank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ inline volatile State &state() { return *smemlint_monitor_state; }

__device__ inline uint64_t exchange(volatile uint64_t *cell, uint64_t value) {
  uint64_t old;
  asm volatile("atom.exch.b64 %0, [%1], %2; membar.cta;"
               : "=l"(old)
               : "l"(cell), "l"(value)
               : "memory");
  return old;
}

/// Logs an event, once for its sites.
__device__ inline void record(Event event, unsigned site, unsigned otherSite) {
  const uint64_t key = ((uint64_t{site} << 32 | otherSite) * kEvents) + event;
  unsigned slot = (key * 0x9e3779b97f4a7c15 >> 32) % kMaxRecords;
  for (unsigned tries = 0; tries < 64; ++tries, slot = (slot + 1) % kMaxRecords) {
    uint64_t old;
    asm volatile("atom.cas.b64 %0, [%1], 0, %2;" : "=l"(old) : "l"(&state().recorded[slot]), "l"(key));
    if (old == 0) {
      volatile Record &entry = smemlint_monitor_log->records[slot];
      entry.event = event;
      entry.thread = threadRank();
      entry.site = site;
      entry.otherSite = otherSite;
      entry.complete = 1;
      asm volatile("membar.sys;" ::: "memory");
    }
    if (old == 0 || old == key) {
      return;
    }
  }
}

__device__ inline unsigned poisonAt(unsigned address) {
  return smemlint_monitor_poison >> 8 * (address % 4) & 0xff;
}

__device__ inline bool holdsPoison(unsigned address, unsigned bytes) {
  for (unsigned at = address; at < address + bytes; ++at) {
    unsigned byte;
    asm volatile("ld.volatile.shared.u8 %0, [%1];" : "=r"(byte) : "r"(at));
    if (byte != poisonAt(at)) {
      return false;
    }
  }
  return true;
}

/// An access stays in flight until its thread does something that could order it. A conflicting one
/// in that time is a race, whatever the schedule.
__device__ inline void findRaces(unsigned address, unsigned bytes, unsigned site, unsigned kind) {
  const unsigned rank = threadRank();
  const unsigned barriers = state().threads[rank].barriers;
  Footprint mine;
  mine.of = {site, rank, ((1U << bytes) - 1) << address % 4, barriers,
             state().threads[rank].releases};
  volatile uint64_t *latest = state().footprints[address / 4];
  exchange(latest + kind, mine.bits);
  for (unsigned otherKind = 0; otherKind < kStrongRead; ++otherKind) {
    Footprint other;
    other.bits = latest[otherKind];
    if (otherKind != kind && other.of.site != 0 && other.of.thread != rank &&
        (other.of.bytes & mine.of.bytes) != 0 && other.of.barriers == barriers &&
        other.of.releases == state().threads[other.of.thread].releases) {
      record(kRace, site, other.of.site);
    }
  }
}

} // namespace smemlint_monitor

extern "C" {

/// All threads call this for each array, before the kernel's own code.
__device__ __noinline__ void smemlint_monitor_claim(unsigned begin, unsigned bytes,
                                                    unsigned poisoned) {
  using namespace smemlint_monitor;
  if (!isWatched()) {
    return;
  }
  if (threadRank() == 0) {
    smemlint_monitor_log->watched = 1;
  }
  for (unsigned at = begin + threadRank(); at < begin + bytes;
       at += blockDim.x * blockDim.y * blockDim.z) {
    // In a cluster, the upper bits of an address hold the block's rank.
    state().owned[at % kMaxSharedBytes] = 1;
    if (poisoned != 0) {
      asm volatile("st.volatile.shared.u8 [%0], %1;" ::"r"(at), "r"(poisonAt(at)));
    }
  }
}

__device__ __noinline__ void smemlint_monitor_access(uint64_t generic, unsigned site,
                                                     unsigned bytes, unsigned kind,
                                                     unsigned loads) {
  using namespace smemlint_monitor;
  unsigned shared;
  uint64_t wide;
  asm("{ .reg .pred p; isspacep.shared p, %2; selp.u32 %0, 1, 0, p; cvta.to.shared.u64 %1, %2; }"
      : "=r"(shared), "=l"(wide)
      : "l"(generic));
  if (shared == 0 || !isWatched()) {
    return;
  }
  const unsigned address = wide;
  const unsigned first = address % kMaxSharedBytes;
  // The compiler may widen a load past the end of an array.
  const unsigned last = loads != 0 ? first : (first + bytes - 1) % kMaxSharedBytes;
  if (state().owned[first] == 0 || state().owned[last] == 0) {
    return record(kStray, site, 0);
  }
  if (address % bytes != 0) {
    return record(kMisaligned, site, 0);
  }
  // A copy is in flight at least until some thread has waited on an mbarrier.
  volatile Copy &copy = state().copies[first / kCopyAlignment];
  if (kind == kBulkCopy) {
    copy.waits = state().waits;
    asm volatile("membar.cta;" ::: "memory");
    copy.site = site;
    return;
  }
  if (const unsigned copySite = copy.site; copySite != 0 && copy.waits == state().waits) {
    record(kRace, site, copySite);
  }
  const unsigned piece = bytes < 4 ? bytes : 4;
  for (unsigned at = 0; at < bytes && state().owned[first + at] != 0; at += piece) {
    if (loads != 0 && holdsPoison(address + at, piece)) {
      record(kPoisoned, site, 0);
    }
    if (kind != kStrongRead) {
      findRaces(first + at, piece, site, kind);
    }
  }
}

__device__ __noinline__ void smemlint_monitor_barrier(unsigned site) {
  using namespace smemlint_monitor;
  if (isWatched()) {
    volatile Thread &thread = state().threads[threadRank()];
    state().barrierSites[thread.barriers % kRememberedBarriers] = site;
    thread.barriers = thread.barriers + 1;
  }
}

/// The delay lets other threads run into the accesses that this is about to order.
__device__ __noinline__ void smemlint_monitor_release() {
  using namespace smemlint_monitor;
  if (isWatched()) {
    volatile Thread &thread = state().threads[threadRank()];
#if __CUDA_ARCH__ >= 700
    if (thread.releases < kDelayedReleases) {
      asm volatile("nanosleep.u32 %0;" ::"n"(kDelayNanoseconds));
    }
#endif
    thread.releases = thread.releases + 1;
    asm volatile("membar.cta;" ::: "memory");
  }
}

__device__ __noinline__ void smemlint_monitor_waited() {
  using namespace smemlint_monitor;
  if (isWatched()) {
    asm volatile("red.add.u32 [%0], 1; membar.cta;" ::"l"(&state().waits) : "memory");
  }
}

__device__ __noinline__ void smemlint_monitor_return() {
  using namespace smemlint_monitor;
  if (isWatched()) {
    state().threads[threadRank()].returned = 1;
  }
}

/// Nothing calls them until the module is rewritten. This keeps them, with their signatures.
__device__ void *smemlint_monitor_hooks[] = {
    (void *)smemlint_monitor_claim, (void *)smemlint_monitor_access,
    (void *)smemlint_monitor_barrier, (void *)smemlint_monitor_release,
    (void *)smemlint_monitor_waited, (void *)smemlint_monitor_return};

// nvcc ends this file with a call that registers its device code. The labels send it through here.
void **__cudaRegisterFatBinary(void *wrapper) asm("smemlint_monitor_register");
void **smemlint_monitor_registerWithRuntime(void *wrapper) asm("__cudaRegisterFatBinary");

void **smemlint_monitor_register(void *wrapper) {
  // As in fatbinary_section.h, which cannot be included before nvcc does so.
  static struct Wrapper {
    int magic, version;
    const void *data, *other;
  } swapped;
  const char *path = getenv("SMEMLINT_MODULE");
  FILE *file = path != nullptr ? fopen(path, "rb") : nullptr;
  if (file != nullptr) {
    fseek(file, 0, SEEK_END);
    const size_t bytes = ftell(file);
    rewind(file);
    void *module = malloc(bytes);
    swapped = *(Wrapper *)wrapper;
    swapped.data = module;
    wrapper = fread(module, 1, bytes, file) == bytes ? &swapped : wrapper;
    fclose(file);
  }
  return smemlint_monitor_registerWithRuntime(wrapper);
}

} // extern "C"

namespace smemlint_monitor {

static Log hostLog;
static State *deviceState;

/// Call before each launch. Only the modules that call the monitor come with a poison.
inline void start(const void *kernel, size_t dynamicBytes) {
  const bool first = deviceState == nullptr;
  if (first) {
    Log *log = nullptr;
    cudaHostRegister(&hostLog, sizeof hostLog, cudaHostRegisterMapped);
    cudaHostGetDevicePointer(&log, &hostLog, 0);
    cudaMalloc(&deviceState, sizeof(State));
    cudaMemcpyToSymbol(smemlint_monitor_log, &log, sizeof log);
    cudaMemcpyToSymbol(smemlint_monitor_state, &deviceState, sizeof deviceState);
  }
  memset(&hostLog, 0, sizeof hostLog);
  if (const char *text = getenv("SMEMLINT_POISON")) {
    // A NaN survives a product with zero, and a huge number survives a maximum.
    const unsigned poison = strtoul(text, nullptr, 0) & (first ? ~0U : kFiniteMask);
    cudaMemcpyToSymbol(smemlint_monitor_poison, &poison, sizeof poison);
    cudaMemset(deviceState, 0, sizeof(State));
    // Guard cells must not cost the launch its dynamic bytes.
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)dynamicBytes);
  }
}

/// Names each barrier that was the first that some thread missed, unless that thread returned.
inline void callRoll(unsigned threads) {
  static State state;
  if (cudaMemcpy(&state, deviceState, sizeof state, cudaMemcpyDeviceToHost) != cudaSuccess) {
    return;
  }
  unsigned most = 0;
  for (unsigned rank = 0; rank < threads; ++rank) {
    most = state.threads[rank].barriers > most ? state.threads[rank].barriers : most;
  }
  for (unsigned rank = 0; rank < threads; ++rank) {
    const Thread &thread = state.threads[rank];
    unsigned &site = state.barrierSites[thread.barriers % kRememberedBarriers];
    if (thread.barriers < most && most - thread.barriers <= kRememberedBarriers &&
        thread.returned == 0 && site != 0) {
      printf("smemlint-monitor: absent %u %u\n", rank, site);
      site = 0;
    }
  }
}

/// Call after each launch, also one that faulted.
inline void report(unsigned threads) {
  const char *const names[kEvents] = {"stray", "misaligned", "poisoned", "race"};
  for (const Record &record : hostLog.records) {
    if (record.complete != 0) {
      printf("smemlint-monitor: %s %u %u %u\n", names[record.event], record.thread, record.site,
             record.otherSite);
    }
  }
  if (hostLog.expired != 0) {
    printf("smemlint-monitor: expired\n");
  }
  if (hostLog.watched != 0) {
    printf("smemlint-monitor: watched\n");
    callRoll(threads);
  }
}

} // namespace smemlint_monitor
