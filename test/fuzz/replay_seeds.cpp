// Stands in for libFuzzer: feeds each file of a folder to a fuzzer, whole and cut off at each byte.

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(int argc, char **argv) {
  std::error_code error;
  size_t seeds = 0;
  for (const auto &seed : std::filesystem::directory_iterator(argv[argc - 1], error)) {
    std::cerr << seed.path().string() << '\n';
    std::ifstream file(seed.path(), std::ios::binary);
    const std::vector<uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    for (size_t size = 0; size <= bytes.size(); ++size) {
      LLVMFuzzerTestOneInput(bytes.data(), size);
    }
    ++seeds;
  }
  if (seeds == 0) {
    std::cerr << "no seeds in " << argv[argc - 1] << '\n';
  }
  return seeds == 0 ? 1 : 0;
}
