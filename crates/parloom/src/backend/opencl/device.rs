//! Finds the devices of every platform, and asks what each can do.

use std::ptr;

use parloom_compiler::emit::Features;
use parloom_compiler::schedule::Limits;

use super::api::{self, Api, Handle, Status};
use crate::backend::gpu::driver::{DriverError, DriverResult, Properties};

/// `off`, `16`, `32` or `64`: the width of the subgroups that reductions and scans shuffle in.
///
/// It lets one runtime test both ways of folding a block, and works around a driver whose shuffles are faulty.
const SUBGROUPS: &str = "PARLOOM_OPENCL_SUBGROUPS";

/// The widths that generated code can use, best first.
const WARPS: [u32; 3] = [32, 16, 64];

/// A kernel's own limit can be below the device's, and is not known until it has been compiled.
const MAX_BLOCK_THREADS: u32 = 512;

const NVIDIA: u32 = 0x10DE;

#[derive(Clone, Copy)]
pub struct Device {
    pub api: &'static Api,
    pub platform: Handle,
    pub id: Handle,
}

/// Lists nothing on failure: that is how an empty list is reported, and a broken platform must not hide the others.
fn list(get: impl Fn(u32, *mut Handle, *mut u32) -> Status) -> Vec<Handle> {
    let mut count = 0;
    if get(0, ptr::null_mut(), &mut count) != api::SUCCESS {
        return Vec::new();
    }
    let mut handles = vec![0; count as usize];
    if get(count, handles.as_mut_ptr(), ptr::null_mut()) == api::SUCCESS { handles } else { Vec::new() }
}

impl Device {
    /// GPUs and accelerators come first.
    pub fn all(api: &'static Api) -> Vec<Self> {
        let types = api::DEVICE_TYPE_GPU | api::DEVICE_TYPE_ACCELERATOR | api::DEVICE_TYPE_CPU;
        let mut devices = Vec::new();
        // SAFETY: `list` gives room for as many handles as it asks for.
        for platform in list(|room, handles, count| unsafe { (api.clGetPlatformIDs)(room, handles, count) }) {
            // SAFETY: likewise, and the platform is the loader's.
            let ids = list(|room, ids, count| unsafe { (api.clGetDeviceIDs)(platform, types, room, ids, count) });
            devices.extend(ids.into_iter().map(|id| Self { api, platform, id }));
        }
        devices.sort_by_cached_key(Self::is_cpu);
        devices
    }

    fn info(&self, name: u32) -> DriverResult<Vec<u8>> {
        // SAFETY: `query` gives as much room as it says, and a root device is never released.
        api::query("clGetDeviceInfo", |room, to, size| unsafe {
            (self.api.clGetDeviceInfo)(self.id, name, room, to, size)
        })
    }

    fn text(&self, name: u32) -> DriverResult<String> {
        Ok(api::text(&self.info(name)?))
    }

    /// A number of 32 or 64 bits.
    fn number(&self, name: u32) -> DriverResult<u64> {
        let value = self.info(name)?;
        let narrow = value[..].try_into().map(|bytes| u32::from_ne_bytes(bytes).into());
        narrow
            .or_else(|_| value[..].try_into().map(u64::from_ne_bytes))
            .map_err(|_| DriverError::Failed(format!("clGetDeviceInfo: {name:#x} is not a number")))
    }

    fn sizes(&self, name: u32) -> DriverResult<Vec<u64>> {
        Ok(self.info(name)?.as_chunks().0.iter().map(|&bytes| usize::from_ne_bytes(bytes) as u64).collect())
    }

    fn has(&self, extension: &str) -> bool {
        self.text(api::DEVICE_EXTENSIONS).is_ok_and(|all| all.split_whitespace().any(|name| name == extension))
    }

    fn singles_have(&self, capability: u64) -> DriverResult<bool> {
        Ok(self.number(api::DEVICE_SINGLE_FP_CONFIG)? & capability != 0)
    }

    pub fn is_cpu(&self) -> bool {
        self.number(api::DEVICE_TYPE).is_ok_and(|types| types & api::DEVICE_TYPE_CPU != 0)
    }

    /// Names the platform, the device and the driver, with their versions.
    pub fn identity(&self) -> DriverResult<String> {
        let mut parts = Vec::new();
        for name in [api::PLATFORM_NAME, api::PLATFORM_VERSION] {
            // SAFETY: `query` gives as much room as it says, and the platform is the loader's.
            let get = |room, to, size| unsafe { (self.api.clGetPlatformInfo)(self.platform, name, room, to, size) };
            parts.push(api::text(&api::query("clGetPlatformInfo", get)?));
        }
        for name in [api::DEVICE_NAME, api::DEVICE_VERSION, api::DRIVER_VERSION] {
            parts.push(self.text(name)?);
        }
        Ok(parts.join("; "))
    }

    pub fn build_options(&self) -> DriverResult<String> {
        // Each entry is a packed version, whose top ten bits are the major number, and a name of 64 bytes.
        let is_3 = |&[a, b, c, d, ..]: &[u8; 68]| u32::from_ne_bytes([a, b, c, d]) >> 22 == 3;
        let float_atomics = self.has("cl_ext_float_atomics")
            && self.info(api::DEVICE_OPENCL_C_ALL_VERSIONS).is_ok_and(|all| all.as_chunks().0.iter().any(is_3));
        let mut options = format!("-w -cl-std=CL{}", if float_atomics { "3.0" } else { "1.2" });
        if self.singles_have(api::FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)? {
            options += " -cl-fp32-correctly-rounded-divide-sqrt";
        }
        Ok(options)
    }

    pub fn largest_buffer(&self) -> DriverResult<u64> {
        // NVIDIA reports a quarter of the memory, but allows all of it.
        let is_nvidia = self.number(api::DEVICE_VENDOR_ID)? == u64::from(NVIDIA);
        self.number(if is_nvidia { api::DEVICE_GLOBAL_MEM_SIZE } else { api::DEVICE_MAX_MEM_ALLOC_SIZE })
    }

    pub fn properties(&self) -> DriverResult<Properties> {
        let (is_cpu, group) = (self.is_cpu(), self.number(api::DEVICE_MAX_WORK_GROUP_SIZE)?);
        let along_first_axis = self.sizes(api::DEVICE_MAX_WORK_ITEM_SIZES)?.first().copied().unwrap_or(group);
        let threads = 1_u32 << group.min(along_first_axis).clamp(1, MAX_BLOCK_THREADS.into()).ilog2();

        // PoCL lists the extensions from version 5 on, but its shuffles give wrong values.
        let is_pocl = self.identity()?.starts_with("Portable Computing Language");
        let shuffles = !is_pocl && self.has("cl_intel_subgroups") && self.has("cl_intel_required_subgroup_size");
        let sizes = if shuffles { self.sizes(api::DEVICE_SUB_GROUP_SIZES_INTEL)? } else { Vec::new() };
        let offered: Vec<_> =
            WARPS.into_iter().filter(|&warp| warp <= threads && sizes.contains(&warp.into())).collect();
        let setting = std::env::var_os(SUBGROUPS).unwrap_or_default();
        let subgroup = choose_subgroup(&setting.to_string_lossy(), &offered).map_err(DriverError::Failed)?;
        let block_threads = subgroup.map_or(threads, |warp| threads.min(warp * warp));

        // A processor runs one block at a time on each unit; the second evens out the load.
        let per_unit = if is_cpu { 2 * block_threads } else { 2048 };
        let units = self.number(api::DEVICE_MAX_COMPUTE_UNITS)?.clamp(1, 1 << 16) as u32;
        let (doubles, exact_division) =
            (self.has("cl_khr_fp64"), self.singles_have(api::FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)?);
        Ok(Properties {
            model: self.text(api::DEVICE_NAME)?,
            memory_bytes: self.number(api::DEVICE_GLOBAL_MEM_SIZE)?,
            limits: Limits {
                warp: subgroup.unwrap_or(threads.min(32)),
                resident_threads: units * per_unit,
                block_threads,
                shared_bytes: self.number(api::DEVICE_LOCAL_MEM_SIZE)?,
                shuffles: subgroup.is_some(),
                groups: false,
                forward_progress: false,
                exact_division,
            },
            features: Features {
                locks: false,
                doubles,
                exact_singles: self.singles_have(api::FP_DENORM)? && (exact_division || doubles),
                wide_atomics: self.has("cl_khr_int64_base_atomics") && self.has("cl_khr_int64_extended_atomics"),
            },
            is_cpu,
        })
    }
}

/// `setting` is the value of [`SUBGROUPS`].
fn choose_subgroup(setting: &str, offered: &[u32]) -> Result<Option<u32>, String> {
    match setting.trim() {
        "" => Ok(offered.first().copied()),
        "off" => Ok(None),
        width => width.parse().ok().filter(|width| offered.contains(width)).map(Some).ok_or_else(|| {
            let widths: String = offered.iter().map(|width| format!(" or `{width}`")).collect();
            format!("`{SUBGROUPS}` is {setting:?}, but this device takes only `off`{widths}")
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::choose_subgroup;

    #[test]
    fn the_setting_picks_among_the_offered_widths() {
        assert_eq!(choose_subgroup("", &[32, 16]), Ok(Some(32)));
        assert_eq!(choose_subgroup("", &[]), Ok(None));
        assert_eq!(choose_subgroup("off", &[32, 16]), Ok(None));
        assert_eq!(choose_subgroup("16", &[32, 16]), Ok(Some(16)));
        for wrong in ["64", "0", "on"] {
            assert!(choose_subgroup(wrong, &[32, 16]).unwrap_err().ends_with("only `off` or `32` or `16`"));
        }
    }
}
