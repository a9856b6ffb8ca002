// Keeps a model's first failed assertion for Python to fetch. Verilator would print it and abort
// the process. verilator.py compiles this file ahead of Verilator's runtime, in one unit with it.
//
// If the model's user has never asked for a failure, one still ends the process: none is lost.
#include <array>
#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>

#define VL_PRINTF model_printf
#define VL_USER_STOP

namespace {
constexpr size_t LONGEST_MESSAGE = 1024;

thread_local std::string failure;
std::atomic<bool> fetched; // whether anyone ever asks
} // namespace

// A failed assertion prints its text, and then stops. All other output goes to stderr.
// NOLINTNEXTLINE(cert-dcl50-cpp): Verilator calls it in the place of printf
void model_printf(const char *format, ...) {
    std::array<char, LONGEST_MESSAGE> text{};
    va_list values;
    va_start(values, format);
    static_cast<void>(std::vsnprintf(text.data(), text.size(), format, values));
    va_end(values);
    if (std::string_view(text.data()).find("Assertion failed") == std::string_view::npos) {
        static_cast<void>(std::fputs(text.data(), stderr));
    } else if (failure.empty()) {
        failure = text.data();
    }
}

void vl_stop(const char *file, int /*line*/, const char * /*scope*/) {
    if (failure.empty()) {
        failure = std::string("$stop in ") + file;
    }
    if (!fetched) {
        static_cast<void>(std::fprintf(stderr, "veilkem: %s\n", failure.c_str()));
        std::_Exit(1);
    }
}

// The first failure in this thread since the last call, or an empty string.
extern "C" __attribute__((visibility("default"))) const char *model_failure() {
    static thread_local std::string reported;
    fetched = true;
    reported = std::exchange(failure, {});
    return reported.c_str();
}
