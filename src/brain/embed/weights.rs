//! A model's `model.safetensors`, as candle's layers ask for it, with faults in plain words.

use std::collections::HashMap;
use std::path::Path;

use candle_core::safetensors::{BufferedSafetensors, Load};
use candle_core::{DType, Device, Error, Result, Shape, Tensor};
use candle_nn::var_builder::SimpleBackend;
use candle_nn::{Init, VarBuilder};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError};

use super::Fault;

/// What MPNet calls the parts of a layer, and what BERT does.
const MPNET_NAMES: [(&str, &str); 5] = [
    (".attention.attn.q.", ".attention.self.query."),
    (".attention.attn.k.", ".attention.self.key."),
    (".attention.attn.v.", ".attention.self.value."),
    (".attention.attn.o.", ".attention.output.dense."),
    (".attention.LayerNorm.", ".attention.output.LayerNorm."),
];

/// The tensors of one file, by the names that they have in a bare BERT model.
pub struct Weights {
    // Read, not mapped: a mapped file that is overwritten meanwhile would crash the process.
    file: BufferedSafetensors,
    name_in_file: HashMap<String, String>,
}

impl Weights {
    pub fn open(path: &Path) -> std::result::Result<Self, Fault> {
        let file = BufferedSafetensors::new(std::fs::read(path)?).map_err(explain)?;
        let names = file.tensors().into_iter().map(|(name, _)| (bert_name(&name), name));
        Ok(Self { name_in_file: names.collect(), file })
    }

    /// What candle's layers load their tensors from.
    pub fn builder(&self) -> VarBuilder<'_> {
        VarBuilder::from_backend(Box::new(self), DType::F32, Device::Cpu)
    }

    pub fn has(&self, name: &str) -> bool {
        self.name_in_file.contains_key(name)
    }

    /// Some rows of a table. A text needs few rows of the vocabulary, which is half of a small model.
    pub fn rows(&self, name: &str, rows: &[u32], width: usize) -> Result<Tensor> {
        let table = self.view(name)?;
        if !matches!(table.shape(), [_, columns] if *columns == width) {
            return Err(wrong_shape(name));
        }
        let dtype = DType::try_from(table.dtype())?;
        let mut bytes = Vec::new();
        for &row in rows {
            let Some(values) = table.data().chunks(width * dtype.size_in_bytes()).nth(row as usize)
            else {
                return Err(Error::Msg(format!("the tensor {name} is cut short")));
            };
            bytes.extend_from_slice(values);
        }
        Tensor::from_raw_buffer(&bytes, dtype, &[rows.len(), width], &Device::Cpu)?
            .to_dtype(DType::F32)
    }

    fn view(&self, name: &str) -> Result<TensorView<'_>> {
        let Some(name_in_file) = self.name_in_file.get(name) else {
            return Err(Error::Msg(format!("model.safetensors has no tensor {name}")));
        };
        let view = self.file.get(name_in_file)?;
        match view.dtype() {
            Dtype::F32 | Dtype::F16 | Dtype::BF16 => Ok(view),
            other => Err(Error::Msg(format!(
                "the tensor {name} is {other}; F32, F16 and BF16 are supported"
            ))),
        }
    }
}

impl SimpleBackend for &Weights {
    fn get(
        &self,
        shape: Shape,
        name: &str,
        _: Init,
        dtype: DType,
        device: &Device,
    ) -> Result<Tensor> {
        let tensor = self.get_unchecked(name, dtype, device)?;
        if *tensor.shape() != shape {
            return Err(wrong_shape(name));
        }
        Ok(tensor)
    }

    fn get_unchecked(&self, name: &str, dtype: DType, device: &Device) -> Result<Tensor> {
        self.view(name)?.load(device)?.to_dtype(dtype)
    }

    fn contains_tensor(&self, name: &str) -> bool {
        self.has(name)
    }
}

fn bert_name(name_in_file: &str) -> String {
    // A model that was saved with a head for some task has its encoder under a prefix.
    let mut name = name_in_file.trim_start_matches("bert.").trim_start_matches("mpnet.").to_owned();
    for (mpnet, bert) in MPNET_NAMES {
        name = name.replace(mpnet, bert);
    }
    name
}

fn wrong_shape(name: &str) -> Error {
    Error::Msg(format!("the tensor {name} does not have the shape that config.json gives"))
}

fn explain(error: Error) -> String {
    use SafeTensorError::{
        HeaderTooLarge, HeaderTooSmall, InvalidHeaderLength, MetadataIncompleteBuffer,
    };
    match error {
        Error::SafeTensor(HeaderTooLarge) => {
            "model.safetensors is not a safetensors file (a Git LFS pointer?)".into()
        }
        Error::SafeTensor(HeaderTooSmall | InvalidHeaderLength | MetadataIncompleteBuffer) => {
            "model.safetensors is cut short, or longer than its header says".into()
        }
        other => format!("model.safetensors: {other}"),
    }
}
