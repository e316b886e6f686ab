//! Reads tensors from a safetensors file, each only when it is asked for.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use ndarray::{Array1, Array2};
use serde::Deserialize;

use super::Fault;

const LARGEST_HEADER: u64 = 16 << 20;
const READ_BYTES: usize = 64 << 10;

#[derive(Debug, Deserialize)]
struct Tensor {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
}

#[derive(Debug)]
pub struct Weights {
    file: Mutex<File>,
    data: Range<u64>,
    tensors: HashMap<String, Tensor>,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let mut file = File::open(path)?;
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        if length > LARGEST_HEADER {
            return Err("model.safetensors is not a safetensors file (a Git LFS pointer?)".into());
        }
        let mut header = vec![0; length as usize];
        file.read_exact(&mut header)?;
        let entries: HashMap<String, serde_json::Value> = serde_json::from_slice(&header)?;
        let tensors = entries.into_iter().filter_map(|(name, value)| {
            let bare = name.trim_start_matches("bert.").trim_start_matches("mpnet.");
            Some((bare.to_owned(), serde_json::from_value(value).ok()?))
        });
        Ok(Self {
            tensors: tensors.collect(),
            data: 8 + length..file.metadata()?.len(),
            file: Mutex::new(file),
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.tensors.contains_key(name)
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Array1<f32>, Fault> {
        Ok(self.read(name, 0, length)?.into())
    }

    pub fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Array2<f32>, Fault> {
        if self.tensor(name)?.shape != [rows, columns] {
            return Err(format!(
                "the tensor {name} does not have the shape that config.json gives"
            )
            .into());
        }
        Ok(Array2::from_shape_vec(
            (rows, columns),
            self.read(name, 0, rows.saturating_mul(columns))?,
        )?)
    }

    /// One row of a table. A query needs a few rows of the vocabulary, which is half of a small model.
    pub fn row(&self, name: &str, row: usize, columns: usize) -> Result<Array1<f32>, Fault> {
        Ok(self.read(name, row.saturating_mul(columns), columns)?.into())
    }

    fn tensor(&self, name: &str) -> Result<&Tensor, Fault> {
        self.tensors
            .get(name)
            .ok_or_else(|| format!("model.safetensors has no tensor {name}").into())
    }

    fn read(&self, name: &str, skip: usize, count: usize) -> Result<Vec<f32>, Fault> {
        let tensor = self.tensor(name)?;
        let width: usize = match tensor.dtype.as_str() {
            "F32" => 4,
            "F16" | "BF16" => 2,
            other => {
                return Err(format!(
                    "the tensor {name} is {other}; F32, F16 and BF16 are supported"
                )
                .into());
            }
        };
        let start = tensor.data_offsets.0.saturating_add(skip.saturating_mul(width) as u64);
        let end = start.saturating_add(count.saturating_mul(width) as u64);
        if end > tensor.data_offsets.1 || end.saturating_add(self.data.start) > self.data.end {
            return Err(format!("the tensor {name} is cut short").into());
        }
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.data.start + start))?;
        let mut values = Vec::with_capacity(count);
        let mut buffer = vec![0; READ_BYTES.min(count * width)];
        while values.len() < count {
            let bytes = &mut buffer[..READ_BYTES.min((count - values.len()) * width)];
            file.read_exact(bytes)?;
            let halves = bytes.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair));
            match tensor.dtype.as_str() {
                "F16" => values.extend(halves.map(from_half)),
                "BF16" => values.extend(halves.map(|bits| f32::from_bits(u32::from(bits) << 16))),
                _ => {
                    values.extend(bytes.as_chunks().0.iter().map(|four| f32::from_le_bytes(*four)))
                }
            }
        }
        Ok(values)
    }
}

/// Widens a finite IEEE half: the bits move into place, and a product corrects the exponent's bias.
fn from_half(bits: u16) -> f32 {
    let size = f32::from_bits(u32::from(bits & 0x7FFF) << 13) * f32::from_bits((127 + 112) << 23);
    if bits & 0x8000 == 0 { size } else { -size }
}

#[cfg(test)]
mod tests {
    #[test]
    fn halves_widen() {
        assert_eq!(
            [0x3C00, 0xC100, 0x0001, 0].map(super::from_half),
            [1.0, -2.5, 2f32.powi(-24), 0.0]
        );
    }
}
