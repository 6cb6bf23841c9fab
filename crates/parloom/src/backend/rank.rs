//! This process's number among those that a job launcher started on its node.

use crate::error::{Error, ErrorKind, Result};

/// Open MPI, MVAPICH, Hydra (MPICH and Intel MPI), Cray PALS, Cray PMI, Flux and Slurm.
///
/// A launcher that runs inside an allocation inherits the scheduler's variable, so the schedulers come last.
const VARIABLES: [&str; 7] = [
    "OMPI_COMM_WORLD_LOCAL_RANK",
    "MV2_COMM_WORLD_LOCAL_RANK",
    "MPI_LOCALRANKID",
    "PALS_LOCAL_RANKID",
    "PMI_LOCAL_RANK",
    "FLUX_TASK_LOCAL_ID",
    "SLURM_LOCALID",
];

/// Zero where no launcher has said.
pub fn local_rank() -> Result<usize> {
    let set = |name| Some((name, std::env::var_os(name).filter(|value| !value.is_empty())?));
    let Some((name, value)) = VARIABLES.into_iter().find_map(set) else { return Ok(0) };
    value.to_str().and_then(|text| text.trim().parse().ok()).ok_or_else(|| {
        let message = format!(
            "`{name}` is {value:?}, which is not a rank; set it to a number from zero, or name a GPU as in `cuda:0`"
        );
        Error::new(ErrorKind::InvalidSetting, message)
    })
}
