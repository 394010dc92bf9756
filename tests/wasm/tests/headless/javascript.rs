//! The generated class as a JavaScript caller meets it. Every call here leaves WebAssembly and
//! comes back in through the generated glue, and every result is read by way of JSON.

use js_sys::{Array, Error, JSON, Object, Reflect};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = Object)]
    type Instance;

    #[wasm_bindgen(method, catch)]
    fn run(this: &Instance, script: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn advance(this: &Instance, ms: JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(method)]
    fn step(this: &Instance) -> Option<String>;
    #[wasm_bindgen(method)]
    fn state(this: &Instance) -> JsValue;
}

/// A wrapper of the JavaScript class. An `Err` holds the message of the exception that was thrown.
pub struct Cluster(Instance);

impl Cluster {
    /// `new Cluster(...arguments)`
    pub fn construct(arguments: Value) -> Result<Cluster, String> {
        // The class is not a global, so it is taken from an instance.
        let sample = JsValue::from(setpoint_web::JsCluster::new(&JsValue::UNDEFINED).unwrap());
        let class = Object::from(sample).constructor();
        let instance = Reflect::construct(&class, &Array::from(&to_js(&arguments)));
        instance.map(|instance| Cluster(instance.unchecked_into())).map_err(message)
    }

    pub fn new(seed: impl Into<Value>) -> Cluster {
        Cluster::construct(json!([{ "seed": seed.into() }])).unwrap()
    }

    pub fn run(&self, script: impl Into<Value>) -> Result<Value, String> {
        self.0.run(to_js(&script.into())).map(from_js).map_err(message)
    }

    pub fn advance(&self, ms: impl Into<Value>) -> Result<(), String> {
        self.0.advance(to_js(&ms.into())).map_err(message)
    }

    pub fn step(&self) -> Option<String> {
        self.0.step()
    }

    pub fn state(&self) -> Value {
        from_js(self.0.state())
    }
}

fn to_js(value: &Value) -> JsValue {
    JSON::parse(&value.to_string()).unwrap()
}

fn from_js(value: JsValue) -> Value {
    serde_json::from_str(&String::from(JSON::stringify(&value).unwrap())).unwrap()
}

fn message(thrown: JsValue) -> String {
    thrown.dyn_into::<Error>().unwrap().message().into()
}
