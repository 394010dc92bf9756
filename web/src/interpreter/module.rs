//! Drives the module of `web/interpreter`, whose first lines describe how to call it.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::WebAssembly::{Instance, Memory, Module};
use js_sys::{Function, Object, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;

type Host = Box<dyn FnMut(&str) -> String>;

/// An instance, and what passes between it and the job at hand.
#[derive(Default)]
struct Machine {
    exports: RefCell<Option<Object>>,
    host: RefCell<Option<Host>>,
    result: RefCell<String>,
}

/// From now on, this instance of the page's module can run scripts.
pub fn install(bytes: &[u8]) -> Result<(), String> {
    let refused = |_| "The browser refused its WebAssembly. The file may be damaged.".to_owned();
    let module = Module::new(&Uint8Array::from(bytes)).map_err(refused)?;
    let machine = Rc::new(Machine::default());
    let imports = imports(&machine).map_err(refused)?;
    machine.start(&module, &imports).map_err(refused)?;
    setpoint::interpreter::install(move |job, host| {
        machine.host.replace(Some(host));
        if machine.run(job).is_err() {
            // A trap leaves its memory in no state to go on. The engine reports the empty result.
            _ = machine.start(&module, &imports);
        }
        machine.host.take();
        machine.result.take()
    });
    Ok(())
}

fn imports(machine: &Rc<Machine>) -> Result<Object, JsValue> {
    let functions = Object::new();
    let ask: fn(&Machine, String) = Machine::answer;
    let finish: fn(&Machine, String) = |machine, result| _ = machine.result.replace(result);
    for (name, hear) in [("ask", ask), ("finish", finish)] {
        let machine = machine.clone();
        let function = Closure::<dyn FnMut(u32, u32)>::new(move |address, length| {
            hear(&machine, machine.read(address, length).unwrap_or_default());
        });
        Reflect::set(&functions, &name.into(), &function.into_js_value())?;
    }
    let imports = Object::new();
    Reflect::set(&imports, &"host".into(), &functions)?;
    Ok(imports)
}

impl Machine {
    fn start(&self, module: &Module, imports: &Object) -> Result<(), JsValue> {
        self.exports.take();
        self.exports.replace(Some(Instance::new(module, imports)?.exports()));
        self.export("run")?.dyn_into::<Function>().map(drop)
    }

    fn run(&self, job: &str) -> Result<JsValue, JsValue> {
        self.hand_in(job)?;
        self.export("run")?.unchecked_into::<Function>().call0(&JsValue::NULL)
    }

    fn answer(&self, question: String) {
        let answer = self.host.borrow_mut().as_mut().map(|host| host(&question));
        // If there is no room for it, the job fails on finding its inbox empty.
        _ = self.hand_in(&answer.unwrap_or_default());
    }

    fn hand_in(&self, text: &str) -> Result<(), JsValue> {
        let (inbox, length) = (self.export("inbox")?, text.len() as u32);
        let address = inbox.unchecked_into::<Function>().call1(&JsValue::NULL, &length.into())?;
        // WebAssembly gives it as a signed number.
        let address = address.as_f64().ok_or("no address")? as i32 as u32;
        self.bytes(address, length)?.copy_from(text.as_bytes());
        Ok(())
    }

    fn read(&self, address: u32, length: u32) -> Option<String> {
        String::from_utf8(self.bytes(address, length).ok()?.to_vec()).ok()
    }

    /// Good until the next call, which may grow the memory.
    fn bytes(&self, address: u32, length: u32) -> Result<Uint8Array, JsValue> {
        let buffer = self.export("memory")?.unchecked_into::<Memory>().buffer();
        Ok(Uint8Array::new_with_byte_offset_and_length(&buffer, address, length))
    }

    fn export(&self, name: &str) -> Result<JsValue, JsValue> {
        Reflect::get(self.exports.borrow().as_ref().ok_or("no instance")?, &name.into())
    }
}
