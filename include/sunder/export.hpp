/// Marks what the shared library exports. Everything else in it is hidden.
#pragma once

#define SUNDER_API __attribute__((visibility("default")))
