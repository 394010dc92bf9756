//! A module as Rust's linker and wasm-bindgen write it, read into its parts.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Result, bail, ensure};
use wasm_encoder::RawSection;
use wasmparser::{
    ConstExpr, DataKind, ElementItems, ElementKind, Export, FuncType, FunctionBody, GlobalType,
    Import, KnownCustom, LinkingSectionReader, MemoryType, Name, Operator, Parser, Payload,
    RelocSectionReader, TableType, TypeRef,
};

#[derive(Default)]
pub struct Module<'a> {
    pub types: Vec<FuncType>,
    /// All are functions, and come before the module's own in the numbering.
    pub imports: Vec<Import<'a>>,
    /// The type of each of the module's own functions.
    pub signatures: Vec<u32>,
    pub bodies: Vec<FunctionBody<'a>>,
    pub names: HashMap<u32, &'a str>,
    /// The first holds functions.
    pub tables: Vec<TableType>,
    pub memories: Vec<MemoryType>,
    pub globals: Vec<(GlobalType, ConstExpr<'a>)>,
    pub exports: Vec<Export<'a>>,
    /// Each slot of the first table that is filled, and its function.
    pub slots: Vec<(u32, u32)>,
    pub segments: Vec<Segment<'a>>,
    pub linking: Option<LinkingSectionReader<'a>>,
    /// By the name of their section. Offsets count from `code_start` or `data_start`.
    pub relocations: HashMap<&'a str, RelocSectionReader<'a>>,
    pub code_start: usize,
    pub data_start: usize,
}

pub struct Segment<'a> {
    pub address: usize,
    pub bytes: &'a [u8],
    /// Where the bytes are in the file.
    pub place: Range<usize>,
}

impl<'a> Module<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Module<'a>> {
        let mut module = Module::default();
        for payload in Parser::new(0).parse_all(bytes) {
            module.add(payload?)?;
        }
        let is_function = |import: &Import| matches!(import.ty, TypeRef::Func(_));
        ensure!(module.imports.iter().all(is_function), "the module imports more than functions");
        Ok(module)
    }

    /// The numbers of its own functions.
    pub fn functions(&self) -> Range<u32> {
        self.imports.len() as u32..(self.imports.len() + self.bodies.len()) as u32
    }

    pub fn body(&self, function: u32) -> &FunctionBody<'a> {
        &self.bodies[function as usize - self.imports.len()]
    }

    pub fn signature(&self, function: u32) -> u32 {
        self.signatures[function as usize - self.imports.len()]
    }

    fn add(&mut self, payload: Payload<'a>) -> Result<()> {
        match payload {
            Payload::TypeSection(all) => self.types = every(all.into_iter_err_on_gc_types())?,
            Payload::ImportSection(all) => self.imports = every(all.into_imports())?,
            Payload::FunctionSection(all) => self.signatures = every(all)?,
            Payload::TableSection(all) => {
                self.tables = every(all)?.iter().map(|table| table.ty).collect();
            }
            Payload::MemorySection(all) => self.memories = every(all)?,
            Payload::GlobalSection(all) => {
                self.globals = every(all)?.into_iter().map(|it| (it.ty, it.init_expr)).collect();
            }
            Payload::ExportSection(all) => self.exports = every(all)?,
            Payload::ElementSection(all) => {
                for element in every(all)? {
                    let (ElementKind::Active { offset_expr, .. }, ElementItems::Functions(items)) =
                        (element.kind, element.items)
                    else {
                        bail!("the module fills its table in an unusual way");
                    };
                    self.slots.extend((constant(&offset_expr)?..).zip(every(items)?));
                }
            }
            Payload::CodeSectionStart { range, .. } => self.code_start = range.start,
            Payload::CodeSectionEntry(body) => self.bodies.push(body),
            Payload::DataSection(all) => {
                self.data_start = all.range().start;
                for data in every(all)? {
                    let DataKind::Active { offset_expr, .. } = data.kind else {
                        bail!("the module has passive data");
                    };
                    let address = constant(&offset_expr)? as usize;
                    let place = data.range.end - data.data.len()..data.range.end;
                    self.segments.push(Segment { address, bytes: data.data, place });
                }
            }
            Payload::CustomSection(section) => match section.as_known() {
                KnownCustom::Linking(linking) => self.linking = Some(linking),
                KnownCustom::Reloc(all) => _ = self.relocations.insert(section.name(), all),
                KnownCustom::Name(all) => {
                    for names in every(all)? {
                        if let Name::Function(names) = names {
                            self.names.extend(every(names)?.iter().map(|it| (it.index, it.name)));
                        }
                    }
                }
                _ => {}
            },
            Payload::Version { .. } | Payload::DataCountSection { .. } | Payload::End(_) => {}
            other => bail!("the module has a section that cannot be split: {other:?}"),
        }
        Ok(())
    }
}

pub fn every<T>(items: impl IntoIterator<Item = wasmparser::Result<T>>) -> Result<Vec<T>> {
    Ok(items.into_iter().collect::<wasmparser::Result<_>>()?)
}

fn constant(expression: &ConstExpr) -> Result<u32> {
    match expression.get_operators_reader().read()? {
        Operator::I32Const { value } => Ok(value as u32),
        other => bail!("an offset is {other:?}, and not a constant"),
    }
}

/// Names and relocations outweigh the code, and no browser needs them.
pub fn without_custom_sections(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut module = wasm_encoder::Module::new();
    for payload in Parser::new(0).parse_all(bytes) {
        if let Some((id, range)) = payload?.as_section().filter(|(id, _)| *id != 0) {
            module.section(&RawSection { id, data: &bytes[range] });
        }
    }
    Ok(module.finish())
}
