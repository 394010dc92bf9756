//! Writes the two halves. The first owns the memory, tables and globals, and the rest imports them.
//!
//! A half calls the other's functions through the table. The first does so by way of a dispatcher,
//! which has the host fetch the rest if it finds the slot empty.

use std::borrow::Cow;
use std::collections::HashMap;

use anyhow::{Result, bail};
use wasm_encoder::reencode::{Reencode, RoundtripReencoder as Same};
use wasm_encoder::{
    BlockType, CodeSection, ConstExpr, DataSection, ElementSection, Elements, EntityType,
    ExportKind, ExportSection, Function, FunctionSection, GlobalSection, ImportSection,
    MemorySection, TableSection, TableType, TypeSection, ValType,
};
use wasmparser::{ExternalKind, Operator};

use super::data::LateData;
use super::module::every;
use super::plan::Plan;

/// The namespace of the imports that web/js/halves.js supplies.
const NAMESPACE: &str = "halves";

pub fn first(plan: &Plan, late: &LateData) -> Result<Vec<u8>> {
    let module = plan.module;
    // Its functions: the module's imports, `complete`, the dispatchers, and then its share.
    let complete = module.imports.len() as u32;
    let dispatchers = plan.dispatched.iter().copied().zip(complete + 1..).collect();
    let start = complete + 1 + plan.dispatched.len() as u32;
    let mut half = Half::new(plan, &plan.first, start, dispatchers)?;

    half.imports.import(NAMESPACE, "complete", EntityType::Function(half.types.len()));
    half.types.ty().function([], []);
    for signature in &plan.dispatched {
        half.add_dispatcher(*signature, complete)?;
    }

    let mut exports = ExportSection::new();
    for export in &module.exports {
        let is_function = export.kind == ExternalKind::Func;
        let index = if is_function { half.numbers[&export.index] } else { export.index };
        exports.export(export.name, Same.export_kind(export.kind)?, index);
    }
    let (mut tables, mut memories) = (TableSection::new(), MemorySection::new());
    let mut globals = GlobalSection::new();
    for (name, number, shared) in shared(plan)? {
        let kind = match shared {
            EntityType::Table(table) => {
                tables.table(table);
                ExportKind::Table
            }
            EntityType::Memory(memory) => {
                memories.memory(memory);
                ExportKind::Memory
            }
            EntityType::Global(global) => {
                globals.global(global, &Same.const_expr(module.globals[number].1.clone())?);
                ExportKind::Global
            }
            other => bail!("{other:?} cannot be shared"),
        };
        exports.export(&name, kind, number as u32);
    }

    // Zeros cost next to nothing once compressed, which cannot be said of many small segments.
    let mut data = DataSection::new();
    for segment in &module.segments {
        let bytes = (segment.address..).zip(segment.bytes);
        let early: Vec<u8> = bytes.map(|(at, it)| if late.holds(at) { 0 } else { *it }).collect();
        data.active(0, &ConstExpr::i32_const(segment.address as i32), early);
    }

    half.add_share(&plan.first)?;
    let mut out = wasm_encoder::Module::new();
    out.section(&half.types).section(&half.imports).section(&half.functions);
    out.section(&tables).section(&memories).section(&globals).section(&exports);
    out.section(&half.elements()).section(&half.code).section(&data);
    Ok(out.finish())
}

pub fn rest(plan: &Plan, late: &LateData) -> Result<Vec<u8>> {
    let mut half = Half::new(plan, &plan.rest, plan.module.imports.len() as u32, HashMap::new())?;
    for (name, _, shared) in shared(plan)? {
        half.imports.import(NAMESPACE, &name, shared);
    }

    // Only the gaps are filled, since the first half may have changed what it was given.
    let mut data = DataSection::new();
    for segment in &plan.module.segments {
        let bytes: Vec<_> = (segment.address..).zip(segment.bytes.iter().copied()).collect();
        for gap in bytes.split(|(address, _)| !late.holds(*address)).filter(|it| !it.is_empty()) {
            data.active(0, &ConstExpr::i32_const(gap[0].0 as i32), gap.iter().map(|it| it.1));
        }
    }

    half.add_share(&plan.rest)?;
    let mut out = wasm_encoder::Module::new();
    out.section(&half.types).section(&half.imports).section(&half.functions);
    out.section(&half.elements()).section(&half.code).section(&data);
    Ok(out.finish())
}

/// Each table, memory and global: the name by which it is shared, its number and its type.
fn shared(plan: &Plan) -> Result<Vec<(String, usize, EntityType)>> {
    let module = plan.module;
    let mut all = Vec::new();
    for (number, table) in module.tables.iter().enumerate() {
        let mut table = Same.table_type(*table)?;
        if let (0, Some((last, _))) = (number, plan.table.last_key_value()) {
            let size = table.minimum.max(u64::from(*last) + 1);
            table = TableType { minimum: size, maximum: Some(size), ..table };
        }
        all.push((format!("table{number}"), number, table.into()));
    }
    for (number, memory) in module.memories.iter().enumerate() {
        all.push((format!("memory{number}"), number, Same.memory_type(*memory)?.into()));
    }
    for (number, (global, _)) in module.globals.iter().enumerate() {
        all.push((format!("global{number}"), number, Same.global_type(*global)?.into()));
    }
    Ok(all)
}

struct Half<'a> {
    plan: &'a Plan<'a>,
    /// The new number of each function that this half imports or holds.
    numbers: HashMap<u32, u32>,
    /// By signature.
    dispatchers: HashMap<u32, u32>,
    types: TypeSection,
    imports: ImportSection,
    functions: FunctionSection,
    code: CodeSection,
}

impl<'a> Half<'a> {
    /// `start` is the number that the first function of its share will have.
    fn new(
        plan: &'a Plan,
        share: &[u32],
        start: u32,
        dispatchers: HashMap<u32, u32>,
    ) -> Result<Half<'a>> {
        let (mut types, mut imports) = (TypeSection::new(), ImportSection::new());
        for signature in &plan.module.types {
            types.ty().func_type(&Same.func_type(signature.clone())?);
        }
        for import in &plan.module.imports {
            imports.import(import.module, import.name, Same.entity_type(import.ty)?);
        }
        let imported = (0..imports.len()).map(|number| (number, number));
        let numbers = imported.chain(share.iter().copied().zip(start..)).collect();
        let (functions, code) = (FunctionSection::new(), CodeSection::new());
        Ok(Half { plan, numbers, dispatchers, types, imports, functions, code })
    }

    /// It takes a call's arguments and then a slot, as `call_indirect` does.
    fn add_dispatcher(&mut self, signature: u32, complete: u32) -> Result<()> {
        let callee = Same.func_type(self.plan.module.types[signature as usize].clone())?;
        let parameters = [callee.params(), &[ValType::I32]].concat();
        self.functions.function(self.types.len());
        self.types.ty().function(parameters, callee.results().iter().copied());

        let slot = callee.params().len() as u32;
        let mut function = Function::new([]);
        let mut code = function.instructions();
        code.local_get(slot).table_get(0).ref_is_null().if_(BlockType::Empty).call(complete).end();
        for parameter in 0..=slot {
            code.local_get(parameter);
        }
        code.call_indirect(0, signature).end();
        self.code.function(&function);
        Ok(())
    }

    fn add_share(&mut self, share: &[u32]) -> Result<()> {
        let module = self.plan.module;
        for original in share {
            let body = module.body(*original);
            let mut function = Same.new_function_with_parsed_locals(body)?;
            for operator in every(body.get_operators_reader()?)? {
                self.translate(operator, &mut function)?;
            }
            self.functions.function(module.signature(*original));
            self.code.function(&function);
        }
        Ok(())
    }

    fn translate(&self, operator: Operator, function: &mut Function) -> Result<()> {
        let signature = match operator {
            Operator::Call { function_index: callee } => {
                if let Some(number) = self.numbers.get(&callee) {
                    function.instructions().call(*number);
                    return Ok(());
                }
                function.instructions().i32_const(self.plan.slot_of[&callee] as i32);
                self.plan.module.signature(callee)
            }
            Operator::CallIndirect { type_index, table_index: 0 } => type_index,
            Operator::RefFunc { .. }
            | Operator::ReturnCall { .. }
            | Operator::ReturnCallIndirect { .. }
            | Operator::CallIndirect { .. } => bail!("{operator:?} cannot be split"),
            other => {
                function.instruction(&Same.instruction(other)?);
                return Ok(());
            }
        };
        match self.dispatchers.get(&signature) {
            Some(dispatcher) => function.instructions().call(*dispatcher),
            None => function.instructions().call_indirect(0, signature),
        };
        Ok(())
    }

    /// Fills the slots of its own functions, and leaves the others as they are.
    fn elements(&self) -> ElementSection {
        let ours = |(slot, function): (&u32, &u32)| Some((*slot, *self.numbers.get(function)?));
        let slots: Vec<_> = self.plan.table.iter().filter_map(ours).collect();
        let mut elements = ElementSection::new();
        for run in slots.chunk_by(|one, next| one.0 + 1 == next.0) {
            let functions = Elements::Functions(Cow::from_iter(run.iter().map(|it| it.1)));
            elements.active(None, &ConstExpr::i32_const(run[0].0 as i32), functions);
        }
        elements
    }
}
