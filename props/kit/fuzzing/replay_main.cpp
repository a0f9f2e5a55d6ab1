// Stands in for libFuzzer where the compiler has none: runs the fuzz target once on each file.
#include <cstdint>
#include <fstream>
#include <iostream>
#include <iterator>
#include <span>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int count, char** words) {
  if (count < 2) {
    std::cerr << "This was built without libFuzzer, so it only replays the files that it is given. Build "
                 "with clang to fuzz.\n";
    return 2;
  }
  for (const char* path : std::span(words + 1, words + count)) {
    std::ifstream file(path, std::ios::binary);
    if (!file) {
      std::cerr << "cannot open " << path << '\n';
      return 2;
    }
    const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
  }
}
