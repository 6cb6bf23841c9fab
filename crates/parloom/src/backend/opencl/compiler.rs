//! The compiler inside an OpenCL driver.

use std::ffi::CString;
use std::ptr::null_mut;

use parloom_compiler::emit::Dialect;

use super::api::{self, Api, Handle, NONE, call, create};
use super::device::Device;
use crate::backend::gpu::driver::{Compiler, DriverError, DriverResult};

pub struct Builder {
    device: Device,
    context: Handle,
    options: CString,
    identity: String,
}

struct Program(&'static Api, Handle);

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: this is our one reference. A kernel holds its own.
        unsafe { (self.0.clReleaseProgram)(self.1) };
    }
}

fn c_string(text: &str) -> DriverResult<CString> {
    CString::new(text).map_err(|error| DriverError::Failed(error.to_string()))
}

impl Builder {
    /// # Safety
    /// `context` is the device's, and is never released.
    pub unsafe fn new(device: Device, context: Handle) -> DriverResult<Self> {
        let options = device.build_options()?;
        let identity = format!("opencl; {}; {options}", device.identity()?);
        Ok(Self { device, context, options: c_string(&options)?, identity })
    }

    /// A failure carries the compiler's log.
    fn build(&self, program: Handle) -> DriverResult<Program> {
        let Device { api, id, .. } = self.device;
        let owned = Program(api, program);
        // SAFETY: the program is live, and without a callback the build ends before the call does.
        match unsafe { call!(api, clBuildProgram(program, 1, &id, self.options.as_ptr(), NONE, null_mut())) } {
            Err(DriverError::Failed(why)) => {
                // SAFETY: `query` gives as much room as it says.
                let log = api::query("clGetProgramBuildInfo", |room, to, size| unsafe {
                    (api.clGetProgramBuildInfo)(program, id, api::PROGRAM_BUILD_LOG, room, to, size)
                });
                Err(DriverError::Failed(format!("{why}\n{}", api::text(&log.unwrap_or_default()))))
            }
            outcome => outcome.map(|()| owned),
        }
    }

    fn binary(&self, source: &str) -> DriverResult<Vec<u8>> {
        let (api, word, mut size) = (self.device.api, size_of::<usize>(), 0_usize);
        // SAFETY: the source is as long as stated. The context has one device, so there is one size and one binary.
        unsafe {
            let program = create!(api, clCreateProgramWithSource(self.context, 1, &source.as_ptr(), &source.len()))?;
            let program = self.build(program)?;
            let get = |name, to| call!(api, clGetProgramInfo(program.1, name, word, to, null_mut()));
            get(api::PROGRAM_BINARY_SIZES, (&raw mut size).cast())?;
            let mut code = vec![0_u8; size];
            get(api::PROGRAM_BINARIES, [code.as_mut_ptr()].as_mut_ptr().cast())?;
            Ok(code)
        }
    }

    /// Makes a kernel from what [`Compiler::compile`] gave.
    pub fn kernel(&self, code: &[u8], entry: &str) -> DriverResult<Handle> {
        let (Device { api, id, .. }, entry) = (self.device, c_string(entry)?);
        // SAFETY: the code is as long as stated, and the name is a C string.
        unsafe {
            let program =
                create!(api, clCreateProgramWithBinary(self.context, 1, &id, &code.len(), &code.as_ptr(), null_mut()))?;
            let program = self.build(program)?;
            create!(api, clCreateKernel(program.1, entry.as_ptr()))
        }
    }
}

impl Compiler for Builder {
    fn dialect(&self) -> Dialect {
        Dialect::OpenCl
    }

    fn identity(&self) -> &str {
        &self.identity
    }

    fn compile(&self, source: &str) -> Result<Vec<u8>, String> {
        self.binary(source).map_err(|error| match error {
            DriverError::OutOfMemory => "the compiler ran out of memory".into(),
            DriverError::Failed(log) => log,
        })
    }
}
