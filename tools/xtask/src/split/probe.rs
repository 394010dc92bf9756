//! A copy of a module that notes which of its functions run.

use anyhow::Result;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, MemArg};
use wasmparser::{FunctionBody, Parser};

use super::without_custom_sections;

/// The module's own function N sets byte N of its memory. That is the far end of Rust's stack,
/// which is reached only by a program that is about to crash.
pub fn with_probes(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut module = wasm_encoder::Module::new();
    Prober.parse_core_module(&mut module, Parser::new(0), &without_custom_sections(bytes)?)?;
    Ok(module.finish())
}

struct Prober;

impl Reencode for Prober {
    type Error = std::convert::Infallible;

    fn parse_function_body(
        &mut self,
        code: &mut CodeSection,
        body: FunctionBody,
    ) -> Result<(), Error> {
        let mut function = self.new_function_with_parsed_locals(&body)?;
        let mark = MemArg { offset: code.len().into(), align: 0, memory_index: 0 };
        function.instructions().i32_const(0).i32_const(1).i32_store8(mark);
        let mut rest = body.get_binary_reader_for_operators()?;
        function.raw(rest.read_bytes(rest.bytes_remaining())?.iter().copied());
        code.function(&function);
        Ok(())
    }
}
