/// All of Sunder's C++ interface.
#pragma once

#include "sunder/analysis.hpp"
#include "sunder/device.hpp"
#include "sunder/errors.hpp"
#include "sunder/factor.hpp"
#include "sunder/options.hpp"
#include "sunder/progress.hpp"
#include "sunder/report.hpp"
#include "sunder/views.hpp"
