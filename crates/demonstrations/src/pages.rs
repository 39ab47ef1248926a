//! Room for long arrays.
//!
//! Filling fresh memory 4 kB at a time is most of the work of loading a large `.npz`.
//! Linux hands out huge pages to those who ask, as NumPy does. Asking is the one `unsafe` call.

use crate::{Error, Result};

/// An empty vector with room for `count` values.
pub(crate) fn room_for(count: usize) -> Result<Vec<f64>> {
    let mut values = Vec::new();
    values.try_reserve_exact(count).map_err(Error::invalid)?;
    #[cfg(target_os = "linux")]
    ask_for_huge_pages(&mut values);
    Ok(values)
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn ask_for_huge_pages(values: &mut Vec<f64>) {
    let bytes = values.capacity() * size_of::<f64>();
    if bytes >= 4 << 20 {
        let before = values.as_ptr().addr() % rustix::param::page_size();
        let page = values.as_mut_ptr().wrapping_byte_sub(before).cast();
        // SAFETY: the range is the pages that the vector lies in, so it is mapped. This advice
        // changes neither their content nor their protection, and a refusal does no harm.
        let _ =
            unsafe { rustix::mm::madvise(page, before + bytes, rustix::mm::Advice::LinuxHugepage) };
    }
}
