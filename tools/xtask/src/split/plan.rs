//! Which half each function goes to, in what order, and the slot by which the other half calls it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::{Context, Result};
use wasmparser::{ExternalKind, Operator};

use super::module::{Module, every};

/// Whether these run depends on how many items a collection happens to hold, and in what order.
const BY_CHANCE: [&str; 6] = [
    "alloc::collections",
    "alloc::raw_vec",
    "alloc::rc",
    "core::ptr::drop_in_place",
    "hashbrown",
    "setpoint_data",
];
/// A function this small costs about as much as the call into the other half.
const TINY_BYTES: usize = 50;

pub struct Plan<'a> {
    pub module: &'a Module<'a>,
    pub first: Vec<u32>,
    pub rest: Vec<u32>,
    /// What each slot of the table holds, once both halves are there.
    pub table: BTreeMap<u32, u32>,
    pub slot_of: HashMap<u32, u32>,
    /// The signatures of the calls that the first half makes through the table.
    pub dispatched: Vec<u32>,
}

impl<'a> Plan<'a> {
    pub fn new(module: &'a Module<'a>, ran: &HashSet<u32>) -> Result<Plan<'a>> {
        let early = early(module, ran)?;
        // Copies of one generic function then stand together, and compress a twentieth better.
        let mut functions: Vec<u32> = module.functions().collect();
        functions.sort_by_key(|function| module.body(*function).as_bytes());
        let (first, rest): (Vec<_>, Vec<_>) = functions.iter().partition(|it| early.contains(it));

        let (called_by_first, mut dispatched) = calls(module, &first)?;
        let is_late = |it: &u32| module.functions().contains(it) && !early.contains(it);
        let forward: Vec<u32> = called_by_first.into_iter().filter(is_late).collect();
        dispatched.extend(forward.iter().map(|function| module.signature(*function)));
        let called_by_rest: HashSet<u32> = calls(module, &rest)?.0.into_iter().collect();
        let backward = first.iter().copied().filter(|it| called_by_rest.contains(it));

        let mut table: BTreeMap<u32, u32> = module.slots.iter().copied().collect();
        let mut slot_of: HashMap<u32, u32> = table.iter().map(|(slot, it)| (*it, *slot)).collect();
        let mut free = module.tables.first().context("the module has no table")?.initial as u32;
        for function in forward.into_iter().chain(backward) {
            slot_of.entry(function).or_insert_with(|| {
                table.insert(free, function);
                free += 1;
                free - 1
            });
        }
        Ok(Plan { module, first, rest, table, slot_of, dispatched: Vec::from_iter(dispatched) })
    }

    /// A name that functions in both halves share counts as early.
    pub fn late_names(&self) -> HashSet<&'a str> {
        let names = |half: &[u32]| -> HashSet<&'a str> {
            half.iter().filter_map(|function| self.module.names.get(function)).copied().collect()
        };
        &names(&self.rest) - &names(&self.first)
    }
}

/// What ran, what is exported, and what those may well call another time.
fn early(module: &Module, ran: &HashSet<u32>) -> Result<HashSet<u32>> {
    let exports = module.exports.iter().filter(|export| export.kind == ExternalKind::Func);
    let mut early: HashSet<u32> = exports.map(|it| it.index).chain(ran.iter().copied()).collect();
    let is_likely = |function: &u32| {
        let name = module.names.get(function).map_or("", |name| name.trim_start_matches('<'));
        module.body(*function).as_bytes().len() < TINY_BYTES
            || BY_CHANCE.iter().any(|path| name.starts_with(path))
    };
    let is_own = |function: &u32| module.functions().contains(function);
    let mut added: Vec<u32> = early.iter().copied().filter(is_own).collect();
    while !added.is_empty() {
        let callees = calls(module, &added)?.0.into_iter().filter(is_own);
        added = callees.filter(|it| is_likely(it) && early.insert(*it)).collect();
    }
    Ok(early)
}

/// The functions that these call by number, in order, and the signatures that they call by slot.
fn calls(module: &Module, callers: &[u32]) -> Result<(Vec<u32>, BTreeSet<u32>)> {
    let (mut functions, mut signatures) = (Vec::new(), BTreeSet::new());
    for caller in callers {
        for operator in every(module.body(*caller).get_operators_reader()?)? {
            match operator {
                Operator::Call { function_index } => functions.push(function_index),
                Operator::CallIndirect { type_index, .. } => _ = signatures.insert(type_index),
                _ => {}
            }
        }
    }
    Ok((functions, signatures))
}
