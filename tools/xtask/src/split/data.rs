//! Finds the data that only late functions can reach, from the linker's relocations.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Context, Result};
use rustc_demangle::demangle;
use wasmparser::{Linking, SymbolInfo};

use super::module::{Module, every};

/// For each address, whether its byte can wait.
pub struct LateData(Vec<bool>);

impl LateData {
    pub fn holds(&self, address: usize) -> bool {
        self.0.get(address) == Some(&true)
    }
}

/// A constant or a static.
struct Symbol {
    addresses: Range<usize>,
    /// Where it is in the file.
    place: Range<usize>,
}

/// Where in the file a symbol is referred to, and the symbol's number. In order of place.
struct References(Vec<(usize, usize)>);

/// `late` holds names as wasm-bindgen writes them. A function that is not among them may run.
pub fn only_for(late: &HashSet<&str>, linked: &Module) -> Result<LateData> {
    let symbols = symbols(linked)?;
    let in_code = References::read(linked, "reloc.CODE", linked.code_start)?;
    let in_data = References::read(linked, "reloc.DATA", linked.data_start)?;

    let is_late = |function: &u32| {
        let name = linked.names.get(function);
        name.is_some_and(|name| late.contains(demangle(name).to_string().as_str()))
    };
    let early = linked.functions().filter(|function| !is_late(function));
    let mut pending: Vec<usize> =
        early.flat_map(|function| in_code.within(linked.body(function).range())).collect();
    let mut reached = HashSet::new();
    while let Some(number) = pending.pop() {
        if let Some(Some(symbol)) = symbols.get(number).filter(|_| reached.insert(number)) {
            pending.extend(in_data.within(symbol.place.clone()));
        }
    }

    let end = symbols.iter().flatten().map(|symbol| symbol.addresses.end).max();
    let mut can_wait = vec![false; end.unwrap_or(0)];
    for symbol in symbols.iter().flatten() {
        can_wait[symbol.addresses.clone()].fill(true);
    }
    // Second, since the linker lets equal strings share their bytes.
    for symbol in reached.iter().filter_map(|number| symbols[*number].as_ref()) {
        can_wait[symbol.addresses.clone()].fill(false);
    }
    Ok(LateData(can_wait))
}

/// By number. Those that are not data with bytes in the file are `None`.
fn symbols(linked: &Module) -> Result<Vec<Option<Symbol>>> {
    let linking = linked.linking.as_ref().context("the module was linked without --emit-relocs")?;
    let symbol = |info| {
        let SymbolInfo::Data { symbol: Some(data), .. } = info else { return None };
        let segment = linked.segments.get(data.index as usize)?;
        let (start, end) = (data.offset as usize, data.offset as usize + data.size as usize);
        (end <= segment.bytes.len()).then(|| Symbol {
            addresses: segment.address + start..segment.address + end,
            place: segment.place.start + start..segment.place.start + end,
        })
    };
    let mut symbols = Vec::new();
    for part in every(linking.subsections())? {
        if let Linking::SymbolTable(table) = part {
            symbols.extend(every(table)?.into_iter().map(symbol));
        }
    }
    Ok(symbols)
}

impl References {
    fn read(linked: &Module, section: &str, start: usize) -> Result<References> {
        let section = linked.relocations.get(section).with_context(|| format!("no {section}"))?;
        let entries = every(section.entries())?.into_iter();
        // The number in this kind of entry is a type's, and not a symbol's.
        let entries = entries.filter(|it| it.ty != wasmparser::RelocationType::TypeIndexLeb);
        let mut all: Vec<_> =
            entries.map(|it| (start + it.offset as usize, it.index as usize)).collect();
        all.sort_unstable();
        Ok(References(all))
    }

    fn within(&self, place: Range<usize>) -> impl Iterator<Item = usize> {
        let from = self.0.partition_point(|(at, _)| *at < place.start);
        self.0[from..].iter().take_while(move |(at, _)| *at < place.end).map(|(_, symbol)| *symbol)
    }
}
