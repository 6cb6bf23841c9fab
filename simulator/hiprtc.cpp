// The stand-in for libhiprtc. The real header declares each function, so a wrong signature does not compile.

#include "hip_release.h"

#include <hip/hiprtc.h>

#include <algorithm>

#include "core.h"

using namespace simulator;

struct _hiprtcProgram : Program {};

const char* hiprtcGetErrorString(hiprtcResult result) {
  return result == HIPRTC_ERROR_COMPILATION ? "HIPRTC_ERROR_COMPILATION" : "the simulator refused the call";
}

hiprtcResult hiprtcVersion(int* major, int* minor) {
  *major = 9;
  *minor = fingerprint();
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char*, int headers,
                                 const char* CONST_SINCE_7*, const char* CONST_SINCE_7*) {
  if (!source || headers != 0) return HIPRTC_ERROR_INVALID_INPUT;
  *program = new _hiprtcProgram{{source, "", ""}};
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program) { return delete *program, HIPRTC_SUCCESS; }

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int count, const char* CONST_SINCE_7* options) {
  const std::string target = "--offload-arch=" + hip_architecture();
  if (std::find(options, options + count, target) == options + count) return HIPRTC_ERROR_INVALID_OPTION;
  return program->compile(Language::Hip) ? HIPRTC_SUCCESS : HIPRTC_ERROR_COMPILATION;
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t* size) {
  return *size = program->log.size(), HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char* log) {
  return program->log.copy(log, program->log.size()), HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t* size) {
  return *size = program->code.size(), HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code) {
  return program->code.copy(code, program->code.size()), HIPRTC_SUCCESS;
}
