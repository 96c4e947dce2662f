// An ffmpeg.exe for Wine, which hands its arguments and its input to the machine's own ffmpeg.

#include <fcntl.h>
#include <io.h>

#include <cstdio>
#include <fstream>
#include <iostream>

#include "tests/support/files.hpp"
#include "tests/support/host.hpp"

int main(int argc, char** argv) {
  const virial::test::TemporaryFolder folder;
  std::vector<std::string> words(argv, argv + argc);
  words[0] = "ffmpeg";
  for (std::string& word : words) {
    if (word != "pipe:0") continue;
    word = folder / "input";
    _setmode(_fileno(stdin), _O_BINARY);
    std::ios::sync_with_stdio(false);
    std::ofstream(word, std::ios::binary) << std::cin.rdbuf();
  }
  const virial::test::Outcome outcome = virial::test::run_program(words);
  std::cerr << outcome.err;
  return outcome.status;
}
