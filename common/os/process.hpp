// This process, and the user who started it.
#pragma once

#include <filesystem>
#include <string>

namespace virial::os {

/// What a program, but not a library, does before anything else. Its streams then reach the terminal that it was
/// started in, if any, and its files hold the bytes that are written to them.
void prepare_program();

unsigned process_id();
bool is_running(unsigned process);
std::filesystem::path program_path();

/// Unless the environment has it already.
void set_default_variable(const char* name, const char* value);

/// Both are about standard error, which nobody reads after a double click.
bool is_on_terminal();
bool is_heard();

/// Shows a message box and waits, where the system has one.
void alert(const std::string& message);

/// As one word for the system's usual shell.
std::string quoted_for_shell(const std::string& word);

}  // namespace virial::os
